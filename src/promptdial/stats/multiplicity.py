"""Corrections for testing many things at once.

Among twenty fair comparisons, one will usually reach p < 0.05 by luck. An adjusted p
allows for that: acting on all those under 0.05 raises a false alarm in at most 5% of
fair studies.
"""

from collections.abc import Iterable

import numpy as np

# A shuffled statistic that is at least this share of the observed one ties with it, but
# for rounding.
_TIE = 1 - 1e-9


class MaxT:
    """Adjusted p-values for a family of comparisons, from their shuffled statistics.

    Give it the observed statistics [comparisons], `add` the shuffled ones block by
    block, and read `p`.

    The method is Westfall and Young's step-down max-T: each statistic is set against
    the shuffled maximum of itself and all weaker ones. So comparisons that move
    together cost less power than with `holm`.
    """

    def __init__(self, observed: np.ndarray) -> None:
        self._weakest_first = np.argsort(observed, kind="stable")
        self._thresholds = observed[self._weakest_first] * _TIE
        self._times_reached = np.zeros(len(observed))
        self._family_maxima: list[np.ndarray] = []  # for each block, [shuffles]

    def add(self, shuffled: np.ndarray) -> None:
        """Counts a block of statistics [shuffles, comparisons]."""
        if shuffled.size == 0:
            return
        weakest_first = shuffled.take(self._weakest_first, axis=1)
        running_maxima = np.maximum.accumulate(weakest_first, axis=1)
        reached = running_maxima >= self._thresholds
        self._times_reached += np.count_nonzero(reached, axis=0)
        family_maxima = running_maxima[:, -1]
        # Without the copy, this view would keep the whole block in memory.
        self._family_maxima.append(family_maxima.copy())

    @property
    def p(self) -> np.ndarray:
        """Each comparison's adjusted p, in the order of the observed statistics."""
        shuffles = sum(len(maxima) for maxima in self._family_maxima)
        stepwise = (1 + self._times_reached) / (1 + shuffles)

        # No comparison may get a smaller p than a stronger one has.
        strongest_first = self._weakest_first[::-1]
        never_falling = np.maximum.accumulate(stepwise[::-1])
        adjusted = np.empty(len(stepwise))
        adjusted[strongest_first] = never_falling
        return adjusted

    def p_of(self, t: float) -> float:
        """The adjusted p of a statistic from outside the family.

        It is set against the maximum of the whole family.
        """
        maxima = np.concatenate(self._family_maxima)
        shuffles = len(maxima)
        threshold = t * _TIE
        times_reached = np.count_nonzero(maxima >= threshold)
        return float((1 + times_reached) / (1 + shuffles))


def max_t(observed: np.ndarray, blocks: Iterable[np.ndarray]) -> np.ndarray:
    """The adjusted p of each observed statistic [comparisons], by `MaxT`.

    Each block holds shuffled statistics [shuffles, comparisons].
    """
    family = MaxT(observed)
    for block in blocks:
        family.add(block)
    return family.p


def holm(p: np.ndarray) -> np.ndarray:
    """Adjusted p-values for a family of comparisons that has only plain p-values.

    Holm's method multiplies the smallest p by the number of comparisons, the next by
    one fewer, and so on. An undefined p counts as 1.
    """
    known = np.nan_to_num(p, nan=1.0)
    smallest_first = np.argsort(known, kind="stable")
    comparisons_left = np.arange(len(p), 0, -1)
    stepwise = known[smallest_first] * comparisons_left
    never_falling = np.maximum.accumulate(stepwise)

    adjusted = np.empty(len(p))
    adjusted[smallest_first] = np.minimum(1, never_falling)
    return adjusted
