"""Two groups set against each other, against SciPy and statsmodels."""

from itertools import product

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from seeds import GENERATORS

from promptdial.stats.contrast import Contrast
from promptdial.stats.samples import Sample, averaged_by_dataset
from promptdial.stats.uncertainty import Uncertainty

GROUP_SIZES = st.integers(3, 20)


def contrast_of(a, b, **more):
    return Contrast(Sample(a), Sample(b), **more)


def far_end_of_90_interval(a, b):
    interval = stats.ttest_ind(a, b, equal_var=False).confidence_interval(0.9)
    return max(abs(interval.low), abs(interval.high))


@given(GENERATORS, GROUP_SIZES, GROUP_SIZES)
def test_the_gap_ruled_out_is_the_far_end_of_the_90_interval(rng, n_a, n_b):
    a = rng.gamma(2, 10, n_a).round()
    b = rng.gamma(2, 10, n_b).round()
    plain = far_end_of_90_interval(a, b)

    assert contrast_of(a, b).typical_bound == pytest.approx(plain)
    assert contrast_of(a, b, items=Uncertainty(4.0, 19)).typical_bound > plain


@given(GENERATORS, GROUP_SIZES, GROUP_SIZES)
def test_the_guard_adds_a_person_who_scores_0_to_each_group_in_turn(rng, n_a, n_b):
    a = rng.normal(80, 5, n_a)
    b = rng.normal(80, 5, n_b)
    expected = max(
        far_end_of_90_interval(a, b),
        far_end_of_90_interval([*a, 0], b),
        far_end_of_90_interval(a, [*b, 0]),
    )

    assert contrast_of(a, b).guarded_bound == pytest.approx(expected)


@given(GENERATORS)
def test_the_most_influential_person(rng):
    a = rng.normal(60, 5, 7)
    b = rng.normal(40, 9, 6)
    gaps = []
    for person in range(len(a)):
        gaps.append(np.delete(a, person).mean() - b.mean())
    for person in range(len(b)):
        gaps.append(a.mean() - np.delete(b, person).mean())

    assert contrast_of(a, b).without_most_influential().gap == pytest.approx(min(gaps))
    assert contrast_of(b, a).without_most_influential().gap == pytest.approx(-min(gaps))


@given(GENERATORS)
def test_a_gap_must_survive_the_lowest_score_joining_the_group_ahead(rng):
    a = rng.normal(80, 3, 9)
    b = rng.normal(60, 9, 12)
    joined = np.append(a, b.min())
    expected = stats.ttest_ind(joined, b, equal_var=False, alternative="greater")

    assert contrast_of(a, b).p_despite(b.min()) == pytest.approx(expected.pvalue)
    assert contrast_of(b, a).p_despite(b.min()) == pytest.approx(expected.pvalue)


@given(GENERATORS)
def test_strays_are_placed_so_as_to_widen_the_gap_most(rng):
    a = rng.normal(70, 5, 30)
    b = rng.normal(70, 5, 30)
    strays = rng.normal(70, 15, 4)
    widest_gap = 0
    for places in product("ab-", repeat=len(strays)):
        joined_a = np.append(a, strays[np.array(places) == "a"])
        joined_b = np.append(b, strays[np.array(places) == "b"])
        widest_gap = max(widest_gap, abs(joined_a.mean() - joined_b.mean()))

    assert contrast_of(a, b).bound_with(strays) > widest_gap


@given(GENERATORS)
def test_clusters_that_hold_both_groups_give_a_paired_test(rng):
    site_gaps = rng.normal(0, 20, (6, 1))
    a = rng.normal(site_gaps, 1, (6, 5))
    b = rng.normal(0, 1, (6, 5))
    sites = np.repeat(range(6), 5)
    expected = stats.ttest_rel(a.mean(axis=1), b.mean(axis=1))

    welch = Contrast(Sample(a.ravel(), sites), Sample(b.ravel(), sites)).welch

    assert welch.p == pytest.approx(expected.pvalue, rel=0.05)


@given(GENERATORS)
def test_people_in_clusters_of_their_own_are_strangers(rng):
    a = rng.normal(70, 5, 8)
    b = rng.normal(70, 9, 11)

    alone = Contrast(Sample(a, np.arange(8)), Sample(b, 8 + np.arange(11)))

    assert alone.guarded_bound == pytest.approx(contrast_of(a, b).guarded_bound)


def test_the_error_of_an_average_with_missing_scores_is_the_regressions():
    rng = np.random.default_rng(0)
    points = rng.normal(rng.normal(60, 8, (400, 1)), 5, (400, 3))
    points[rng.random(400) < 0.7, 0] = np.nan
    weights = np.array([0.5, 0.25, 0.25])
    people, datasets = np.nonzero(~np.isnan(points))
    regression = sm.OLS(points[people, datasets], np.eye(3)[datasets])
    fit = regression.fit(cov_type="cluster", cov_kwds={"groups": people})
    expected = fit.t_test(weights)

    sample = averaged_by_dataset(points, weights, centres=np.full(3, 60))

    assert sample.scores.mean() == pytest.approx(expected.effect.item())
    assert stats.sem(sample.scores) == pytest.approx(expected.sd.item(), rel=0.01)
