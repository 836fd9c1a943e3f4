"""Checking a piece of writing against its conditions."""

import pytest
from metric_points import points


@pytest.mark.parametrize(
    ("rules", "options", "expected"),
    [
        (["5", "anchor", "drift", "by"], {}, 50),
        (["4", "drift"], {"match": "substring"}, 100),
        (["5", "anchor"], {"rules": "all"}, 0),
    ],
)
def test_the_rules_that_an_answer_meets(rules, options, expected):
    score = points("requirement_checker", "The Anchor drifts by", rules, **options)
    assert score == pytest.approx(expected)
