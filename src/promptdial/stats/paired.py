"""Changes that are measured twice on the same units, such as items under two wordings, or people before and after.

If nothing changed, each unit's difference was as likely to have the opposite sign. So the tests flip signs at random.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from promptdial.stats.moments import ROUNDING, count_known, known_mean
from promptdial.stats.multiplicity import max_t
from promptdial.stats.shuffles import flipped_signs
from promptdial.stats.welch import t_ratio

# Where all differences are equal, the sum of squares about their mean is only rounding, which must not rank the flips.
# So it is raised to this share of the sum of squares about zero.
_LEAST_SHARE_OF_SQUARES = 1e-9


class Paired(NamedTuple):
    """The mean change in each comparison, and how precisely it is known. Each array is [comparisons]."""

    n: np.ndarray  # units with both measurements
    mean: np.ndarray
    error: np.ndarray  # the standard error of the mean, which is NaN for a single unit

    @classmethod
    def of(cls, differences: np.ndarray) -> "Paired":
        """Sums up differences [units, comparisons], which are NaN where a unit lacks a measurement."""
        n = count_known(differences)
        mean = known_mean(differences)
        with np.errstate(invalid="ignore", divide="ignore"):
            squares = np.nansum((differences - mean) ** 2, axis=0)
            variance = squares / (n - 1)
            error = np.sqrt(variance / n)
        return cls(n=n, mean=mean, error=error)

    def half_width(self, level: float) -> np.ndarray:
        """How far the true change may lie to either side of `mean`: half the paired t interval, at a level like 0.9."""
        critical_t = special.stdtrit(self.n - 1, (1 + level) / 2)
        return np.asarray(critical_t * self.error)


def sign_flip_p(differences: np.ndarray, shuffles: int, seed: int) -> np.ndarray:
    """For each comparison, how often luck would give so clear a change, up or down, in any of the comparisons.

    Under 0.05, take the change as real: the p is already adjusted. `differences` is [units, comparisons], and NaN
    where a unit lacks a measurement. The method is max-T on the paired t, flipping all of a unit's signs together.
    """
    known = np.nan_to_num(differences)
    n = np.maximum(count_known(differences), 2)
    squares_about_zero = np.sum(known**2, axis=0)  # no flip changes these
    least_squares = _LEAST_SHARE_OF_SQUARES * squares_about_zero

    def paired_t(signs: np.ndarray) -> np.ndarray:
        total = signs @ known  # [..., comparisons]
        squares = squares_about_zero - total**2 / n
        variance = np.maximum(squares, least_squares) / (n - 1)
        return t_ratio(total / n, variance / n)

    units = len(known)
    observed = paired_t(np.ones(units))
    blocks = flipped_signs(units, shuffles, seed)
    return max_t(observed, map(paired_t, blocks))


def rise_p(differences: np.ndarray, shuffles: int, seed: int) -> float:
    """How often luck would give as large a rise as the mean of these differences [units].

    Under 0.05, take the rise as real. It is a one-sided sign-flip test, so a fall gives a p near 1.
    """
    threshold = differences.sum() - ROUNDING
    times_reached = 0
    for signs in flipped_signs(len(differences), shuffles, seed):
        totals = signs @ differences  # [shuffles]
        times_reached += int(np.count_nonzero(totals >= threshold))
    return (1 + times_reached) / (1 + shuffles)


def narrowing_p(before: np.ndarray, after: np.ndarray, shuffles: int, seed: int) -> float:
    """How often luck would bring the same people's scores [people] this much closer together.

    Under 0.05, take it that they are served more evenly afterwards. It is `rise_p` on the fall in each person's
    squared distance from the mean.
    """
    spread_before = (before - before.mean()) ** 2
    spread_after = (after - after.mean()) ** 2
    return rise_p(spread_before - spread_after, shuffles, seed)
