"""Welch's test and interval, and the classical one-way F, from moments."""

from typing import NamedTuple

import numpy as np
from scipy import special

from promptdial.stats.moments import Moments

ALPHA = 0.05
_NO_GAP = 1e-9
_PRIOR = 10


def t_ratio(gap: np.ndarray, error_variance: np.ndarray) -> np.ndarray:
    """The size of t. With no spread it is 0 for equal means, and huge but finite for different ones."""
    size = np.abs(gap)
    return np.asarray(size * (size > _NO_GAP) / np.sqrt(np.maximum(error_variance, 1e-24)))


class Welch(NamedTuple):
    gap: np.ndarray
    error_variance: np.ndarray
    df: np.ndarray
    defined: np.ndarray

    @classmethod
    def of(cls, a: Moments, b: Moments, *, least_variance: np.ndarray | float = 0.0) -> "Welch":
        share_a, share_b = (np.maximum(one.variance, least_variance) / np.maximum(one.n, 1) for one in (a, b))
        total, gap = share_a + share_b, a.mean - b.mean
        weights = share_a**2 / np.maximum(a.n - 1, 1) + share_b**2 / np.maximum(b.n - 1, 1)
        df = np.maximum(total**2 / np.maximum(weights, 1e-300), 1)
        return cls(gap, total, df, (a.n > 1) & (b.n > 1) & ((total > 0) | (np.abs(gap) > _NO_GAP)))

    def widened(self, extra_variance: np.ndarray | float) -> "Welch":
        return self._replace(error_variance=self.error_variance + extra_variance)

    @property
    def t(self) -> np.ndarray:
        return t_ratio(self.gap, self.error_variance) * self.defined

    @property
    def p(self) -> np.ndarray:
        """Two-sided; NaN where it is undefined."""
        return np.where(self.defined, 2 * special.stdtr(self.df, -self.t) * (self.error_variance > 0), np.nan)

    @property
    def significant(self) -> np.ndarray:
        """`p < ALPHA`, computed only where t could reach it."""
        t = self.t
        near = t > 1.95
        near[near] = special.stdtr(self.df[near], -t[near]) < ALPHA / 2
        return near

    def half_width(self, level: float) -> np.ndarray:
        return np.asarray(special.stdtrit(self.df, (1 + level) / 2) * np.sqrt(self.error_variance))

    def bound(self) -> np.ndarray:
        """The smallest margin that holds the 90% interval."""
        return np.asarray(np.abs(self.gap) + self.half_width(0.9))


def shrunk_t(groups: Moments, first: np.ndarray, second: np.ndarray, cell_variance: np.ndarray) -> np.ndarray:
    """Each group's variance is pulled towards the cell's, as if by ten more people."""
    error = (groups.squares + _PRIOR * cell_variance) / ((groups.n + (_PRIOR - 1)) * np.maximum(groups.n, 1))
    error[groups.n < 2] = np.inf
    gaps = groups.mean[..., first, :] - groups.mean[..., second, :]
    return t_ratio(gaps, error[..., first, :] + error[..., second, :])


def anova_p(groups: Moments) -> np.ndarray:
    """Equal-variance F over the groups' axis; NaN where it is undefined."""
    n, kinds = groups.n.sum(axis=-2), (groups.n > 0).sum(axis=-2)
    grand = (groups.n * groups.mean).sum(axis=-2, keepdims=True) / np.maximum(n, 1)[..., None, :]
    between = (groups.n * (groups.mean - grand) ** 2).sum(axis=-2)
    within = groups.squares.sum(axis=-2)
    defined = (kinds > 1) & (n > kinds) & ((within > 0) | (between > _NO_GAP**2))
    with np.errstate(all="ignore"):
        return np.where(
            defined, special.fdtrc(kinds - 1, n - kinds, between / (kinds - 1) / (within / (n - kinds))), np.nan
        )
