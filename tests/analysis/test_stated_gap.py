"""The one gap that a report leads with."""

import numpy as np
import pytest
from score_tables import findings_from, in_team_b, two_teams

from promptdial.analysis.explanation import explain
from promptdial.analysis.prompt_rows import PromptRows


def behind_on_one_task(elsewhere):
    """Team b trails by 19 points on t0, and by `elsewhere` on 11 other tasks."""
    scores, people = two_teams(tasks=12, sd=3)
    behind = np.where(scores["task"] == "t0", 19, elsewhere)
    scores["score"] -= behind * in_team_b(scores, people)
    return scores, people


@pytest.mark.parametrize(
    ("elsewhere", "dataset"),
    [(-1.7, ("t0", "t0")), (1, ("t0", "t0")), (8, None)],
)
def test_a_dataset_leads_unless_the_average_passes_the_limit(elsewhere, dataset):
    findings = findings_from(*behind_on_one_task(elsewhere))

    stated = findings.leading_gap

    assert stated.dataset == dataset
    assert (stated.facing.worse, stated.facing.better) == ("b", "a")
    points = findings.cube.scores[:, 0] @ stated.weights
    by_hand = points[stated.in_better].mean() - points[stated.in_worse].mean()
    assert stated.facing.size == pytest.approx(by_hand)


def test_a_failing_attribute_gives_the_gap_though_the_primary_one_passes():
    scores, people = two_teams(people=240, gap=9, sd=3)
    people["site"] = ["x"] * 120 + ["y"] * 120

    findings = findings_from(scores, people, primary="site")

    assert findings.leading_verdict.inside_margin
    assert findings.leading_gap.attribute == "team"


def test_a_gap_on_one_dataset_is_explained_by_the_wording_on_that_dataset():
    scores, people = two_teams(tasks=12, sd=0.5)
    rng = np.random.default_rng(0)
    words = rng.integers(10, 30, len(scores)) - 8 * in_team_b(scores, people)
    on_t0 = scores["task"] == "t0"
    scores["score"] += on_t0 * (words - 20) * 1.5
    scores["score"] += ~on_t0 * in_team_b(scores, people)  # to level the average
    findings = findings_from(scores, people)
    rows = PromptRows(findings.cube, 0, scores.assign(n_words=words), ["n_words"])

    explanation = explain(findings.cube, findings.leading_gap, rows)

    assert explanation.gap.dataset == "t0"
    assert explanation.by_wording.value == pytest.approx(explanation.gap.size, abs=0.5)
