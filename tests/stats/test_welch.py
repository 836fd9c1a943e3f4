"""Welch's test and ANOVA against SciPy, and the shrunk t against its definition."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from seeds import GENERATORS

from promptdial.stats.moments import ScoreColumns, sample_moments
from promptdial.stats.welch import Welch, anova_p, shrunk_variance, t_of_pairs, t_ratio

PEOPLE = st.integers(12, 60)


def moments_of(*samples):
    """The moments of one column of scores, in which each sample is a group."""
    scores = np.concatenate(samples)
    sizes = [len(sample) for sample in samples]
    group_of_person = np.repeat(range(len(samples)), sizes)
    members = np.eye(len(samples))[group_of_person].T
    return ScoreColumns(scores[:, None]).moments(members)


def compare_first_two(moments):
    return Welch.of(moments.of([0]), moments.of([1]))


def three_groups_with_ties_and_a_missing_score(rng, people):
    scores = rng.gamma(2, 10, people).round()
    scores[rng.integers(people)] = np.nan
    return [scores[group::3] for group in range(3)]


@given(GENERATORS, PEOPLE)
def test_welch_with_ties_and_missing_scores(rng, people):
    a, b, c = three_groups_with_ties_and_a_missing_score(rng, people)
    expected = stats.ttest_ind(a, b, equal_var=False, nan_policy="omit")

    welch = compare_first_two(moments_of(a, b, c))
    high = welch.gap + welch.half_width(0.95)

    assert welch.p.item() == pytest.approx(expected.pvalue)
    assert welch.significant.item() == (expected.pvalue < 0.05)
    assert high.item() == pytest.approx(expected.confidence_interval().high)


@given(GENERATORS, PEOPLE)
def test_anova_with_ties_and_missing_scores(rng, people):
    samples = three_groups_with_ties_and_a_missing_score(rng, people)
    expected = stats.f_oneway(*samples, nan_policy="omit")

    assert anova_p(moments_of(*samples)).item() == pytest.approx(expected.pvalue)


@given(st.floats(0, 100), st.integers(2, 50), st.integers(2, 50))
def test_constant_scores_have_no_p(score, n_a, n_b):
    moments = moments_of(np.full(n_a, score), np.full(n_b, score))

    welch = compare_first_two(moments)

    assert np.isnan(welch.p.item())
    assert not welch.significant.item()
    assert np.isnan(anova_p(moments).item())


def test_constant_groups_with_different_scores_leave_no_doubt():
    moments = moments_of(np.full(17, 0.1), np.full(42, 33.3))

    assert compare_first_two(moments).p.item() == 0
    assert anova_p(moments).item() == 0


def test_a_single_person_is_not_tested():
    welch = Welch.of_samples(np.array([90.0]), np.array([10.0, 11.0, 12.0]))

    assert welch.t == 0
    assert np.isnan(welch.p)


@given(GENERATORS)
def test_the_t_ratio_ignores_the_direction_and_leaves_its_input_alone(rng):
    gap = np.append(rng.normal(0, 5, 6), 1e-12)
    error = rng.uniform(1, 3, 7)

    assert t_ratio(gap, error**2) == pytest.approx(abs(gap) / error, abs=1e-9)
    assert gap[-1] == 1e-12


@given(GENERATORS)
def test_the_cautious_test_raises_a_small_variance(rng):
    a = rng.normal(50, 1, 8)
    b = rng.normal(50, 1, 20)

    welch = Welch.of(sample_moments(a), sample_moments(b), least_variance=100)

    assert welch.error_variance == pytest.approx(100 / 8 + 100 / 20)


@given(GENERATORS)
def test_the_shrunk_t(rng):
    a = rng.gamma(2, 10, 14)
    b = rng.gamma(2, 10, 6)
    column_variance = np.concatenate([a, b]).var(ddof=1)
    error_variance = 0
    for sample in (a, b):
        n = len(sample)
        shrunk = (n * sample.var() + 10 * column_variance) / (n - 1 + 10)
        error_variance += shrunk / n
    expected = abs(a.mean() - b.mean()) / np.sqrt(error_variance)

    moments = moments_of(a, b)
    t = t_of_pairs(moments, shrunk_variance(moments, column_variance), [0], [1])

    assert t.item() == pytest.approx(expected)
