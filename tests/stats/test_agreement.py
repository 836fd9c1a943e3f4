"""Agreement between two markers, against SciPy, scikit-learn and statsmodels."""

import numpy as np
import pytest
from hypothesis import given
from scipy import stats
from seeds import GENERATORS
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.proportion import proportion_confint

from promptdial.stats.agreement import kappa, pearson

MARKS = 30


def two_markers(rng):
    """The judge passes exactly half of the answers, so luck gives half agreement."""
    judge = np.linspace(0, 1, MARKS)
    human = np.clip(judge + rng.normal(0, 0.3, MARKS), 0, 1)
    return judge, human


@given(GENERATORS)
def test_pearsons_r_and_its_interval(rng):
    judge, human = two_markers(rng)
    expected = stats.pearsonr(judge, human)

    r = pearson(judge, human)

    assert r.value == pytest.approx(expected.statistic)
    assert (r.low, r.high) == pytest.approx(expected.confidence_interval())


@given(GENERATORS)
def test_cohens_kappa(rng):
    judge, human = two_markers(rng)
    expected = cohen_kappa_score(judge >= 0.5, human >= 0.5)

    estimate = kappa(judge, human)

    assert estimate.value == pytest.approx(expected)
    assert estimate.low <= estimate.value


@given(GENERATORS)
def test_kappas_interval_is_wilsons_rescaled(rng):
    judge, human = two_markers(rng)
    agreed = np.count_nonzero((judge >= 0.5) == (human >= 0.5))
    low, high = proportion_confint(agreed, MARKS, method="wilson")

    estimate = kappa(judge, human)

    assert estimate.low == pytest.approx(2 * low - 1)
    assert estimate.high == pytest.approx(2 * high - 1)


@pytest.mark.parametrize("measure", [pearson, kappa])
@pytest.mark.parametrize(
    "marks",
    [np.ones(10), np.array([])],
    ids=["all pass", "no marks"],
)
def test_agreement_is_undefined_if_no_mark_varies(measure, marks):
    assert np.isnan(measure(marks, marks)).all()
