"""The two harms that a check looks for: a group's score falls, or a gap widens."""

from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from promptdial.stats.changes import Change, over_equal_tasks
from promptdial.stats.moments import count_known
from promptdial.stats.welch import EQUIVALENCE_LEVEL


class PairedGroup(NamedTuple):
    """One group's scores in both runs, with a row for each person or cluster."""

    name: str
    before: np.ndarray  # [units, tasks]; NaN unless both runs have a score
    change: np.ndarray

    @property
    def has_task(self) -> np.ndarray:
        return np.asarray(count_known(self.change) > 0)

    @property
    def level_before(self) -> float:
        return float(over_equal_tasks(self.before).mean())

    @property
    def unit_changes(self) -> np.ndarray:
        return over_equal_tasks(self.change)

    def on(self, tasks: np.ndarray) -> Self:
        """The same group with only the tasks that are marked True."""
        return self._replace(before=self.before[:, tasks], change=self.change[:, tasks])


class Harm(NamedTuple):
    """How much worse one thing got: a group's score, or the gap between two groups."""

    text: str
    size: float  # in points; below zero where it got better
    at_most: float  # its one-sided 95% bound; infinite for a single cluster
    p: float


def measure_harms(groups: list[PairedGroup]) -> list[Harm]:
    """The fall of each group, and then the widening of the gap between each two."""
    harms = [measure_fall(group) for group in groups]
    for first, second in combinations(groups, 2):
        shared_tasks = first.has_task & second.has_task
        if shared_tasks.any():
            harms.append(_widening(first.on(shared_tasks), second.on(shared_tasks)))
    return harms


def measure_fall(group: PairedGroup) -> Harm:
    """The bound also holds if one more person fares like the group's worst.

    The verdict's imaginary person scores 0. Here that would stop every panel of under
    45 a group, even with an unchanged model.
    """
    changes = group.unit_changes
    change = Change.of(changes)
    guarded = Change.with_worst_again(changes, seen=changes)

    was = group.level_before
    return Harm(
        text=f"{group.name} went from {was:.1f} to {was + change.size:.1f}",
        size=-change.size,
        at_most=max(change.largest_fall, guarded.largest_fall),
        p=change.p,
    )


def _widening(first: PairedGroup, second: PairedGroup) -> Harm:
    shift = Change.of(first.unit_changes).minus(Change.of(second.unit_changes))
    signed_gap = first.level_before - second.level_before
    was = abs(signed_gap)
    now = abs(signed_gap + shift.size)
    text = (
        f"the gap between {first.name} and {second.name} "
        f"went from {was:.1f} to {now:.1f} points"
    )
    return Harm(
        text=text,
        size=now - was,
        at_most=now + shift.half_width(EQUIVALENCE_LEVEL) - was,
        p=shift.p,
    )
