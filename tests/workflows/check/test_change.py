"""The gate against a baseline, on tables of scores."""

from dataclasses import replace

import numpy as np
import pytest
from score_tables import cube_from, in_team_b, two_teams

from promptdial.analysis.options import AnalysisOptions
from promptdial.workflows.check.change import on_change


def decide(before, now, people, clusters=None, **options):
    cube = replace(cube_from(now, people), clusters=clusters)
    baseline = cube_from(before, people).rows
    (decision,) = on_change(cube, AnalysisOptions(**options), baseline)
    return decision


def lowered(scores, rows, points):
    return scores.assign(score=scores["score"].mask(rows, scores["score"] - points))


def test_the_same_scores_pass_and_say_what_could_go_unseen():
    scores, people = two_teams(people=30, tasks=3)
    decision = decide(scores, scores, people)
    assert decision.state == "pass"
    assert "on average over 3 tasks" in decision.message
    assert "up to 18% of a group" in decision.message


@pytest.mark.parametrize(("items", "state"), [(2, "cannot tell"), (6, "pass")])
def test_perfect_scores_need_enough_answers(items, state):
    scores, people = two_teams(people=12, tasks=1)
    perfect = scores.assign(score=100, n=items)
    assert decide(perfect, perfect, people).state == state


def test_one_person_who_now_fails_stands_for_more():
    scores, people = two_teams(people=80, tasks=1, sd=1)
    now = lowered(scores, scores["person"] == "p001", 57)
    assert decide(scores, now, people).state == "cannot tell"


def test_a_change_on_a_task_that_one_group_skips_counts_in_full():
    scores, people = two_teams(tasks=2)
    on_first_task = scores["task"] == "t0"
    in_b = in_team_b(scores, people)
    scores = scores[~(in_b & on_first_task & (scores["person"] > "p020"))]

    assert (
        decide(scores, lowered(scores, in_b & on_first_task, 12), people).state
        == "fail"
    )
    assert decide(scores, lowered(scores, on_first_task, -20), people).state == "pass"


def test_per_task_demands_the_margin_of_every_task():
    scores, people = two_teams()
    now = lowered(scores, scores["task"] == "t2", 12)
    assert decide(scores, now, people).state == "pass"
    assert (
        "Worse than the baseline: on t2"
        in decide(scores, now, people, per_task=True).message
    )


def test_one_task_that_stops_working_is_not_averaged_away():
    scores, people = two_teams(tasks=20, sd=1)
    now = scores.assign(score=scores["score"].mask(scores["task"] == "t0", 0))
    assert (
        "now at chance, constant or useless on t0"
        in decide(scores, now, people).message
    )


def test_scores_that_went_missing_could_hide_a_loss():
    scores, people = two_teams()
    held = in_team_b(scores, people) & (scores["task"] == "t0")
    decision = decide(scores, scores[~held], people)
    assert decision.state == "cannot tell"
    assert "scores for b that are missing now" in decision.message
    assert decide(scores, scores[1:], people).state == "pass"


def test_marks_that_went_missing_could_hide_a_loss():
    scores, people = two_teams()
    before = scores.assign(metric="judge", n=50, unjudged=0)
    in_b = in_team_b(scores, people)
    now = lowered(before, in_b, 3)
    assert decide(before, now, people).state == "pass"
    now["unjudged"] = np.where(in_b, 2, 0)
    assert decide(before, now, people).state == "cannot tell"


def test_a_baseline_that_the_judge_failed_on_gives_no_pass():
    scores, people = two_teams()
    now = scores.assign(metric="judge", n=50, unjudged=0)
    assert "judge failed" in decide(now.assign(unjudged=5), now, people).message


@pytest.mark.parametrize(("left", "state"), [(1, "pass"), (10, "cannot tell")])
def test_a_few_people_may_leave_or_join(left, state):
    scores, people = two_teams()
    staying = people[left:]
    fewer = scores[scores["person"].isin(staying["id"])]
    assert decide(scores, fewer, staying).state == state
    assert decide(fewer, scores, people).state == "pass"


def test_a_loss_among_people_with_no_label_gives_no_pass():
    scores, people = two_teams()
    people.loc[:9, "team"] = None
    now = lowered(scores, scores["person"] < "p010", 30)
    assert "People with no label" in decide(scores, now, people).message
    assert decide(scores, scores, people).state == "pass"


def test_a_loss_at_one_site_counts_once():
    scores, people = two_teams()
    sites = (people["team"] + (people.index // 20).astype(str)).set_axis(people["id"])
    now = lowered(scores, scores["person"].map(sites) == "b0", 15)
    assert decide(scores, now, people).state == "fail"
    assert decide(scores, now, people, sites).state == "cannot tell"
    assert decide(scores, scores, people, sites).state == "pass"


def test_a_model_that_is_not_in_the_baseline_gives_no_pass():
    scores, people = two_teams()
    decision = decide(scores.assign(model="old"), scores, people)
    assert "A dataset is not in the baseline" in decision.message
