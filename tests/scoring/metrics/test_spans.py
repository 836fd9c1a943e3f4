"""Looking for expected text inside an answer."""

import pytest
from metric_points import points
from rapidfuzz import fuzz


@pytest.mark.parametrize(
    ("answer", "references", "expected"),
    [
        ("It was in 1932.", ["1980", "1932"], 100),
        ("It was in 1933.", ["1932"], 0),
        ("The FINAL score", ["NA"], 0),
        ("The passage does not say.", ["NA"], 100),
    ],
)
def test_or_custom_takes_the_best_reference(answer, references, expected):
    assert points("or_custom", answer, references) == pytest.approx(expected)


def test_the_authors_partial_ratio_is_an_option():
    score = points("or_custom", "a lemon", ["melon"], match="partial_ratio")
    expected = fuzz.partial_ratio("a lemon", "melon")
    assert score == pytest.approx(expected)


def test_and_custom_takes_the_mean_over_the_references():
    score = points("and_custom", "Barley and rye", ["barley", "oats"])
    assert score == pytest.approx(50)
