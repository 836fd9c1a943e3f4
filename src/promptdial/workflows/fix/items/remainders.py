"""Each wording's gap to its standard, without a remedy and with it."""

import math
from typing import NamedTuple

import numpy as np

from promptdial.core.records import FULL_POINTS
from promptdial.report.figures import shown_difference
from promptdial.stats.changes import Change
from promptdial.stats.moments import ROUNDING, known_mean
from promptdial.stats.welch import ALPHA
from promptdial.workflows.fix.items.effects import ItemEffect
from promptdial.workflows.fix.items.goals import ItemGoal, WordingGap, all_gaps


class Remainder(NamedTuple):
    """By how many points one wording scores under another."""

    gap: WordingGap
    is_goal: bool
    before: Change
    after: Change
    still_loses: bool  # beyond chance, allowing for the number of wordings
    as_shown: tuple[float, float]  # before and after, from the scores as printed


def remainders(effect: ItemEffect) -> list[Remainder]:
    """The goal's gaps first, and then the rest, each from the largest that is left."""
    gaps = all_gaps(effect.columns)
    found = []
    for gap in gaps:
        if gap.turned_round() in effect.goal.gaps:
            gap = gap.turned_round()
        alone = ItemGoal((gap,))
        if not alone.sides(effect.arms.after).size:
            continue
        after = alone.size(effect.arms.after)
        remainder = Remainder(
            gap=gap,
            is_goal=gap in effect.goal.gaps,
            before=alone.size(effect.arms.before),
            after=after,
            still_loses=after.rise_p <= ALPHA / len(gaps),
            as_shown=(
                _shown(alone, effect.arms.before),
                _shown(alone, effect.arms.after),
            ),
        )
        found.append(remainder)
    return sorted(found, key=lambda each: (not each.is_goal, -each.after.size))


def _shown(goal: ItemGoal, points: np.ndarray) -> float:
    worse, better = known_mean(goal.sides(points), axis=1)
    return shown_difference(better, worse)


def interval_of(change: Change) -> tuple[float, float]:
    """The ends of the 95% interval of a mean over items. A single item has none."""
    half_width = change.half_width(1 - ALPHA)
    if math.isinf(half_width):
        half_width = math.nan
    elif half_width < ROUNDING:
        # Items that all agree can still have missed the share that would not.
        items = change.df + 1
        half_width = FULL_POINTS * (1 - ALPHA ** (1 / items))
    return change.size - half_width, change.size + half_width
