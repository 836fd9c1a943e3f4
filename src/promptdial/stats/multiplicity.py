"""Corrections for testing many things at once."""

from collections.abc import Iterable

import numpy as np

_TIE = 1 - 1e-9


class MaxT:
    """Westfall and Young's step-down max-T. Shuffled statistics are added block by block."""

    def __init__(self, observed: np.ndarray) -> None:
        self._order = np.argsort(observed, kind="stable")
        self._reach = observed[self._order] * _TIE
        self._counts = np.zeros(len(observed))
        self._maxima: list[np.ndarray] = []

    def add(self, shuffled: np.ndarray) -> None:
        if shuffled.size:
            running = np.maximum.accumulate(shuffled.take(self._order, axis=1), axis=1)
            self._counts += np.count_nonzero(running >= self._reach, axis=0)
            self._maxima.append(running[:, -1].copy())

    @property
    def p(self) -> np.ndarray:
        shuffles = sum(map(len, self._maxima))
        adjusted = np.empty(len(self._counts))
        adjusted[self._order] = np.maximum.accumulate(((1 + self._counts) / (1 + shuffles))[::-1])[::-1]
        return adjusted

    def p_of(self, t: float) -> float:
        """For a statistic that was not in the family, against the whole family's maximum."""
        maxima = np.concatenate(self._maxima)
        return float((1 + (maxima >= t * _TIE).sum()) / (1 + len(maxima)))


def max_t(observed: np.ndarray, blocks: Iterable[np.ndarray]) -> np.ndarray:
    family = MaxT(observed)
    for block in blocks:
        family.add(block)
    return family.p


def holm(p: np.ndarray) -> np.ndarray:
    """An undefined p counts as 1."""
    known = np.nan_to_num(p, nan=1.0)
    order = np.argsort(known, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(known[order] * np.arange(len(p), 0, -1)))
    return adjusted
