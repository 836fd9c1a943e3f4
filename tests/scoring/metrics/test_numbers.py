"""Scoring numbers and lengths of time."""

from metric_points import points


def test_a_number_may_be_within_a_tolerance():
    assert points("numeric", "About 3.1", ["3"], tolerance=0.2) == 100


def test_a_length_of_time_may_lie_between_the_references():
    assert points("duration", "90 minutes", ["1 hour", "2 hours"]) == 100
