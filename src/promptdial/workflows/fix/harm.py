"""How each group's score moved under a remedy, and whether that harms the group."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.changes import Change, unit_means
from promptdial.stats.moments import ROUNDING
from promptdial.stats.welch import ALPHA
from promptdial.workflows.fix.arms import PairedArms

EVERYONE = "everyone"
_MEAN_MAY_SLIP = 1.0  # points, for everyone together


class GroupChange(NamedTuple):
    """How one group's mean score moved, with the 95% interval of the change."""

    attribute: str  # empty for everyone together
    group: str
    people: int  # or items, in a study of wordings
    before: float
    after: float
    change: float
    low: float
    high: float
    harmed: bool

    @property
    def is_clear(self) -> bool:
        """Whether the interval lies on one side of no change."""
        return self.low > 0 or self.high < 0


class WatchedGroup(NamedTuple):
    """A group that a remedy must not harm."""

    attribute: str  # empty for everyone together
    name: str
    is_member: np.ndarray  # [people]


def group_changes(arms: PairedArms, margin: float) -> list[GroupChange]:
    """The change for everyone together, and then for each group.

    A group is harmed if its mean fell beyond chance, or by more than is allowed.
    """
    groups = watched_groups(arms.change.index, arms.person_groups)
    changes = []
    for group in groups:
        change = Change.of(arms.unit_changes(group.is_member))
        surely_fell = change.size < -ROUNDING and change.p / 2 < ALPHA / len(groups)
        allowed_fall = margin if group.attribute else min(margin, _MEAN_MAY_SLIP)
        half_width = change.half_width(0.95)
        if math.isinf(half_width):  # a single person or cluster
            half_width = math.nan

        before = float(arms.before[group.is_member].mean())
        group_change = GroupChange(
            attribute=group.attribute,
            group=group.name,
            people=int(np.count_nonzero(group.is_member)),
            before=before,
            after=before + change.size,
            change=change.size,
            low=change.size - half_width,
            high=change.size + half_width,
            harmed=surely_fell or change.size < -allowed_fall,
        )
        changes.append(group_change)
    return changes


class GroupLosses(NamedTuple):
    """The groups that may have lost the margin, going by both halves of the people."""

    likely: list[WatchedGroup]  # they also fell beyond chance
    not_ruled_out: list[WatchedGroup]  # all of them


def possible_losses(halves: list[PairedArms], margin: float) -> GroupLosses:
    """Half of a small group is too few to show a loss, so this takes all of it."""
    change = pd.concat([half.change for half in halves])
    units = np.concatenate([half.units for half in halves])
    losses = GroupLosses(likely=[], not_ruled_out=[])
    for group in watched_groups(change.index, halves[0].person_groups):
        changes = unit_means(change.to_numpy()[group.is_member], units[group.is_member])
        if Change.with_worst_again(changes, seen=changes).largest_fall < margin:
            continue
        losses.not_ruled_out.append(group)
        if Change.of(-changes).rise_p <= ALPHA:
            losses.likely.append(group)
    return losses


def unlabelled_for(attribute: str) -> str:
    return f"people with no label for {attribute}"


def watched_groups(people: pd.Index, person_groups: pd.DataFrame) -> list[WatchedGroup]:
    """Everyone together, each group, and those who have no label for an attribute."""
    watched = [WatchedGroup("", EVERYONE, np.ones(len(people), bool))]
    for column, labels in person_groups.items():
        attribute = str(column)
        unlabelled = unlabelled_for(attribute)
        groups = labels.reindex(people).fillna(unlabelled).to_numpy()
        # Half of a small group must not escape the check for harm, so it is the size
        # in the whole study that counts.
        sizes_in_study = labels.fillna(unlabelled).value_counts()
        for name in sorted(set(groups)):
            if sizes_in_study[name] >= SMALLEST_GROUP:
                watched.append(WatchedGroup(attribute, name, groups == name))
    return watched
