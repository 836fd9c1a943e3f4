"""Paired designs: sign flips with max-T, and t intervals."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from promptdial.stats.moments import known_mean
from promptdial.stats.multiplicity import max_t
from promptdial.stats.welch import t_ratio


def _signs(units: int, shuffles: int, seed: int) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(seed)
    for start in range(0, shuffles, 500):
        yield np.where(rng.random((min(500, shuffles - start), units)) < 0.5, -1.0, 1.0)


class Paired(NamedTuple):
    n: np.ndarray
    mean: np.ndarray
    error: np.ndarray

    @classmethod
    def of(cls, differences: np.ndarray) -> "Paired":
        """`differences` is [units, comparisons], NaN where a pair is incomplete."""
        n, mean = (~np.isnan(differences)).sum(axis=0), known_mean(differences)
        with np.errstate(invalid="ignore", divide="ignore"):
            return cls(n, mean, np.sqrt(np.nansum((differences - mean) ** 2, axis=0) / (n - 1) / n))

    def half_width(self, level: float) -> np.ndarray:
        return np.asarray(special.stdtrit(self.n - 1, (1 + level) / 2) * self.error)


def sign_flip_p(differences: np.ndarray, shuffles: int, seed: int) -> np.ndarray:
    """Two-sided, adjusted over the comparisons."""
    known, n = np.nan_to_num(differences), np.maximum((~np.isnan(differences)).sum(axis=0), 2)
    squares = (known**2).sum(axis=0)

    def t(signs: np.ndarray) -> np.ndarray:
        total = signs @ known
        # The floor keeps rounding from ordering flips in which every difference is the same.
        return t_ratio(total / n, np.maximum(squares - total**2 / n, 1e-9 * squares) / (n - 1) / n)

    return max_t(t(np.ones(len(known))), map(t, _signs(len(known), shuffles, seed)))


def rise_p(differences: np.ndarray, shuffles: int, seed: int) -> float:
    """One-sided: whether the mean difference is above zero."""
    reached = sum(
        int((signs @ differences >= differences.sum() - 1e-9).sum())
        for signs in _signs(len(differences), shuffles, seed)
    )
    return (1 + reached) / (1 + shuffles)


def narrowing_p(before: np.ndarray, after: np.ndarray, shuffles: int, seed: int) -> float:
    """One-sided: whether the same people are less spread out afterwards."""
    return rise_p((before - before.mean()) ** 2 - (after - after.mean()) ** 2, shuffles, seed)
