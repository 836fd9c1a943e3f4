"""Mean changes, against SciPy's t tests and against simulated truth."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy import stats
from seeds import GENERATORS

from promptdial.stats.changes import Change, item_error, over_equal_tasks, unit_means


@given(GENERATORS)
@settings(max_examples=20)
def test_a_change_is_the_one_sample_t_test(rng):
    differences = rng.normal(0.5, 2, 9)
    rise = stats.ttest_1samp(differences, 0, alternative="greater")

    change = Change.of(differences)

    assert change.rise_p == pytest.approx(rise.pvalue)
    assert change.p == pytest.approx(stats.ttest_1samp(differences, 0).pvalue)
    assert change.largest_fall == pytest.approx(-rise.confidence_interval().low)


@given(GENERATORS)
@settings(max_examples=20)
def test_a_difference_of_changes_is_welchs_test(rng):
    first = rng.normal(1, 3, 7)
    second = rng.normal(0, 1, 15)
    expected = stats.ttest_ind(first, second, equal_var=False)

    difference = Change.of(first).minus(Change.of(second))

    assert difference.df == pytest.approx(expected.df)
    assert difference.p == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("differences", [[], [9.0]])
def test_under_two_units_show_nothing(differences):
    change = Change.of(np.array(differences))

    assert change.p == 1
    assert change.half_width(0.9) == math.inf


def test_the_best_of_several_has_bonferronis_threshold():
    just_significant = Change(stats.t.ppf(1 - 0.05 / 4, 19), error_variance=1, df=19)

    assert just_significant.as_best_of(4).rise_p == pytest.approx(0.05)


@given(GENERATORS)
@settings(max_examples=20)
def test_unit_means_are_those_of_pandas(rng):
    values = np.where(rng.random((12, 3)) < 0.3, np.nan, rng.normal(size=(12, 3)))
    units = rng.choice(list("abcde"), 12)
    expected = pd.DataFrame(values).groupby(units, sort=False).mean()

    np.testing.assert_allclose(unit_means(values, units), expected)


def test_skipped_tasks_count_in_full_and_widen_the_error():
    rng = np.random.default_rng(0)
    changes = []
    for _ in range(1000):
        values = rng.normal([-10, 0], 3, (30, 2))
        values[8:, 0] = np.nan
        changes.append(Change.of(over_equal_tasks(values)))
    sizes, error_variances, _ = np.array(changes).T

    assert sizes.mean() == pytest.approx(-5, abs=0.1)
    assert error_variances.mean() == pytest.approx(sizes.var(), rel=0.15)


@pytest.mark.parametrize("item_sd", [0, 15])
def test_the_item_error_finds_only_what_differs_between_the_groups(item_sd):
    rng = np.random.default_rng(0)
    in_first = np.arange(40) < 20
    weights = np.where(in_first, 1 / 20, -1 / 20)
    variances = []
    for _ in range(300):
        changes = rng.normal(0, 10, (40, 25))
        changes += rng.normal(0, 10, 25)  # the same for everyone, so no part of a gap
        changes[in_first] += rng.normal(0, item_sd, 25)
        variances.append(item_error(changes, weights).error_variance)

    assert np.mean(variances) == pytest.approx(item_sd**2 / 25, abs=0.5)
