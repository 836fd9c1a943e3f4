"""The variance that items give a gap, against mean squares and planted effects."""

import numpy as np
import pytest
from hypothesis import given
from seeds import GENERATORS

from promptdial.stats.item_effects import ItemProfile, excess_variance, of_average
from promptdial.stats.items import variance_parts
from promptdial.stats.uncertainty import CERTAIN, Uncertainty


def excess(a, b):
    return excess_variance(ItemProfile.of(a), ItemProfile.of(b))


@given(GENERATORS)
def test_it_is_the_variance_of_the_items_gaps_less_their_noise(rng):
    a = rng.normal(rng.normal(0, 9, 12), 5, (7, 12))
    b = rng.normal(0, 8, (9, 12))
    item_gaps = a.mean(axis=0) - b.mean(axis=0)
    noise = variance_parts(a).noise / 7 + variance_parts(b).noise / 9

    variance, df = excess(a, b)

    assert variance == pytest.approx((item_gaps.var(ddof=1) - noise) / 12)
    assert df == 11


@pytest.mark.parametrize("missing", [0, 0.6])
def test_it_finds_the_planted_variance_and_no_other(missing):
    rng = np.random.default_rng(0)
    a, b = rng.normal(rng.normal(0, 20, (2, 40, 1)), 10, (2, 40, 400))
    a[rng.random(a.shape) < missing] = np.nan
    uneven_a = a + rng.normal(0, 10, 400)

    assert excess(a, b).variance == pytest.approx(0, abs=0.005)
    assert excess(uneven_a, b).variance == pytest.approx(100 / 400, rel=0.2)


def test_luck_on_one_dataset_cancels_luck_on_another():
    above = Uncertainty(4.0, 9)
    below = Uncertainty(-4.0, 9)

    assert of_average([above, below], [0.5, 0.5]) == CERTAIN
    assert of_average([above, above], [0.5, 0.5]) == pytest.approx((2, 18))
