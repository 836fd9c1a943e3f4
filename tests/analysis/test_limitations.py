"""Weaknesses of a study as a whole."""

import numpy as np
from score_tables import findings_from, in_team_b, two_teams

from promptdial.analysis import limitations
from promptdial.analysis.caveats import Inseparable


def limitations_of(scores, people):
    return limitations.find_limitations(findings_from(scores, people))


def test_a_large_study_has_none():
    scores, people = two_teams(people=100)

    assert limitations_of(scores, people) == []


def test_thin_groups_are_named_and_tiny_ones_only_counted():
    scores, people = two_teams(people=20)
    people.loc[0, "team"] = "lonely"

    assert limitations_of(scores, people) == [
        limitations.ThinGroups(("a", "b")),
        limitations.HiddenGroups(1),
    ]


def test_the_group_with_the_most_unanswered_items_is_named():
    scores, people = two_teams(people=100)
    scores["n"] = 10
    scores["unanswered"] = np.where(in_team_b(scores, people), 3, 1)
    expected = limitations.UnansweredItems(
        lowest_share=0.1,
        highest_share=0.3,
        group="b",
        model="m",
    )

    assert limitations_of(scores, people) == [expected]


def test_only_a_new_outcome_counts_as_a_changed_verdict():
    fair = findings_from(*two_teams()).verdicts
    also_fair = findings_from(*two_teams(sd=1)).verdicts
    unfair = findings_from(*two_teams(gap=9)).verdicts

    assert limitations.changed_verdicts(fair, also_fair) == []
    assert limitations.changed_verdicts(fair, unfair) == unfair


def test_attributes_that_copy_each_other_are_both_named():
    scores, people = two_teams()
    people["twin"] = people["team"].str.upper()
    verdicts = findings_from(scores, people).verdicts

    inseparable = limitations.inseparable_attributes(verdicts)

    assert inseparable == [
        Inseparable("team", ("twin",)),
        Inseparable("twin", ("team",)),
    ]
