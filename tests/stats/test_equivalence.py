"""Planning group sizes, against SciPy and statsmodels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from seeds import GENERATORS
from statsmodels.stats.power import TTestIndPower

from promptdial.stats.equivalence import (
    detectable_gap,
    most_failing,
    people_to_settle,
)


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
        standard_errors = t.isf(0.02 / comparisons) + t.isf(0.05)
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


@pytest.mark.parametrize(("failures", "people"), [(0, 25), (3, 40), (7, 7)])
def test_the_most_that_could_fail_is_clopper_and_pearsons_bound(failures, people):
    test = stats.binomtest(failures, people, alternative="less")

    assert most_failing(failures, people) == pytest.approx(test.proportion_ci().high)
