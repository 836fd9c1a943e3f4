"""The statistics against SciPy, statsmodels, scikit-learn, or their definitions written out slowly."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestIndPower

from promptdial.stats import agreement, items
from promptdial.stats.equivalence import detectable_gap, ruled_out, smallest_without_one
from promptdial.stats.moments import Columns, shuffled_orders
from promptdial.stats.multiplicity import holm, max_t
from promptdial.stats.paired import Paired, sign_flip_p
from promptdial.stats.regression import contrast_weights, freedman_lane
from promptdial.stats.welch import Welch, anova_p, shrunk_t

SEEDS = st.integers(0, 10**6).map(np.random.default_rng)


def compare(scores, groups):
    moments = Columns(np.asarray(scores, float)[:, None]).moments(np.eye(max(groups) + 1)[groups].T)
    return Welch.of(moments.of([0]), moments.of([1])), anova_p(moments)


@given(SEEDS, st.integers(12, 60))
def test_welch_and_anova_with_ties_and_missing_scores(rng, people):
    scores, groups = rng.gamma(2, 10, people).round(), np.arange(people) % 3
    scores[rng.integers(people)] = np.nan
    samples = [scores[(groups == group) & ~np.isnan(scores)] for group in range(3)]
    (welch, anova), expected = compare(scores, groups), stats.ttest_ind(*samples[:2], equal_var=False)
    assert welch.p.item() == pytest.approx(expected.pvalue) and welch.significant.item() == (expected.pvalue < 0.05)
    assert (welch.gap + welch.half_width(0.95)).item() == pytest.approx(expected.confidence_interval().high)
    assert anova.item() == pytest.approx(stats.f_oneway(*samples).pvalue)
    plain = max(map(abs, expected.confidence_interval(0.9)))
    assert (
        ruled_out(*samples[:2], guarded=False) == pytest.approx(plain) and ruled_out(*samples[:2], True) >= plain - 1e-9
    )


@given(st.floats(0, 100), st.integers(2, 50), st.integers(2, 50))
def test_constant_scores_have_no_p(value, first, second):
    welch, anova = compare([value] * (first + second), [0] * first + [1] * second)
    assert np.isnan(welch.p.item()) and np.isnan(anova.item()) and not welch.significant.item()


@given(SEEDS)
def test_the_shrunk_t(rng):
    scores, groups = rng.gamma(2, 10, 20), (np.arange(20) < 6).astype(int)
    a, b, columns = scores[groups == 0], scores[groups == 1], Columns(scores[:, None])
    error = sum((own.var() * len(own) + 10 * scores.var(ddof=1)) / (len(own) - 1 + 10) / len(own) for own in (a, b))
    found = shrunk_t(columns.moments(np.eye(2)[groups].T), [0], [1], columns.variance)
    assert found.item() == pytest.approx(abs(a.mean() - b.mean()) / np.sqrt(error))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=9))
def test_holm(p):
    assert holm(np.array(p)) == pytest.approx(multipletests(p, method="holm")[1])


@given(SEEDS)
def test_step_down_max_t(rng):
    observed, shuffled = rng.integers(0, 9, 5).astype(float), rng.integers(0, 7, (40, 5)).astype(float)
    alone = [(1 + (shuffled[:, observed <= t].max(axis=1) >= t).sum()) / 41 for t in observed]
    expected = [max(p for p, other in zip(alone, observed) if other >= t) for t in observed]
    assert max_t(observed, np.split(shuffled, 4)) == pytest.approx(expected)


def test_shuffles_do_not_depend_on_their_blocks():
    assert np.array_equal(*(np.vstack(list(shuffled_orders(9, 50, 3, block))) for block in (7, 50)))


def test_paired_tests():
    differences = np.random.default_rng(1).normal(0.6, 1, 12)
    paired, exact = (
        Paired.of(differences[:, None]),
        stats.permutation_test([differences], np.mean, permutation_type="samples"),
    )
    assert (paired.mean + paired.half_width(0.95)).item() == pytest.approx(
        stats.ttest_1samp(differences, 0).confidence_interval().high
    )
    assert sign_flip_p(differences[:, None], 49_999, 0).item() == pytest.approx(exact.pvalue, rel=0.2)


@given(SEEDS)
def test_the_adjusted_gap_and_its_hc3_interval(rng):
    own, other = np.eye(3)[np.arange(45) % 3], np.eye(2)[rng.permutation(45) % 2]
    scores = rng.normal(50, 5, 45) + 9 * other[:, 0]
    fitted = sm.OLS(scores, np.hstack([own, other[:, :1]])).fit(cov_type="HC3", use_t=True).t_test([1, -1, 0, 0])
    found = freedman_lane(scores, own, other, contrast_weights(own, other, 0, 1)[None], 19, 0)
    assert [found.gap[0] - found.half_width[0], found.gap[0] + found.half_width[0]] == pytest.approx(
        fitted.conf_int()[0]
    )
    assert contrast_weights(own, own, 0, 1) is None


@given(SEEDS)
def test_the_most_influential_person(rng):
    a, b = rng.normal(60, 5, 7), rng.normal(40, 9, 6)
    gaps = [np.delete(a, i).mean() - b.mean() for i in range(7)] + [a.mean() - np.delete(b, i).mean() for i in range(6)]
    assert smallest_without_one(a, b).gap == pytest.approx(min(gaps))


@pytest.mark.parametrize(("people", "comparisons"), [(64, 1), (122, 20)])
def test_the_detectable_gap(people, comparisons):
    gap = detectable_gap(1, people, people, comparisons)
    assert gap == pytest.approx(0.5, abs=0.003)
    assert TTestIndPower().power(gap, people, 0.05 / comparisons) == pytest.approx(0.8, abs=0.003)


@given(SEEDS)
def test_agreement(rng):
    judge = np.linspace(0, 1, 30)
    human = np.clip(judge + rng.normal(0, 0.3, 30), 0, 1)
    r, kappa = stats.pearsonr(judge, human), agreement.kappa(judge, human)
    assert agreement.pearson(judge, human) == pytest.approx((r.statistic, *r.confidence_interval()))
    assert kappa.low <= kappa.value == pytest.approx(cohen_kappa_score(judge >= 0.5, human >= 0.5))


@given(SEEDS)
def test_prompt_sensi_score(rng):
    points = rng.integers(0, 4, (5, 7)) * 25.0
    assert items.prompt_sensi_score(points) == pytest.approx(np.mean([abs(a - b) for a, b in combinations(points, 2)]))


def test_posix():
    assert items.posix(np.array([[-1.0, -8.0], [-4.0, -2.0]]), np.array([3, 2])) == pytest.approx((3 / 3 + 6 / 2) / 2)


def test_a_pilot_recovers_planted_variances_and_sizes_for_a_tenth_more_width():
    rng = np.random.default_rng(0)
    person, noise = items.variance_parts(
        rng.normal(0, 6, (900, 1)) + rng.normal(0, 20, 50) + rng.normal(0, 40, (900, 50))
    )
    assert (person, noise) == pytest.approx((36, 1600), rel=0.15)
    assert items.widening(person, noise, items.items_needed(person, noise, 500), 500) == pytest.approx(0.1, abs=0.002)


def test_items_add_variance_only_where_the_gap_differs_between_them():
    rng = np.random.default_rng(0)
    a, b = rng.normal(0, 10, (2, 40, 200))
    assert items.item_sampling_variance(a, b, 1000) < 0.01
    assert items.item_sampling_variance(a + rng.normal(0, 10, 200), b, 1000) == pytest.approx(100 / 200 * 0.8, rel=0.25)
