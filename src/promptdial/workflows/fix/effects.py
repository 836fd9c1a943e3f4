"""What a remedy does to people's scores, and which remedy does most."""

import math
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.quality import MOST_UNJUDGED
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import FULL_POINTS
from promptdial.stats.moments import ROUNDING, known_mean
from promptdial.workflows.fix.arms import PairedArms
from promptdial.workflows.fix.goals import Goal, scores_in_group
from promptdial.workflows.fix.harm import (
    GroupChange,
    group_changes,
    watched_groups,
)
from promptdial.workflows.fix.turns import TurnCost

# Missing marks may account for this share of a gain, at the very most.
_MOST_FROM_MISSING_MARKS = 0.5
# So may replies in another language that could not be read.
_MOST_FROM_READING = 0.5
MOST_UNTRIED = 0.05  # of a group's people


class Flaw(Enum):
    """Why a remedy's scores cannot be taken at face value."""

    USELESS = auto()  # everyone is served alike, by not being served
    JUDGE_FAILED = auto()  # the answers that have no mark may be the bad ones
    UNTRIED = auto()  # it may harm the people whom it did not reach
    MISREAD = auto()  # the change may be only in which replies are read, or let through
    MORE_TURNS = auto()  # on items: better answers are bought with questions back


class Standing(NamedTuple):
    """How well people are served, in points. The fields are those of fix.json."""

    mean: float
    spread: float  # the standard deviation between people
    worst_tenth: float  # the mean of the tenth of the people who fare worst
    # The goal's gap, and the scores on its two sides. They are NaN if there is none.
    gap: float
    worse_mean: float
    better_mean: float

    @classmethod
    def of(
        cls,
        scores: pd.Series,
        person_groups: pd.DataFrame,
        goal: Goal | None,
    ) -> "Standing":
        worse_mean = math.nan
        better_mean = math.nan
        if goal:
            worse, better = _both_sides(scores, person_groups, goal)
            if len(worse) and len(better):
                worse_mean = float(worse.mean())
                better_mean = float(better.mean())

        a_tenth = math.ceil(len(scores) / 10)
        return cls(
            mean=scores.mean(),
            spread=scores.std(),
            worst_tenth=float(known_mean(np.sort(scores.to_numpy())[:a_tenth])),
            gap=better_mean - worse_mean,
            worse_mean=worse_mean,
            better_mean=better_mean,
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
        arms: PairedArms,
        goal: Goal | None,
        margin: float,
        untried: frozenset[str] = frozenset(),
    ) -> None:
        self.arms = arms
        self.goal = goal
        self.was = Standing.of(arms.before, arms.person_groups, goal)
        self.now = Standing.of(arms.after, arms.person_groups, goal)
        self._margin = margin
        self._untried = untried

    @property
    def people(self) -> int:
        return len(self.arms.change)

    @property
    def gain(self) -> float:
        """The points by which the gap, or with no goal the spread, has narrowed."""
        if self.goal:
            return abs(self.was.gap) - abs(self.now.gap)
        return self.was.spread - self.now.spread

    @property
    def worth(self) -> float:
        """What it is ranked by."""
        return self.gain

    @property
    def to_narrow(self) -> float:
        """The gap, or with no goal the spread, in the baseline."""
        return abs(self.was.gap) if self.goal else self.was.spread

    @property
    def harmed(self) -> list[str]:
        """The groups that are left worse off."""
        return [change.group for change in self.harms]

    @property
    def harms(self) -> list[GroupChange]:
        return [change for change in self._changes if change.harmed]

    @property
    def groups(self) -> list[GroupChange]:
        """Everyone together, and then each group that is large enough to show."""
        return [change for change in self._changes if change.people >= SMALLEST_GROUP]

    @cached_property
    def turns(self) -> TurnCost | None:
        return TurnCost.of(self.arms, self._margin)

    @cached_property
    def flaw(self) -> Flaw | None:
        if self._judge_failed():
            return Flaw.JUDGE_FAILED
        if self._missed_a_group():
            return Flaw.UNTRIED
        if self._rests_on_reading():
            return Flaw.MISREAD
        if self.arms.is_useless:
            return Flaw.USELESS
        return None

    @property
    def helps(self) -> bool:
        """Whether it gains without harm. That may still be chance."""
        return self.gain > ROUNDING and not self.harmed and self.flaw is None

    def _rests_on_reading(self) -> bool:
        if self.arms.read_kindly is self.arms:
            return False
        shifts = self.arms.change - self.arms.read_kindly.change
        if self.goal:
            sides = _both_sides(shifts, self.arms.person_groups, self.goal)
            at_stake = sum(abs(side.mean()) for side in sides if len(side))
        else:
            at_stake = shifts.std()
        return bool(ROUNDING < _MOST_FROM_READING * self.gain < at_stake)

    def _missed_a_group(self) -> bool:
        if not self._untried:
            return False
        people = self.arms.change.index
        is_untried = people.isin(self._untried)
        groups = watched_groups(people, self.arms.person_groups)
        return any(
            is_untried[group.is_member].mean() > MOST_UNTRIED for group in groups
        )

    def _judge_failed(self) -> bool:
        if not self.arms.has_unmarked:
            return False
        unmarked = self.arms.unmarked
        for group in watched_groups(unmarked.index, self.arms.person_groups):
            before, after = unmarked[group.is_member].mean()
            if max(before, after) > MOST_UNJUDGED:
                return True
            points_at_stake = FULL_POINTS * abs(after - before)
            if 0 < _MOST_FROM_MISSING_MARKS * self.gain < points_at_stake:
                return True
        return False

    @cached_property
    def _changes(self) -> list[GroupChange]:
        return group_changes(self.arms, self._margin)
