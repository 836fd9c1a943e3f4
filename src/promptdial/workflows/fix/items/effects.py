"""What a remedy does to the wordings' scores, and which remedy does most."""

import math
from functools import cached_property

import numpy as np

from promptdial.analysis.quality import MOST_UNJUDGED
from promptdial.analysis.turns import POINTS_PER_TURN, as_turns
from promptdial.stats.moments import ROUNDING, known_mean
from promptdial.workflows.fix.effects import MOST_UNTRIED, Flaw, Standing
from promptdial.workflows.fix.items.goals import ItemGoal, all_gaps
from promptdial.workflows.fix.items.harm import (
    Harm,
    Movement,
    movements,
    names_with,
    watch_list,
)
from promptdial.workflows.fix.items.points import ItemPoints, PairedPoints
from promptdial.workflows.fix.turns import TurnCost

_LEAST_SHARE_BEYOND_DOUBT = 0.5  # of a gain


class ItemEffect:
    """One remedy's scores beside the baseline's, on the same items and wordings."""

    def __init__(
        self,
        baseline: ItemPoints,
        remedied: ItemPoints,
        goal: ItemGoal,
        margin: float,
    ) -> None:
        self._baseline = baseline
        self._remedied = remedied
        self._margin = margin
        self.goal = goal
        self.columns = baseline.columns
        self.watch = watch_list(self.columns, goal)
        self.arms = PairedPoints.of(baseline.points, remedied.points)
        self.in_turns = PairedPoints.of(
            POINTS_PER_TURN * baseline.turns, POINTS_PER_TURN * remedied.turns
        )

    @property
    def items(self) -> int:
        return len(self.arms.before)

    @cached_property
    def was(self) -> Standing:
        return self._standing(self.arms.before)

    @cached_property
    def now(self) -> Standing:
        return self._standing(self.arms.after)

    @cached_property
    def gain(self) -> float:
        """The points by which the losing wordings rose and the gap narrowed, both."""
        return self._gain_in(self.arms)

    @cached_property
    def doubts(self) -> dict[Flaw, PairedPoints]:
        """Other readings of the arms, by the flaw that a smaller gain there shows."""
        baseline = self._baseline
        remedied = self._remedied
        took_longer = remedied.turns > baseline.turns
        readings = {
            Flaw.JUDGE_FAILED: PairedPoints.of(
                baseline.unmarked_as_failures, remedied.unmarked_as_failures
            ),
            Flaw.MISREAD: PairedPoints.of(baseline.read_kindly, remedied.read_kindly),
            Flaw.USELESS: self.arms.unchanged_where(remedied.useless),
            Flaw.MORE_TURNS: self.arms.unchanged_where(took_longer),
        }
        return {
            flaw: reading
            for flaw, reading in readings.items()
            if not reading.is_same_as(self.arms)
        }

    @cached_property
    def movements(self) -> list[Movement]:
        return movements(self.arms, self.watch, self._margin)

    @property
    def harmed(self) -> list[str]:
        """Those that fell beyond chance. Half of the items can show no more."""
        return names_with(Harm.CLEAR, self.movements)

    @cached_property
    def turns(self) -> TurnCost | None:
        """None if no task has a `follow_up`."""
        if np.isnan(self.in_turns.before).all():
            return None
        moved = movements(self.in_turns, self.watch, self._margin)
        return TurnCost(
            before=as_turns(float(np.nanmean(self.in_turns.before))),
            after=as_turns(float(np.nanmean(self.in_turns.after))),
            more_for=names_with(Harm.CLEAR, moved),
        )

    @cached_property
    def flaw(self) -> Flaw | None:
        arms = (self._baseline, self._remedied)
        if any(self._passes(arm.unmarked, MOST_UNJUDGED) for arm in arms):
            return Flaw.JUDGE_FAILED
        if any(self._passes(arm.untried, MOST_UNTRIED) for arm in arms):
            return Flaw.UNTRIED
        if self.turns and self.turns.more_for:
            return Flaw.MORE_TURNS
        for flaw, reading in self.doubts.items():
            needed = _LEAST_SHARE_BEYOND_DOUBT * self.gain
            if needed > ROUNDING and self._gain_in(reading) < needed:
                return flaw
        if self._remedied.useless[self.goal.worse_columns].all():
            return Flaw.USELESS
        return None

    @property
    def helps(self) -> bool:
        """Whether it gains without clear harm. That may still be chance."""
        return self.gain > ROUNDING and self.flaw is None and not self.harmed

    @property
    def to_narrow(self) -> float:
        return self.was.gap

    @property
    def worth(self) -> float:
        """The gain, less the largest fall that would prevent a confirmation."""
        falls = [-each.change.size for each in self.movements if each.harm]
        return self.gain - max(falls, default=0.0)

    def _gain_in(self, arms: PairedPoints) -> float:
        worse_before, better_before = known_mean(self.goal.sides(arms.before), axis=1)
        worse_after, better_after = known_mean(self.goal.sides(arms.after), axis=1)
        narrowing = (better_before - worse_before) - abs(better_after - worse_after)
        return float(min(worse_after - worse_before, narrowing))

    def _passes(self, shares: np.ndarray, most: float) -> bool:
        """Whether any wording has more than the share `most` of such answers."""
        if not (shares > 0).any():
            return False
        return any(
            known_mean(shares[:, watched.columns].ravel()) > most
            for watched in self.watch
            if watched.kind == "wording"
        )

    def _standing(self, points: np.ndarray) -> Standing:
        """The spread is a wording's mean distance from its standard."""
        scores = np.array(
            [
                known_mean(points[:, watched.columns].ravel())
                for watched in self.watch
                if watched.kind == "wording"
            ]
        )
        lowest = np.sort(scores)[: math.ceil(len(scores) / 10)]
        gaps = [ItemGoal((gap,)).size(points).size for gap in all_gaps(self.columns)]
        worse_mean, better_mean = known_mean(self.goal.sides(points), axis=1)
        return Standing(
            mean=float(known_mean(known_mean(points, axis=1))),
            spread=float(known_mean(np.abs(gaps))),
            worst_tenth=float(known_mean(lowest)),
            gap=self.goal.size(points).size,
            worse_mean=float(worse_mean),
            better_mean=float(better_mean),
        )
