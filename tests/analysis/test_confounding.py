"""Gaps with the other attributes held equal."""

import numpy as np
import pytest
from score_tables import analyze, two_teams


@pytest.fixture(scope="module")
def gaps():
    """Only the team matters.

    `twin` is the team by another name, and `follower` is the team for 8 people in 10.
    """
    scores, people = two_teams(people=120, gap=8)
    people["twin"] = people["team"].str.upper()
    opposite_team = people["team"].map({"a": "b", "b": "a"})
    strays = np.arange(120) % 10 < 2
    people["follower"] = np.where(strays, opposite_team, people["team"])
    return analyze(scores, people).gaps.set_index("attribute")


def test_an_attribute_that_cannot_be_held_equal_is_named(gaps):
    assert gaps.loc["team", "inseparable_from"] == ["twin"]


def test_a_borrowed_gap_goes_when_the_other_attributes_are_held_equal(gaps):
    follower = gaps.loc["follower"]

    assert follower["gap"] > 4
    assert follower["p_adjusted"] < 0.05
    assert abs(follower["gap_controlled"]) < 1.5
    assert follower["p_controlled"] > 0.05
