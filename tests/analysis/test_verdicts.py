"""The three outcomes, as users get them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from score_tables import (
    analyze,
    findings_from,
    first_verdict,
    in_team_b,
    saved_json,
    two_teams,
)
from seeds import GENERATORS
from simulated.small_studies import cube_of

from promptdial.analysis.findings import find_verdicts
from promptdial.analysis.options import AnalysisOptions


@pytest.mark.parametrize(
    ("design", "outcome", "inside_margin", "words"),
    [
        ({"gap": 9}, "gap", False, "whose team is “b” get worse results than"),
        ({"people": 200, "gap": 2, "sd": 2}, "gap", True, "lies inside your margin"),
        (
            {"people": 140},
            "within_margin",
            True,
            "No gap above 5 points on average over 6 tasks",
        ),
        (
            {"people": 12, "tasks": 1},
            "inconclusive",
            False,
            "more people a group would settle it",
        ),
    ],
)
def test_the_three_outcomes(design, outcome, inside_margin, words):
    scores, people = two_teams(**design)

    verdict = first_verdict(scores, people)

    assert verdict["verdict"] == outcome
    assert verdict["inside_margin"] == inside_margin
    assert words in verdict["reason"]


def test_a_gap_on_one_task_that_the_average_hides_is_confirmed():
    scores, people = two_teams(tasks=8, sd=4)
    team_b = in_team_b(scores, people)
    scores.loc[team_b & (scores["task"] == "t0"), "score"] -= 12
    scores.loc[team_b & (scores["task"] == "t1"), "score"] += 12

    verdict = first_verdict(scores, people)

    assert verdict["verdict"] == "gap"
    assert not verdict["inside_margin"]
    assert "t0" in verdict["not_ruled_out"]
    assert "t1" in verdict["not_ruled_out"]


@pytest.mark.parametrize(
    ("per_task", "outcome"),
    [(False, "within_margin"), (True, "inconclusive")],
)
def test_per_task_demands_the_margin_of_every_task(per_task, outcome):
    scores, people = two_teams(people=120, sd=10)

    verdict = first_verdict(scores, people, per_task=per_task)

    assert verdict["verdict"] == outcome


@pytest.mark.parametrize(
    ("size", "outcome"),
    [(20, "inconclusive"), (120, "within_margin")],
)
@pytest.mark.parametrize("tasks", [1, 10])
def test_a_small_sample_could_miss_failures(size, outcome, tasks):
    scores, people = two_teams(people=size, tasks=tasks, sd=1)

    verdict = first_verdict(scores, people)

    assert verdict["verdict"] == outcome


def test_a_small_study_says_that_typical_people_are_served_alike():
    results = analyze(*two_teams(people=50))
    verdict = results.verdicts.iloc[0]

    assert verdict["verdict"] == "inconclusive"
    assert verdict["typical_inside_margin"]
    assert verdict["unseen_share"] == pytest.approx(1 - 0.05 ** (1 / 25))
    assert "Typical people are served alike" in results.headline
    assert "could miss up to 11% of a group" in results.headline


def test_a_failure_that_was_seen_raises_the_share_that_could_fail():
    scores, people = two_teams(people=50)
    scores.loc[scores["person"] == "p001", "score"] = 0
    expected = stats.binomtest(1, 25, alternative="less").proportion_ci(0.95).high

    assert first_verdict(scores, people)["unseen_share"] == pytest.approx(expected)


@pytest.mark.parametrize("design", [{"sd": 25, "people": 20}, {"gap": 9}, {"sd": 0}])
def test_typical_people_are_not_alike_if_it_is_unsure_unfair_or_blocked(design):
    scores, people = two_teams(**design)
    scores["score"] = scores["score"].clip(0, 100)

    verdict = first_verdict(scores, people)

    assert not verdict["typical_inside_margin"]
    assert "alike" not in verdict["reason"]


@settings(max_examples=40)
@given(GENERATORS, st.integers(1, 3), st.booleans())
def test_the_gaps_never_contradict_the_verdict(rng, tasks, sequential):
    small = np.where(rng.random((15, tasks)) < rng.uniform(0.5, 0.9), 100.0, 0.0)
    large = np.where(rng.random((85, tasks)) < 0.95, 100.0, 0.0)
    options = AnalysisOptions(shuffles=199, sequential=sequential)

    findings = find_verdicts(cube_of(small, large), options)

    (gap,) = findings.gaps
    on_average = gap.p_adjusted <= 0.05
    is_gap = findings.verdicts[0].verdict == "gap"
    assert is_gap == (on_average or bool(gap.confirmed_on))
    assert not on_average or gap.low * gap.high > 0
    assert tasks > 1 or is_gap == on_average


def test_the_fewest_shuffles_can_still_find_a_gap():
    verdict = first_verdict(*two_teams(gap=9), shuffles=19)

    assert verdict["verdict"] == "gap"


@pytest.mark.parametrize("score", [0.1, 0, 55])
def test_constant_scores_give_no_p_and_no_pass(tmp_path, score):
    scores, people = two_teams()
    scores["score"] = score

    results = saved_json(analyze(scores, people), tmp_path)

    assert results["verdicts"][0]["verdict"] == "inconclusive"
    assert results["gaps"][0]["p_adjusted"] == 1
    cells = results["paper"]["cells"]
    assert {cell["welch_p"] for cell in cells} == {None}
    assert {cell["anova_p"] for cell in cells} == {None}
    assert {cell["diversity_scaled"] for cell in cells} == {0}


def test_one_dataset_is_not_told_again_beside_its_own_average():
    scores, people = two_teams(tasks=1, gap=20)
    findings = findings_from(scores, people)
    verdict = findings.verdicts[0]

    assert findings.dataset_findings["finding"].tolist() == ["confirmed"]
    assert verdict.gap == findings.gaps[0]
    assert verdict.dataset_gap is None
