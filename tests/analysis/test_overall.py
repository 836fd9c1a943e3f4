"""The comparison of groups on the composite score."""

import numpy as np
import pytest
from scipy import stats
from score_tables import analyze, two_teams


def test_the_gap_is_welchs_on_the_composite_and_a_missing_prompt_is_not_a_zero():
    scores, people = two_teams(gap=1)
    scores = scores.sample(frac=0.8, random_state=0)
    task_means = scores.groupby("task")["score"].mean()
    distances = scores["score"] - scores["task"].map(task_means)
    composite = distances.groupby(scores["person"]).mean()
    team_a = composite.iloc[::2]
    team_b = composite.iloc[1::2]
    expected = stats.ttest_ind(team_a, team_b, equal_var=False)

    gap = analyze(scores, people, shuffles=9999).gaps.iloc[0]

    assert gap["low"] == pytest.approx(expected.confidence_interval().low)
    assert gap["high"] == pytest.approx(expected.confidence_interval().high)
    assert gap["mean_a"] == pytest.approx(team_a.mean() + task_means.mean())
    assert gap["p_adjusted"] == pytest.approx(expected.pvalue, abs=0.02)


def test_a_primary_attribute_is_a_smaller_family():
    scores, people = two_teams(gap=1.5)
    for seed in range(5):
        rng = np.random.default_rng(seed)
        people[f"x{seed}"] = rng.choice(["u", "v", "w"], len(people))

    among_all = analyze(scores, people).gaps.iloc[0]
    as_primary = analyze(scores, people, primary="team").gaps.iloc[0]

    assert as_primary["p_adjusted"] < among_all["p_adjusted"] / 3
