"""How each group's score moved under a remedy, and whether that harms the group."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.score_cube import Groups
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.paired import Paired
from promptdial.stats.welch import ALPHA

EVERYONE = "everyone"
ROUNDING_ERROR = 1e-9  # a change in points that is smaller than this is no change
_MEAN_MAY_SLIP = 1.0  # points, for everyone together


class GroupChange(NamedTuple):
    """How one group's mean score moved, with the 95% interval of the change."""

    attribute: str  # empty for everyone together
    group: str
    people: int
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


class _WatchedGroup(NamedTuple):
    """A group that a remedy must not harm."""

    attribute: str
    name: str
    is_member: np.ndarray  # [people]
    allowed_fall: float  # in points


def group_changes(
    before: pd.Series,
    change: pd.Series,
    person_groups: pd.DataFrame,
    margin: float,
) -> list[GroupChange]:
    """The change for everyone together, and then for each group.

    A group is harmed if its mean fell beyond chance, or by more than is allowed.
    """
    groups = _watched_groups(change.index, person_groups, margin)
    members = np.vstack([group.is_member for group in groups])  # [groups, people]
    members_changes = np.where(members, change.to_numpy(), np.nan)
    paired = Paired.of(members_changes.T)
    means_before = members @ before.to_numpy() / paired.n
    half_widths = paired.half_width(0.95)

    # The level of one-sided bounds, corrected for the number of groups.
    corrected_level = 1 - 2 * ALPHA / len(groups)
    upper_bounds = paired.mean + paired.half_width(corrected_level)

    changes = []
    for row, group in enumerate(groups):
        mean_change = paired.mean[row]
        surely_fell = upper_bounds[row] < -ROUNDING_ERROR
        fell_too_far = mean_change < -group.allowed_fall
        group_change = GroupChange(
            attribute=group.attribute,
            group=group.name,
            people=int(paired.n[row]),
            before=means_before[row],
            after=means_before[row] + mean_change,
            change=mean_change,
            low=mean_change - half_widths[row],
            high=mean_change + half_widths[row],
            harmed=bool(surely_fell or fell_too_far),
        )
        changes.append(group_change)
    return changes


def _watched_groups(
    people: pd.Index,
    person_groups: pd.DataFrame,
    margin: float,
) -> list[_WatchedGroup]:
    everyone = _WatchedGroup(
        attribute="",
        name=EVERYONE,
        is_member=np.ones(len(people), bool),
        allowed_fall=min(margin, _MEAN_MAY_SLIP),
    )
    watched = [everyone]

    groups = Groups(person_groups.reindex(people))
    for (attribute, name), membership in zip(groups.names, groups.members):
        # Half of a small group must not escape the check for harm, so it is the size
        # in the whole study that counts.
        sizes_in_study = person_groups[attribute].value_counts()
        if sizes_in_study[name] < SMALLEST_GROUP:
            continue
        group = _WatchedGroup(
            attribute=attribute,
            name=name,
            is_member=membership > 0,
            allowed_fall=margin,
        )
        watched.append(group)
    return watched
