"""How much a gap owes to the items that happened to be chosen.

One wording may suit one item and not the next. The gap on twenty items then differs
from the gap on all such items, and more people do nothing to mend that.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from promptdial.stats.moments import count_known, known_mean
from promptdial.stats.uncertainty import CERTAIN, Uncertainty

_FITTING_ROUNDS = 50


class ItemProfile(NamedTuple):
    """How one group does on each item, with its people's own levels taken out."""

    means: np.ndarray  # [items]; NaN where nobody has a score
    people: np.ndarray  # [items]
    noise: float  # the variance of a score that neither person nor item explains

    @classmethod
    def of(cls, points: np.ndarray) -> "ItemProfile":
        """From scores [people, items], with NaN where there is none."""
        people = count_known(points)
        levels = known_mean(points - known_mean(points), axis=1)
        levelled = points - levels[:, None]
        means = known_mean(levelled)
        squares = np.nansum((levelled - means) ** 2)
        fitted = count_known(levels) + np.count_nonzero(people) - 1
        df = max(people.sum() - fitted, 1)
        return cls(means=means, people=people, noise=float(squares / df))


def excess_variance(a: ItemProfile, b: ItemProfile) -> Uncertainty:
    """The variance that one dataset's items give a gap, beyond people's noise.

    It is the variance of the items' gaps, less what noise alone would give, over the
    number of items. By luck it can be negative, so pass it through `of_average`.
    """
    shared = (a.people > 0) & (b.people > 0)
    items = int(np.count_nonzero(shared))
    variance = _of_exclusive_items(a, shared) + _of_exclusive_items(b, shared)
    if items < 2:
        fewest_items = int(min(np.count_nonzero(a.people), np.count_nonzero(b.people)))
        return Uncertainty(variance=variance, df=max(fewest_items - 1, 1))

    item_gaps = a.means[shared] - b.means[shared]
    noise = a.noise / a.people[shared] + b.noise / b.people[shared]
    variance += float(item_gaps.var(ddof=1) - noise.mean()) / items
    return Uncertainty(variance=variance, df=items - 1)


def _of_exclusive_items(group: ItemProfile, shared: np.ndarray) -> float:
    """What items add that the other group never had, by being easy or hard."""
    answered = group.people > 0
    exclusive = answered & ~shared
    if not exclusive.any() or np.count_nonzero(answered) < 2:
        return 0.0
    noise = np.mean(group.noise / group.people[answered])
    difficulty = max(0.0, group.means[answered].var(ddof=1) - noise)
    people = group.people[exclusive]
    weights = people / group.people.sum()
    # An item that only one person had is already part of the spread between people.
    not_yet_counted = 1 - 1 / people
    return float(difficulty * np.sum(weights**2 * not_yet_counted))


def of_average(parts: Sequence[Uncertainty], weights: Sequence[float]) -> Uncertainty:
    """The items' error in a weighted average of gaps, from each `excess_variance`."""
    total = 0.0
    of_positive_parts = CERTAIN
    for part, weight in zip(parts, weights):
        variance = float(weight**2 * part.variance)
        total += variance
        if variance > 0:
            of_positive_parts = of_positive_parts.plus(Uncertainty(variance, part.df))
    if total <= 0:
        return CERTAIN
    return Uncertainty(variance=total, df=of_positive_parts.df)


def ease_of_items_had(points: np.ndarray) -> np.ndarray:
    """For each person, how many points their items are easier than all the items are.

    `points` is [people, items], with NaN for an item that a person lacks. An item's
    ease is fitted from how people do on it beside their other items, so it takes up no
    part of a gap between people.
    """
    has_item = ~np.isnan(points)
    scores = np.nan_to_num(points)
    items_had = np.maximum(has_item.sum(axis=1), 1)
    # As if one more person had found each item ordinary, which steadies the rare ones.
    people_of_item = has_item.sum(axis=0) + 1
    weights = has_item.astype(float)
    totals_of_people = scores.sum(axis=1)
    totals_of_items = scores.sum(axis=0)

    ease = np.zeros(points.shape[1])
    for _ in range(_FITTING_ROUNDS):
        levels = (totals_of_people - weights @ ease) / items_had
        ease = (totals_of_items - levels @ weights) / people_of_item
    ease -= ease[has_item.any(axis=0)].mean()
    return np.asarray(weights @ ease / items_had)
