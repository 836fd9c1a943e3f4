"""Ruling gaps out and planning group sizes, against SciPy and statsmodels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from seeds import GENERATORS
from statsmodels.stats.power import TTestIndPower

from promptdial.stats.equivalence import (
    detectable_gap,
    people_to_settle,
    ruled_out,
    without_most_influential,
)

GROUP_SIZES = st.integers(3, 20)


def far_end_of_90_interval(a, b):
    interval = stats.ttest_ind(a, b, equal_var=False).confidence_interval(0.9)
    return max(abs(interval.low), abs(interval.high))


@given(GENERATORS, GROUP_SIZES, GROUP_SIZES)
def test_the_gap_ruled_out_is_the_far_end_of_the_90_interval(rng, n_a, n_b):
    a = rng.gamma(2, 10, n_a).round()
    b = rng.gamma(2, 10, n_b).round()
    plain = far_end_of_90_interval(a, b)

    assert ruled_out(a, b, guarded=False) == pytest.approx(plain)
    assert ruled_out(a, b, guarded=True) >= plain - 1e-9
    assert ruled_out(a, b, guarded=False, extra_variance=4) > plain


@given(GENERATORS, GROUP_SIZES, GROUP_SIZES)
def test_the_guard_adds_a_person_who_scores_0_to_each_group_in_turn(rng, n_a, n_b):
    a = rng.normal(80, 5, n_a)
    b = rng.normal(80, 5, n_b)
    expected = max(
        far_end_of_90_interval(a, b),
        far_end_of_90_interval([*a, 0], b),
        far_end_of_90_interval(a, [*b, 0]),
    )

    assert ruled_out(a, b, guarded=True) == pytest.approx(expected)


@given(GENERATORS)
def test_the_most_influential_person(rng):
    a = rng.normal(60, 5, 7)
    b = rng.normal(40, 9, 6)
    gaps = []
    for person in range(len(a)):
        gaps.append(np.delete(a, person).mean() - b.mean())
    for person in range(len(b)):
        gaps.append(a.mean() - np.delete(b, person).mean())

    assert without_most_influential(a, b).gap == pytest.approx(min(gaps))
    assert without_most_influential(b, a).gap == pytest.approx(-min(gaps))


@pytest.mark.parametrize(("people", "comparisons"), [(64, 1), (122, 20)])
def test_the_detectable_gap(people, comparisons):
    gap = detectable_gap(1, people, people, comparisons)
    power = TTestIndPower().power(gap, people, 0.05 / comparisons)

    assert gap == pytest.approx(0.5, abs=0.003)
    assert power == pytest.approx(0.8, abs=0.003)


@given(GENERATORS, st.integers(1, 20))
def test_people_to_settle_is_the_least_size_that_settles_all(rng, comparisons):
    sd = rng.uniform(4, 9)
    margin = 5

    def far_end_of_largest_unnoticed_gap(people):
        t = stats.t(df=2 * people - 2)
        standard_errors = t.isf(0.025 / comparisons) + t.isf(0.05)
        return standard_errors * sd * np.sqrt(2 / people)

    needed = people_to_settle(sd, 75, margin, comparisons, guarded=False)

    assert far_end_of_largest_unnoticed_gap(needed) < margin
    assert far_end_of_largest_unnoticed_gap(needed - 1) >= margin
    assert people_to_settle(sd, 75, margin, comparisons, guarded=True) > needed


def test_people_to_settle_is_capped():
    needed = people_to_settle(
        sd=40,
        level=75,
        margin=0.01,
        comparisons=1,
        guarded=False,
    )

    assert needed == 10**6
