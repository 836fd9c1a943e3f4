"""Choosing, on the first half of the items, the wordings that a fix should lift."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from promptdial.stats.changes import Change
from promptdial.stats.moments import ROUNDING, known_mean
from promptdial.stats.welch import ALPHA
from promptdial.workflows.fix.items.points import Column, ItemPoints

# Beside a large loss, a small and doubtful one would only thin out the test.
_LEAST_SHARE_OF_CLEAREST = 0.5


class WordingGap(NamedTuple):
    """Two wordings of the same items, with their columns in each dataset."""

    worse: str
    better: str
    worse_columns: tuple[int, ...]
    better_columns: tuple[int, ...]

    def sides(self, points: np.ndarray) -> np.ndarray:
        """[2, units]: the worse wording's points and the better's, where both exist."""
        both = np.stack([points[:, self.worse_columns], points[:, self.better_columns]])
        both[:, np.isnan(both).any(axis=0)] = np.nan
        return known_mean(both, axis=2)

    def turned_round(self) -> "WordingGap":
        return WordingGap(
            self.better, self.worse, self.better_columns, self.worse_columns
        )


class ItemGoal(NamedTuple):
    """The gaps to close. They are tested together, as their mean on each item."""

    gaps: tuple[WordingGap, ...]

    @property
    def worse(self) -> list[str]:
        return list(dict.fromkeys(gap.worse for gap in self.gaps))

    @property
    def better(self) -> list[str]:
        return list(dict.fromkeys(gap.better for gap in self.gaps))

    @property
    def worse_columns(self) -> list[int]:
        return [column for gap in self.gaps for column in gap.worse_columns]

    def sides(self, points: np.ndarray) -> np.ndarray:
        """As `WordingGap.sides`, for the units that have any of the gaps."""
        sides = known_mean(np.stack([gap.sides(points) for gap in self.gaps]))
        return np.asarray(sides[:, ~np.isnan(sides[0])])

    def size(self, points: np.ndarray) -> Change:
        worse, better = self.sides(points)
        return Change.of(better - worse)


def all_gaps(columns: Sequence[Column]) -> list[WordingGap]:
    """Each wording against its standard, over all the datasets that have the two."""
    pairs_by_names = defaultdict(list)
    for number, column in enumerate(columns):
        if column.standard is not None:
            standard = columns[column.standard].wording
            pairs_by_names[column.wording, standard].append((number, column.standard))
    return [WordingGap(*names, *zip(*pairs)) for names, pairs in pairs_by_names.items()]


def choose_goal(baseline: ItemPoints, aim: str) -> ItemGoal | None:
    """None if no wording loses. Held-out items must have no part in this.

    The held-out test is valid whatever is chosen, and half of the items show little. So
    a loss need not survive a correction for the number of wordings.
    """
    gaps = all_gaps(baseline.columns)
    if aim == "spread":
        return _spread(gaps, baseline.points)

    sizes = {gap: ItemGoal((gap,)).size(baseline.points) for gap in gaps}
    losses = {gap: size for gap, size in sizes.items() if size.size > ROUNDING}
    if not losses:
        return None
    clearest = min(losses, key=lambda gap: (losses[gap].rise_p, -losses[gap].size))
    if losses[clearest].rise_p <= ALPHA:
        least = _LEAST_SHARE_OF_CLEAREST * losses[clearest].size
        chosen = []
        for gap, loss in losses.items():
            alpha = ALPHA if loss.size >= least else ALPHA / len(gaps)
            if loss.rise_p <= alpha:
                chosen.append(gap)
        return ItemGoal(tuple(sorted(chosen, key=lambda gap: -losses[gap].size)))

    lose_together = ItemGoal(tuple(gaps)).size(baseline.points).rise_p <= ALPHA
    if lose_together:
        return ItemGoal(tuple(losses))
    return ItemGoal((clearest,)) if aim == "gap" else None


def _spread(gaps: Sequence[WordingGap], points: np.ndarray) -> ItemGoal | None:
    """Every wording that differs from its standard, whichever of the two is lower."""
    differing = []
    for gap in gaps:
        size = ItemGoal((gap,)).size(points).size
        if abs(size) > ROUNDING:
            differing.append(gap if size > 0 else gap.turned_round())
    return ItemGoal(tuple(differing)) if differing else None
