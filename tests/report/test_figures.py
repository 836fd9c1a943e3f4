"""Shown figures add up, and stay close to the true ones."""

from decimal import Decimal

import numpy as np
import pytest

from promptdial.report.figures import shown_difference, shown_interval, shown_parts


def as_read(value):
    return Decimal(f"{value:.1f}")


def test_a_difference_is_that_of_the_figures_as_they_are_printed():
    rng = np.random.default_rng(0)
    pairs = [(88.66, 76.44), *rng.uniform(0, 100, (300, 2)).round(2)]

    for first, second in pairs:
        difference = shown_difference(first, second)

        assert as_read(difference) == as_read(first) - as_read(second)


def test_parts_add_up_to_the_shown_total_and_a_zero_stays_zero():
    rng = np.random.default_rng(0)
    for parts in rng.uniform(-3, 9, (300, 4)):
        parts[-1] = 0
        total = shown_difference(40.04 + parts.sum(), 40.04)

        shown = shown_parts(total, parts)

        assert sum(map(as_read, shown)) == as_read(total)
        assert shown == pytest.approx(parts, abs=0.15)
        assert shown[-1] == 0


@pytest.mark.parametrize(
    ("figures", "ends"),
    [
        ((95.0, 81.2, 108.8), (81.2, 100)),
        ((3.0, -140.0, 146.0), (-100, 100)),
        ((12.3, 12.22, 12.22), (12.22, 12.3)),
    ],
)
def test_an_interval_holds_its_value_and_never_passes_100_points(figures, ends):
    assert shown_interval(*figures) == ends
