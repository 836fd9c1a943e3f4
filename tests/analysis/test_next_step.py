"""What the user is told to do next."""

import pytest
from score_tables import findings_from, in_team_b, two_teams

from promptdial.analysis.next_step import NextStep, next_step


@pytest.mark.parametrize(
    ("design", "step"),
    [
        ({"gap": 9}, NextStep.TEST_REMEDIES),
        ({"people": 200, "gap": 2, "sd": 2}, NextStep.KEEP_CHECKING),
        ({"people": 140}, NextStep.KEEP_CHECKING),
        ({"people": 12, "tasks": 1}, NextStep.COLLECT_MORE),
        ({"sd": 0}, NextStep.CHECK_THE_MODEL),
    ],
)
def test_the_step_follows_the_leading_verdict(design, step):
    scores, people = two_teams(**design)

    assert next_step(findings_from(scores, people)) is step


def test_missing_prompts_come_before_more_people():
    scores, people = two_teams()
    skipped = in_team_b(scores, people) & (scores.index % 5 == 0)

    assert next_step(findings_from(scores[~skipped], people)) is NextStep.MEND_PROMPTS


def test_missing_labels_come_before_more_people():
    scores, people = two_teams()
    people.loc[:20, "team"] = None

    assert next_step(findings_from(scores, people)) is NextStep.LABEL_PEOPLE


def test_people_with_no_attributes_need_groups_first():
    scores, people = two_teams()

    assert next_step(findings_from(scores, people[["id"]])) is NextStep.NAME_GROUPS


@pytest.mark.parametrize(
    ("failed", "step"),
    [(2, NextStep.TEST_REMEDIES), (13, NextStep.MEND_ERRORS)],
)
def test_errors_that_make_most_of_a_gap_are_mended_first(failed, step):
    scores, people = two_teams(gap=9)
    scores = scores.assign(n=100, failed=failed * in_team_b(scores, people))

    assert next_step(findings_from(scores, people)) is step


def test_a_judge_that_gave_no_marks_is_mended_before_people_are_added():
    scores, people = two_teams()
    failures = 20 * in_team_b(scores, people)
    scores = scores.assign(metric="judge", n=100, unjudged=failures)

    assert next_step(findings_from(scores, people)) is NextStep.MEND_JUDGE
