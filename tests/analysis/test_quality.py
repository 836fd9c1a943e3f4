"""Datasets on which the scores can show no gap."""

import pytest
from score_tables import cube_from, two_teams

from promptdial.analysis.quality import Uninformative, uninformative


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ({}, None),
        ({"same_answer": 0.95}, Uninformative.CONSTANT_ANSWER),
        ({"score": 0.5}, Uninformative.FAILS_FOR_EVERYONE),
        # The mean score is about 60. Guessing reaches that on 20 items, and not on
        # 1,000.
        ({"chance": 50, "n": 20}, Uninformative.AT_CHANCE),
        ({"chance": 50, "n": 1000}, None),
        ({"score": 55}, Uninformative.CONSTANT_SCORE),
        ({"score": 55, "same_answer": 0.4}, None),
        ({"score": 100}, None),
    ],
)
def test_why_a_dataset_is_uninformative(columns, reason):
    scores, people = two_teams(tasks=1)
    cube = cube_from(scores.assign(**columns), people)

    assert uninformative(cube).get((0, 0)) is reason
