"""A mean from a rough measure of everyone, and the measure's error for some of them.

This is the difference estimator of two-phase sampling.
"""

from typing import NamedTuple

import numpy as np

from promptdial.stats.uncertainty import Uncertainty
from promptdial.stats.welch import Welch


class Mean(NamedTuple):
    """An estimated mean, and how sure it is."""

    value: float
    error_variance: float
    df: float

    def minus(self, other: "Mean") -> Welch:
        """The gap to the mean of other people."""
        return Welch(
            gap=np.asarray(self.value - other.value),
            error_variance=np.asarray(self.error_variance + other.error_variance),
            df=np.asarray(_joint_df(self, other)),
            defined=np.asarray(True),
        )


def plain_mean(values: np.ndarray) -> Mean:
    """The mean of two or more values [people]."""
    return Mean(
        value=float(values.mean()),
        error_variance=float(values.var(ddof=1) / len(values)),
        df=len(values) - 1,
    )


def mean_error(errors: np.ndarray, weights: np.ndarray) -> Mean:
    """The weighted mean of errors [people], of whom two or more have any weight."""
    checked = int(np.count_nonzero(weights))
    influences = _influences(errors, weights)
    squares = float(influences @ influences)
    return Mean(
        value=float(np.average(errors, weights=weights)),
        error_variance=squares * checked / (checked - 1),
        df=checked - 1,
    )


def corrected_mean(rough: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> Mean:
    """The mean of `rough`, plus that of the errors. All three arrays are [people].

    A person whose error is unknown has weight 0. If everyone has the same weight, the
    result is the `plain_mean` of the corrected values.
    """
    of_rough = plain_mean(rough)
    of_errors = mean_error(errors, weights)

    # The two parts come from the same people, so their errors go together.
    checked = np.count_nonzero(weights)
    rough_influences = (rough - of_rough.value) / len(rough)
    products = float(rough_influences @ _influences(errors, weights))
    covariance = products * checked / (checked - 1)
    error_variance = of_rough.error_variance + of_errors.error_variance
    error_variance += 2 * covariance
    return Mean(
        value=of_rough.value + of_errors.value,
        error_variance=max(error_variance, 0.0),
        df=min(_joint_df(of_rough, of_errors), of_rough.df),
    )


def _influences(errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How far each person pulls the weighted mean."""
    distances = errors - np.average(errors, weights=weights)
    return np.asarray(weights * distances / weights.sum())


def _joint_df(first: Mean, second: Mean) -> float:
    """Satterthwaite's degrees of freedom for a sum or a difference."""
    of_first = Uncertainty(first.error_variance, first.df)
    of_second = Uncertainty(second.error_variance, second.df)
    return float(of_first.plus(of_second).df)
