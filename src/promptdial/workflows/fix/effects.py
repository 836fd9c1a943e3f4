"""What a remedy does to the same people's scores: whether it helps, whether it harms, and whether that is chance."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import Groups
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.moments import sample_moments
from promptdial.stats.paired import Paired, narrowing_p, rise_p
from promptdial.stats.welch import ALPHA, Welch
from promptdial.workflows.fix.goals import Goal, in_group

EVERYONE = "everyone"
_MEAN_MAY_SLIP = 1.0  # points
_ROUNDING_ERROR = 1e-9


class Standing(NamedTuple):
    """How well people are served, in points. The fields are those of fix.json."""

    mean: float
    spread: float  # the standard deviation between people
    worst_tenth: float  # the mean of the tenth of the people who fare worst
    gap: float  # the goal's; NaN if there is none

    @classmethod
    def of(cls, scores: pd.Series, person_groups: pd.DataFrame, goal: Goal | None) -> "Standing":
        gap = math.nan
        if goal:
            worse = in_group(scores, person_groups, goal.attribute, goal.worse)
            better = in_group(scores, person_groups, goal.attribute, goal.better)
            if len(worse) and len(better):
                gap = float(better.mean() - worse.mean())
        worst_tenth = scores.nsmallest(math.ceil(len(scores) / 10))
        return cls(scores.mean(), scores.std(), worst_tenth.mean(), gap)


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
        return self.low * self.high > 0


class Effect:
    """One remedy's scores beside the baseline's, for the people who have both."""

    def __init__(
        self,
        before: pd.Series,
        after: pd.Series,
        person_groups: pd.DataFrame,
        goal: Goal | None,
        options: AnalysisOptions,
    ) -> None:
        scored_twice = before.dropna().index.intersection(after.dropna().index)
        self.before = before[scored_twice]
        self.after = after[scored_twice]
        self.change = self.after - self.before
        self.was = Standing.of(self.before, person_groups, goal)
        self.now = Standing.of(self.after, person_groups, goal)
        self._person_groups = person_groups
        self._goal = goal
        self._options = options

    @property
    def gain(self) -> float:
        """The points by which the gap, or with no goal the spread, has narrowed."""
        if self._goal:
            return abs(self.was.gap) - abs(self.now.gap)
        return self.was.spread - self.now.spread

    @property
    def harmed(self) -> list[str]:
        """The groups that are left worse off."""
        return [change.group for change in self._group_changes if change.harmed]

    @property
    def groups(self) -> list[GroupChange]:
        """Everyone together, and then each group that is large enough to show."""
        return [change for change in self._group_changes if change.people >= SMALLEST_GROUP]

    @cached_property
    def p(self) -> float:
        """How often chance would give such a gain. For a gap, the worse group must rise, and more than the better."""
        goal = self._goal
        shuffles = self._options.shuffles
        seed = self._options.seed
        if not goal:
            return narrowing_p(self.before.to_numpy(), self.after.to_numpy(), shuffles, seed)

        worse = in_group(self.change, self._person_groups, goal.attribute, goal.worse)
        better = in_group(self.change, self._person_groups, goal.attribute, goal.better)
        if min(len(worse), len(better)) < 2:
            return 1.0
        welch = Welch.of(sample_moments(worse), sample_moments(better))
        if math.isnan(welch.p) or welch.gap <= 0:
            return 1.0
        rises_more_p = float(welch.p) / 2  # one-sided
        return max(rise_p(worse, shuffles, seed), rises_more_p)

    def confirmed(self) -> bool:
        """Whether it is a fix. Only an effect on held-out people can say so."""
        return self.gain > 0 and not self.harmed and self.p <= ALPHA

    def _watched_groups(self) -> dict[tuple[str, str], np.ndarray]:
        """Whose harm counts, by attribute and group, with a mask of their members."""
        watched = {("", EVERYONE): np.ones(len(self.change), bool)}
        groups = Groups(self._person_groups.reindex(self.change.index))
        for (attribute, group), is_member in zip(groups.names, groups.members):
            # Its size in the whole study counts: half of a small group must not escape the check for harm.
            size_in_study = self._person_groups[attribute].value_counts()[group]
            if size_in_study >= SMALLEST_GROUP:
                watched[attribute, group] = is_member > 0
        return watched

    @cached_property
    def _group_changes(self) -> list[GroupChange]:
        watched = self._watched_groups()
        members = np.vstack(list(watched.values()))  # [groups, people]
        paired = Paired.of(np.where(members, self.change.to_numpy(), np.nan).T)
        means_before = members @ self.before.to_numpy() / paired.n
        half_widths = paired.half_width(0.95)
        # One-sided bounds, corrected for the number of groups.
        upper_bounds = paired.mean + paired.half_width(1 - 2 * ALPHA / len(watched))

        changes = []
        for row, (attribute, group) in enumerate(watched):
            change = paired.mean[row]
            allowed_fall = self._options.margin
            if not attribute:
                allowed_fall = min(allowed_fall, _MEAN_MAY_SLIP)
            surely_fell = upper_bounds[row] < -_ROUNDING_ERROR
            group_change = GroupChange(
                attribute=attribute,
                group=group,
                people=int(paired.n[row]),
                before=means_before[row],
                after=means_before[row] + change,
                change=change,
                low=change - half_widths[row],
                high=change + half_widths[row],
                harmed=bool(surely_fell or change < -allowed_fall),
            )
            changes.append(group_change)
        return changes


def choose(effects: Mapping[str, Effect]) -> str | None:
    """The name of the remedy that does most for the goal and leaves no group worse off."""
    helpful = [name for name, effect in effects.items() if effect.gain > _ROUNDING_ERROR and not effect.harmed]
    return max(helpful, key=lambda name: effects[name].gain, default=None)
