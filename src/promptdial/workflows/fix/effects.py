"""What a remedy does to people's scores, and whether that could be chance."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.moments import sample_moments
from promptdial.stats.paired import narrowing_p, rise_p
from promptdial.stats.welch import ALPHA, Welch
from promptdial.workflows.fix.goals import Goal, scores_in_group
from promptdial.workflows.fix.harm import ROUNDING_ERROR, GroupChange, group_changes


class Standing(NamedTuple):
    """How well people are served, in points. The fields are those of fix.json."""

    mean: float
    spread: float  # the standard deviation between people
    worst_tenth: float  # the mean of the tenth of the people who fare worst
    gap: float  # the goal's; NaN if there is none

    @classmethod
    def of(
        cls,
        scores: pd.Series,
        person_groups: pd.DataFrame,
        goal: Goal | None,
    ) -> "Standing":
        gap = math.nan
        if goal:
            worse, better = _both_sides(scores, person_groups, goal)
            if len(worse) and len(better):
                gap = float(better.mean() - worse.mean())

        a_tenth = math.ceil(len(scores) / 10)
        return cls(
            mean=scores.mean(),
            spread=scores.std(),
            worst_tenth=scores.nsmallest(a_tenth).mean(),
            gap=gap,
        )


def _both_sides(
    scores: pd.Series,
    person_groups: pd.DataFrame,
    goal: Goal,
) -> tuple[np.ndarray, np.ndarray]:
    """The scores of the goal's worse group, and those of its better group."""
    worse = scores_in_group(scores, person_groups, goal.attribute, goal.worse)
    better = scores_in_group(scores, person_groups, goal.attribute, goal.better)
    return worse, better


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
        scored_before = before.dropna().index
        scored_after = after.dropna().index
        people = scored_before.intersection(scored_after)
        self.before = before[people]
        self.after = after[people]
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
        return [change.group for change in self._changes if change.harmed]

    @property
    def groups(self) -> list[GroupChange]:
        """Everyone together, and then each group that is large enough to show."""
        return [change for change in self._changes if change.people >= SMALLEST_GROUP]

    @cached_property
    def p(self) -> float:
        """How often chance would give such a gain."""
        if self._goal:
            return self._gap_p(self._goal)
        return narrowing_p(
            self.before.to_numpy(),
            self.after.to_numpy(),
            self._options.shuffles,
            self._options.seed,
        )

    def confirmed(self) -> bool:
        """Whether it is a fix. Only an effect on held-out people can say so."""
        return self.gain > 0 and not self.harmed and self.p <= ALPHA

    def _gap_p(self, goal: Goal) -> float:
        """The worse group must both rise, and rise more than the better one."""
        worse, better = _both_sides(self.change, self._person_groups, goal)
        if len(worse) < 2 or len(better) < 2:
            return 1.0
        welch = Welch.of(sample_moments(worse), sample_moments(better))
        if math.isnan(welch.p) or welch.gap <= 0:
            return 1.0

        rises_p = rise_p(worse, self._options.shuffles, self._options.seed)
        rises_more_p = float(welch.p) / 2  # one-sided
        return max(rises_p, rises_more_p)

    @cached_property
    def _changes(self) -> list[GroupChange]:
        return group_changes(
            self.before,
            self.change,
            self._person_groups,
            self._options.margin,
        )


def choose(effects: Mapping[str, Effect]) -> str | None:
    """Names the remedy that does most for the goal and leaves no group worse off."""
    helpful = []
    for name, effect in effects.items():
        if effect.gain > ROUNDING_ERROR and not effect.harmed:
            helpful.append(name)
    if not helpful:
        return None
    return max(helpful, key=lambda name: effects[name].gain)
