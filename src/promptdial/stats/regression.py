"""Gaps between groups with other things held equal, by linear regression.

Throughout, `groups` is [people, groups] for the attribute in question, and `others` is
[people, groups] for the attributes that are held equal. Both hold 1 for a member and
otherwise 0. `a` and `b` are columns of `groups`.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from promptdial.stats.multiplicity import max_t
from promptdial.stats.shuffles import shuffled_orders
from promptdial.stats.welch import t_ratio

_UPPER_END_OF_95 = 0.975  # the quantile at which a 95% interval ends
# A singular value under this share of the largest counts as zero.
_RANK_TOLERANCE = 1e-9
_CONTRAST_TOLERANCE = 1e-6
_LEAST_RESIDUAL_SHARE = 1e-8
_FEWEST_DF = 2
_SHUFFLES_PER_BLOCK = 250


class Adjusted(NamedTuple):
    """Gaps with other attributes held equal. Each array is [pairs of groups]."""

    gap: np.ndarray
    half_width: np.ndarray  # of the 95% interval
    p: np.ndarray  # corrected over the pairs


class JackknifeInterval(NamedTuple):
    """The ends of a 95% interval, each in the shape of the estimate."""

    low: np.ndarray
    high: np.ndarray


def contrast_weights(
    groups: np.ndarray,
    others: np.ndarray,
    a: int,
    b: int,
) -> np.ndarray | None:
    """Weights [people] that turn scores into a's gap over b, the others held equal.

    None means that the data cannot separate this gap from the other attributes, as when
    two of them divide people in the same way. The weights are the least-squares
    solution for the contrast a - b.
    """
    design = np.hstack([groups, others])
    contrast = np.zeros(design.shape[1])
    contrast[a] = 1
    contrast[b] = -1
    weights = np.linalg.lstsq(design.T, contrast, rcond=_RANK_TOLERANCE)[0]

    achieved = design.T @ weights
    if not np.allclose(achieved, contrast, atol=_CONTRAST_TOLERANCE):
        return None
    return weights


def variance_inflation(
    groups: np.ndarray,
    others: np.ndarray,
    a: int,
    b: int,
) -> float:
    """How many times the variance of a's gap over b grows with the others held equal.

    At 1 the other attributes cost nothing. Above about 5, say that the gap cannot be
    separated from them, and give no adjusted figure. It is infinite where
    `contrast_weights` has no answer.
    """
    weights = contrast_weights(groups, others, a, b)
    if weights is None:
        return np.inf
    n_a = groups[:, a].sum()
    n_b = groups[:, b].sum()
    adjusted_variance = weights @ weights
    plain_variance = 1 / n_a + 1 / n_b
    return float(adjusted_variance / plain_variance)


def freedman_lane(
    scores: np.ndarray,
    groups: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    shuffles: int,
    seed: int,
) -> Adjusted | None:
    """The gaps in scores [people] that remain among people who are otherwise alike.

    If a plain gap vanishes here, it goes with one of the other attributes, so look
    there for its cause. None means too few people for so many groups. `weights` is
    [pairs of groups, people], with each row from `contrast_weights`.

    The errors are HC3, which lets groups differ in spread. The p-values are Freedman
    and Lane's: what `others` leaves unexplained is shuffled between people, with max-T
    over the pairs.
    """
    people = len(scores)
    design = np.hstack([groups, others])
    full_model = _orthonormal_basis(design)
    rank = full_model.shape[1]
    df = people - rank
    if df < _FEWEST_DF:
        return None

    error_weights = weights**2 * _hc3_factors(full_model)  # [pairs, people]

    def gaps_and_variances(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From values [..., people] to two arrays [..., pairs]."""
        residuals = values - values @ full_model @ full_model.T
        gaps = values @ weights.T
        variances = residuals**2 @ error_weights.T
        return gaps, variances

    unexplained = _unexplained_by(others, scores)

    def shuffled_t(orders: np.ndarray) -> np.ndarray:
        shuffled_gap, shuffled_variance = gaps_and_variances(unexplained[orders])
        return t_ratio(shuffled_gap, shuffled_variance)

    gap, variance = gaps_and_variances(scores)
    blocks = shuffled_orders(people, shuffles, seed, _SHUFFLES_PER_BLOCK)
    p = max_t(
        observed=t_ratio(gap, variance),
        blocks=map(shuffled_t, blocks),
    )
    return Adjusted(
        gap=gap,
        half_width=_half_width_95(variance, df),
        p=p,
    )


def jackknife(whole: np.ndarray, without_each: np.ndarray) -> JackknifeInterval:
    """Where an estimate might lie with other people in the study: its 95% interval.

    Use it for an estimate whose error has no formula, or whose rows are not independent
    because each person gave several. `whole` is the estimate [...] from everyone.
    `without_each` [people, ...] leaves out each person in turn.
    """
    df = len(without_each) - 1
    variance = df * without_each.var(axis=0)
    half_width = _half_width_95(variance, df)
    return JackknifeInterval(
        low=whole - half_width,
        high=whole + half_width,
    )


def _half_width_95(error_variance: np.ndarray, df: int) -> np.ndarray:
    critical_t = special.stdtrit(df, _UPPER_END_OF_95)
    error = np.sqrt(error_variance)
    return np.asarray(critical_t * error)


def _orthonormal_basis(design: np.ndarray) -> np.ndarray:
    """Columns [people, rank] that fit what the design's do, with none redundant."""
    directions, singular_values, _ = np.linalg.svd(design, full_matrices=False)
    negligible = _RANK_TOLERANCE * singular_values.max()
    needed = singular_values > negligible
    return np.asarray(directions[:, needed])


def _unexplained_by(others: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The residuals [people] of a fit on an intercept and the other attributes."""
    intercept = np.ones((len(scores), 1))
    design = np.hstack([intercept, others])
    basis = _orthonormal_basis(design)
    fitted = basis @ (basis.T @ scores)
    return np.asarray(scores - fitted)


def _hc3_factors(basis: np.ndarray) -> np.ndarray:
    """What each person's squared residual is multiplied by.

    It makes up for how far the person pulls the fit towards their score.
    """
    leverage = np.sum(basis**2, axis=1)
    residual_share = 1 - leverage
    safe_share = np.maximum(residual_share, _LEAST_RESIDUAL_SHARE)
    factors = 1 / safe_share**2
    # Someone who is fitted exactly, such as a group's only member, says nothing about
    # the noise.
    is_informative = residual_share > _LEAST_RESIDUAL_SHARE
    return np.where(is_informative, factors, 0)
