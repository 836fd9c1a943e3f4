"""What an exact match sets aside, and what it does not."""

import pytest
from metric_points import points


@pytest.mark.parametrize(
    ("answer", "reference"),
    [
        ("The Hague.", "hague"),
        ("**Answer:** 1000", "1,000"),
    ],
)
def test_mere_form_is_set_aside(answer, reference):
    assert points("exact", answer, [reference]) == 100


def test_normalising_can_be_switched_off():
    assert points("exact", "The Hague.", ["hague"], normalize=False) == 0


@pytest.mark.parametrize(
    ("answer", "reference"),
    [
        ("-3", "3"),
        ("O-", "O+"),
        ("C#", "C++"),
        ("1/2", "1.2"),
        (".5", "5"),
    ],
)
def test_signs_and_symbols_matter(answer, reference):
    assert points("exact", answer, [reference]) == 0
