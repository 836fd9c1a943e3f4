"""How well two sets of marks from 0 to 1 agree, such as a judge's and people's."""

import math
from typing import NamedTuple

import numpy as np

# A 95% interval reaches this many standard errors to each side.
_Z_95 = 1.959963984540054

_PASS_MARK = 0.5
_FEWEST_MARKS = 4  # Fisher's interval divides by n - 3
_NO_SPREAD = 1e-12
_LARGEST_R = 1 - 1e-15  # atanh(1) is infinite


class Estimate(NamedTuple):
    """A value with the ends of its 95% interval, or three NaNs if it is undefined."""

    value: float
    low: float
    high: float


_UNDEFINED = Estimate(value=math.nan, low=math.nan, high=math.nan)


def pearson(first: np.ndarray, second: np.ndarray) -> Estimate:
    """How closely two markers rise and fall together, from -1 to 1.

    Near 1, they rank answers alike. That does not show that they are equally strict, so
    read `kappa` beside it.

    This is Pearson's r with Fisher's interval. It is undefined for under four marks, or
    if a marker never varies.
    """
    n = len(first)
    if n < _FEWEST_MARKS:
        return _UNDEFINED
    if _never_varies(first) or _never_varies(second):
        return _UNDEFINED

    correlations = np.corrcoef(first, second)
    r = float(correlations[0, 1])
    bounded_r = np.clip(r, -_LARGEST_R, _LARGEST_R)
    z = math.atanh(bounded_r)
    half_width = _Z_95 / math.sqrt(n - 3)
    return Estimate(
        value=r,
        low=math.tanh(z - half_width),
        high=math.tanh(z + half_width),
    )


def _never_varies(marks: np.ndarray) -> bool:
    return bool(np.ptp(marks) < _NO_SPREAD)


def kappa(first: np.ndarray, second: np.ndarray) -> Estimate:
    """How much more often than by luck two markers agree on pass or fail.

    1 is always, and 0 is no more often. If it is low, one marker cannot stand in for
    the other, however high their correlation.

    This is Cohen's kappa, with marks of 0.5 and above as passes. Its interval is
    Wilson's for the share agreed, put on the same scale. It is undefined if both
    markers pass everything, or both fail everything.
    """
    n = len(first)
    if n == 0:
        return _UNDEFINED

    first_passes = first >= _PASS_MARK
    second_passes = second >= _PASS_MARK
    by_luck = _agreement_by_luck(
        first_pass_rate=first_passes.mean(),
        second_pass_rate=second_passes.mean(),
    )
    if by_luck >= 1:
        return _UNDEFINED

    agreements = np.count_nonzero(first_passes == second_passes)
    agreed = _share_with_interval(agreements, n)
    return Estimate(
        value=_beyond_luck(agreed.value, by_luck),
        low=_beyond_luck(agreed.low, by_luck),
        high=_beyond_luck(agreed.high, by_luck),
    )


def _agreement_by_luck(first_pass_rate: float, second_pass_rate: float) -> float:
    both_pass = first_pass_rate * second_pass_rate
    both_fail = (1 - first_pass_rate) * (1 - second_pass_rate)
    return float(both_pass + both_fail)


def _share_with_interval(count: int | np.integer, n: int) -> Estimate:
    """The share `count / n` with Wilson's interval, which stays sound near 0 and 1."""
    share = float(count / n)
    z_squared = _Z_95**2
    shrinkage = 1 + z_squared / n
    centre = (share + z_squared / (2 * n)) / shrinkage
    sampling_variance = share * (1 - share) / n
    correction = z_squared / (4 * n**2)
    error = math.sqrt(sampling_variance + correction)
    half_width = _Z_95 * error / shrinkage
    return Estimate(
        value=share,
        low=centre - half_width,
        high=centre + half_width,
    )


def _beyond_luck(agreed: float, by_luck: float) -> float:
    rescaled = (agreed - by_luck) / (1 - by_luck)
    return float(np.clip(rescaled, -1, 1))
