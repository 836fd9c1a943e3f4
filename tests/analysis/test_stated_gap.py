"""The one gap that a report leads with."""

import numpy as np
import pytest
from score_tables import findings_from, in_team_b, two_teams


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
