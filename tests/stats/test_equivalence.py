"""Planning group sizes, against SciPy and statsmodels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from seeds import GENERATORS

from promptdial.stats.equivalence import (
    most_failing,
    people_to_settle,
)


@given(GENERATORS, st.integers(1, 20))
def test_people_to_settle_is_the_least_size_that_settles_all(rng, comparisons):
    sd = rng.uniform(4, 9)
    margin = 5

    def far_end_of_largest_unnoticed_gap(people):
        t = stats.t(df=2 * people - 2)
        standard_errors = t.isf(0.02 / comparisons) + t.isf(0.05)
        return standard_errors * sd * np.sqrt(2 / people)

    # At a level of 0, the guard moves nobody.
    needed = people_to_settle(sd, 0, margin, comparisons)

    assert far_end_of_largest_unnoticed_gap(needed) < margin
    assert far_end_of_largest_unnoticed_gap(needed - 1) >= margin
    assert people_to_settle(sd, 75, margin, comparisons) > needed


def test_people_to_settle_is_capped():
    needed = people_to_settle(
        sd=40,
        level=75,
        margin=0.01,
        comparisons=1,
    )

    assert needed == 10**6


@pytest.mark.parametrize(("failures", "people"), [(0, 25), (3, 40), (7, 7)])
def test_the_most_that_could_fail_is_clopper_and_pearsons_bound(failures, people):
    test = stats.binomtest(failures, people, alternative="less")

    assert most_failing(failures, people) == pytest.approx(test.proportion_ci().high)
