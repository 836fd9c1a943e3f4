"""The three outcomes, as users get them."""

import pytest
from score_tables import (
    analyze,
    findings_from,
    first_verdict,
    in_team_b,
    saved_json,
    two_teams,
)


@pytest.mark.parametrize(
    ("design", "outcome", "inside_margin", "words"),
    [
        ({"gap": 9}, "gap", False, "The group b gets worse results than a"),
        ({"gap": 2, "sd": 2}, "gap", True, "lies inside your limit"),
        ({}, "within_margin", True, "No gap above 5 points on average over 6 tasks"),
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
    scores, people = two_teams()

    verdict = first_verdict(scores, people, per_task=per_task)

    assert verdict["verdict"] == outcome


@pytest.mark.parametrize(
    ("size", "outcome"),
    [(20, "inconclusive"), (120, "within_margin")],
)
def test_a_small_sample_of_one_task_could_miss_failures(size, outcome):
    scores, people = two_teams(people=size, tasks=1, sd=1)

    verdict = first_verdict(scores, people)

    assert verdict["verdict"] == outcome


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
