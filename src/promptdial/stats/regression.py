"""Gaps with other things held equal."""

from typing import NamedTuple

import numpy as np
from scipy import special

from promptdial.stats.moments import shuffled_orders
from promptdial.stats.multiplicity import max_t
from promptdial.stats.welch import t_ratio


def _basis(matrix: np.ndarray) -> np.ndarray:
    left, sizes, _ = np.linalg.svd(matrix, full_matrices=False)
    return np.asarray(left[:, sizes > 1e-9 * sizes.max()])


def contrast_weights(groups: np.ndarray, others: np.ndarray, a: int, b: int) -> np.ndarray | None:
    """Weights on people that give group a minus group b, given `others`; None if that cannot be estimated."""
    design = np.hstack([groups, others])
    contrast = np.zeros(design.shape[1])
    contrast[[a, b]] = 1, -1
    weights = np.linalg.lstsq(design.T, contrast, rcond=1e-9)[0]
    return weights if np.allclose(design.T @ weights, contrast, atol=1e-6) else None


def variance_inflation(groups: np.ndarray, others: np.ndarray, a: int, b: int) -> float:
    weights = contrast_weights(groups, others, a, b)
    return np.inf if weights is None else float(weights @ weights / (1 / groups[:, a].sum() + 1 / groups[:, b].sum()))


class Adjusted(NamedTuple):
    gap: np.ndarray
    half_width: np.ndarray
    p: np.ndarray


def freedman_lane(
    scores: np.ndarray, groups: np.ndarray, others: np.ndarray, weights: np.ndarray, shuffles: int, seed: int
) -> Adjusted | None:
    """HC3 errors; p from shuffling the residuals of the model without `groups`, max-T over the rows of `weights`."""
    full, reduced = _basis(np.hstack([groups, others])), _basis(np.hstack([np.ones((len(scores), 1)), others]))
    df = len(scores) - full.shape[1]
    if df < 2:
        return None
    unexplained = 1 - (full**2).sum(axis=1)
    hc3 = weights**2 * np.where(unexplained > 1e-8, 1 / np.maximum(unexplained, 1e-8) ** 2, 0)

    def estimate(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return rows @ weights.T, (rows - rows @ full @ full.T) ** 2 @ hc3.T

    gap, variance = estimate(scores)
    residuals = scores - reduced @ (reduced.T @ scores)
    blocks = (t_ratio(*estimate(residuals[orders])) for orders in shuffled_orders(len(scores), shuffles, seed, 250))
    return Adjusted(gap, special.stdtrit(df, 0.975) * np.sqrt(variance), max_t(t_ratio(gap, variance), blocks))


def jackknife(whole: np.ndarray, without_each: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% interval of an estimate, from its values with each person left out."""
    n = len(without_each)
    half = special.stdtrit(n - 1, 0.975) * np.sqrt((n - 1) * without_each.var(axis=0))
    return whole - half, whole + half
