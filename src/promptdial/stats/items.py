"""Statistics of a table of people by items."""

import math

import numpy as np

from promptdial.stats.moments import known_mean

PILOT_ITEMS = 50


def variance_parts(points: np.ndarray) -> tuple[float, float]:
    """The variance between people, and what is left after fitting person and item."""
    points = np.where(np.isnan(points), np.nan_to_num(known_mean(points)), points).astype(float)
    people, items = points.shape
    if people < 2 or items < 2:
        return 0.0, 0.0
    residuals = points - points.mean(axis=0) - points.mean(axis=1, keepdims=True) + points.mean()
    noise = float((residuals**2).sum() / ((people - 1) * (items - 1)))
    return max(0.0, float(points.mean(axis=1).var(ddof=1)) - noise / items), noise


def items_needed(person: float, noise: float, pool: int) -> int:
    """Enough for an interval 10% wider than with the whole pool."""
    return min(pool, math.ceil(noise / (0.21 * person + 1.21 * noise / pool))) if noise else 0


def widening(person: float, noise: float, items: int, pool: int) -> float:
    return math.sqrt((person + noise / items) / (person + noise / pool)) - 1 if noise else 0.0


def item_sampling_variance(a: np.ndarray, b: np.ndarray, pool: int) -> float:
    """What the choice of items adds to a gap's variance, where the gap differs from item to item."""
    items = a.shape[1]
    if items >= pool or min(len(a), len(b), items) < 2:
        return 0.0
    by_chance = sum(variance_parts(group)[1] / len(group) for group in (a, b))
    interaction = float(np.nanvar(known_mean(a) - known_mean(b), ddof=1)) - by_chance
    return max(0.0, interaction) / items * (1 - items / pool)


def prompt_sensi_score(points: np.ndarray) -> float:
    """Per item, the mean absolute difference over pairs of prompts; then the mean over items."""
    known = (~np.isnan(points)).sum(axis=0)
    ranks = np.arange(len(points))[:, None]
    totals = np.nansum(np.sort(points.astype(float), axis=0) * (2 * ranks - known + 1), axis=0)
    paired = known > 1
    return float(np.mean(totals[paired] / (known * (known - 1) / 2)[paired])) if paired.any() else math.nan


def posix(logprobs: np.ndarray, lengths: np.ndarray) -> float:
    """`logprobs[i, j]` is that of prompt j's greedy reply after prompt i, and `lengths[j]` that reply's tokens."""
    prompts = len(logprobs)
    return float((np.abs(logprobs - np.diag(logprobs)) / lengths).sum() / (prompts * (prompts - 1)))
