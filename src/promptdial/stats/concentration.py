"""Whether a few items hold a gap, or it is spread over them.

The items on which two groups differ most always seem to hold much of a gap, since luck
helped to choose them. So they are chosen on half of the people and measured on the
rest, and the items' gaps must also differ by more than they do under shuffles.
"""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from promptdial.stats.moments import ROUNDING, Moments, ScoreColumns, known_mean
from promptdial.stats.welch import ALPHA

FEWEST_ITEMS = 5
FEWEST_UNITS = 4  # of a group, so that each half has two

# "A few items hold it" means that a fifth of them, or fewer, hold at least half.
_FEW = 0.2
_MOST = 0.5
# The least variance that the items' gaps then have, over the square of the whole gap.
_VARIANCE_IF_FEW_HOLD_IT = (_MOST - _FEW) ** 2 / (_FEW * (1 - _FEW))
# Still fewer items are named if they hold this much of what the fifth does.
_NEARLY_ALL = 0.9
_SPLITS = 50
_SHUFFLES = 199


class Pattern(StrEnum):
    """How a gap lies over the items. The values are in results.json."""

    FEW = "few"
    SPREAD = "spread"  # that a few hold it is ruled out
    UNEVEN = "uneven"  # it is wider on some, but a few are not shown to hold it
    UNCLEAR = "unclear"


class Concentration(NamedTuple):
    """A pattern, with how much of the gap the widest items hold for other people."""

    pattern: Pattern
    items: int
    share: float  # of the gap; over 1 if the other items favour the group behind
    share_if_even: float  # what so many items would hold of an even gap
    p: float  # that the items' gaps would differ so much by luck


def concentration(
    better: np.ndarray, worse: np.ndarray, weights: np.ndarray, seed: int
) -> Concentration:
    """From two groups' points [units, items], with NaN where there are none.

    A unit is a person or a cluster. `weights` are the items' shares of the gap, and add
    up to 1. The `better` group must be ahead on their weighted mean.
    """
    gap = float((known_mean(better) - known_mean(worse)) @ weights)
    held, weight_held = _held_for_other_people(better, worse, weights, seed)
    fifth = max(1, int(np.count_nonzero(weight_held <= _FEW + ROUNDING)))
    shares = held[:fifth] / gap

    variance, shuffled = _variance_of_item_gaps(better, worse, weights, seed)
    as_extreme = np.count_nonzero(shuffled >= variance - ROUNDING)
    p = (1 + as_extreme) / (1 + len(shuffled))
    highest_variance = variance - np.quantile(shuffled, ALPHA)

    items = fifth
    if p <= ALPHA and shares.max() >= _MOST and weight_held[0] < _MOST:
        pattern = Pattern.FEW
        enough = max(_MOST, _NEARLY_ALL * shares.max())
        items = 1 + int(np.argmax(shares >= enough))
    elif highest_variance < _VARIANCE_IF_FEW_HOLD_IT * gap**2:
        pattern = Pattern.SPREAD
    else:
        pattern = Pattern.UNEVEN if p <= ALPHA else Pattern.UNCLEAR
    return Concentration(
        pattern=pattern,
        items=items,
        share=float(shares[items - 1]),
        share_if_even=float(weight_held[items - 1]),
        p=float(p),
    )


def _held_for_other_people(
    better: np.ndarray, worse: np.ndarray, weights: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The points that the widest 1, 2, 3 ... items hold, and those items' weight."""
    rng = np.random.default_rng(seed)
    item_gaps = _means_of_halves(better, rng) - _means_of_halves(worse, rng)
    # A half that lacks an item has no reason to think it wider than the rest.
    usual_gaps = known_mean(item_gaps, axis=-1)[..., None]
    item_gaps = np.nan_to_num(np.where(np.isnan(item_gaps), usual_gaps, item_gaps))

    choosing = item_gaps.reshape(-1, len(weights))
    measuring = item_gaps[::-1].reshape(-1, len(weights))
    widest_first = np.argsort(-choosing, axis=-1, kind="stable")
    parts = np.take_along_axis(measuring * weights, widest_first, axis=-1)
    return parts.mean(axis=0).cumsum(), weights[widest_first].mean(axis=0).cumsum()


def _means_of_halves(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each item's mean in random halves of a group, as [2, splits, items]."""
    alternating = np.tile(np.arange(len(points)) % 2.0, (_SPLITS, 1))
    in_first = rng.permuted(alternating, axis=1)
    halves = np.stack([in_first, 1 - in_first])
    totals = halves @ np.nan_to_num(points)
    counts = halves @ np.isfinite(points).astype(float)
    with np.errstate(invalid="ignore"):
        return np.asarray(totals / counts)


def _variance_of_item_gaps(
    better: np.ndarray, worse: np.ndarray, weights: np.ndarray, seed: int
) -> tuple[float, np.ndarray]:
    """How much the gap differs between items beyond noise: as seen, and shuffled.

    Each unit's own level is taken out first, and the gap with it. So shuffles stand for
    a gap that is the same on every item, and not for no gap.
    """
    points = np.concatenate([better, worse])
    distances = points - known_mean(points)
    levels = np.nan_to_num(distances) @ weights / (np.isfinite(distances) @ weights)
    columns = ScoreColumns(distances - levels[:, None])
    members = np.repeat(np.eye(2), [len(better), len(worse)], axis=1)

    observed = _beyond_noise(columns.moments(members)) @ weights
    blocks = columns.shuffled(members, _SHUFFLES, seed)
    shuffled = [_beyond_noise(moments) @ weights for moments in blocks]
    return float(observed), np.concatenate(shuffled)


def _beyond_noise(groups: Moments) -> np.ndarray:
    """Each item's squared gap, less what its noise adds to that on average."""
    gaps = groups.mean[..., 0, :] - groups.mean[..., 1, :]
    noise = (groups.variance / np.maximum(groups.n, 1)).sum(axis=-2)
    shows_its_noise = (groups.n > 1).all(axis=-2)
    return np.where(shows_its_noise, gaps**2 - noise, 0.0)
