"""Gaps with other things held equal, against statsmodels and SciPy."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from scipy import stats
from seeds import GENERATORS

from promptdial.stats.regression import (
    contrast_weights,
    freedman_lane,
    jackknife,
    variance_inflation,
)

PEOPLE = 45
GROUPS = np.eye(3)[np.arange(PEOPLE) % 3]


def second_attribute(rng):
    return np.eye(2)[rng.permutation(PEOPLE) % 2]


def adjusted_gap(scores, others, shuffles):
    """The gap between the first two groups."""
    weights = contrast_weights(GROUPS, others, 0, 1)
    return freedman_lane(scores, GROUPS, others, weights[None], shuffles, seed=0)


@given(GENERATORS)
def test_the_adjusted_gap_and_its_hc3_interval(rng):
    others = second_attribute(rng)
    scores = rng.normal(50, 5, PEOPLE) + 9 * others[:, 0]
    design = np.hstack([GROUPS, others[:, :1]])
    fit = sm.OLS(scores, design).fit(cov_type="HC3", use_t=True)
    low, high = fit.t_test([1, -1, 0, 0]).conf_int()[0]

    adjusted = adjusted_gap(scores, others, shuffles=19)

    assert adjusted.gap - adjusted.half_width == pytest.approx([low])
    assert adjusted.gap + adjusted.half_width == pytest.approx([high])


@given(GENERATORS)
def test_an_effect_of_the_other_attribute_does_not_move_the_p(rng):
    others = second_attribute(rng)
    scores = rng.normal(50, 5, PEOPLE)

    without_effect = adjusted_gap(scores, others, shuffles=99)
    with_effect = adjusted_gap(scores + 30 * others[:, 0], others, shuffles=99)

    assert with_effect.p == pytest.approx(without_effect.p)


def test_a_gap_cannot_be_separated_from_a_copy_of_its_attribute():
    assert contrast_weights(GROUPS, GROUPS, 0, 1) is None
    assert variance_inflation(GROUPS, GROUPS, 0, 1) == np.inf


@given(GENERATORS)
def test_the_inflation_for_two_groups_is_the_textbooks(rng):
    groups = second_attribute(rng)
    others = second_attribute(rng)
    r = stats.pearsonr(groups[:, 0], others[:, 0]).statistic

    assert variance_inflation(groups, others, 0, 1) == pytest.approx(1 / (1 - r**2))


@given(GENERATORS)
def test_the_jackknife_of_a_mean_is_its_t_interval(rng):
    scores = rng.gamma(2, 10, 12)
    without_each = [np.delete(scores, person).mean() for person in range(12)]
    expected = stats.ttest_1samp(scores, 0).confidence_interval()

    interval = jackknife(scores.mean(), np.array(without_each))

    assert interval.low == pytest.approx(expected.low)
    assert interval.high == pytest.approx(expected.high)
