"""A mean from a rough measure, and its errors for some people."""

import numpy as np
import pytest
from scipy import stats

from promptdial.stats.subsample import corrected_mean, plain_mean


def test_two_plain_means_compare_as_in_scipy():
    rng = np.random.default_rng(0)
    first = rng.normal(0, 1, 12)
    second = rng.normal(1, 3, 30)

    welch = plain_mean(first).minus(plain_mean(second))

    expected = stats.ttest_ind(first, second, equal_var=False)
    assert welch.p == pytest.approx(expected.pvalue)


def test_with_everyone_checked_it_is_the_mean_of_the_true_values():
    rough, errors = np.random.default_rng(0).normal(size=(2, 25))

    mean = corrected_mean(rough, errors, weights=np.ones(25))

    assert mean.value == pytest.approx(np.mean(rough + errors))
    assert mean.error_variance == pytest.approx(stats.sem(rough + errors) ** 2)


@pytest.mark.parametrize("slope", [0.5, 1.5])
def test_the_interval_covers_the_truth_with_a_few_checked(slope):
    rng = np.random.default_rng(0)
    weights = np.repeat([1.0, 0.0], [10, 30])

    covered = []
    for _ in range(600):
        truth = rng.normal(0, 10, 40)
        rough = slope * truth + rng.normal(4, 5, 40)
        mean = corrected_mean(rough, truth - rough, weights)
        reach = stats.t.ppf(0.975, mean.df) * np.sqrt(mean.error_variance)
        covered.append(abs(mean.value) <= reach)

    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)
