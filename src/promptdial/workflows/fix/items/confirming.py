"""The one test of the chosen remedy: could its gain on held-out items be chance?"""

from typing import NamedTuple

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.stats.changes import Change
from promptdial.stats.paired import rise_p
from promptdial.stats.welch import ALPHA
from promptdial.workflows.fix.effects import Flaw
from promptdial.workflows.fix.items.effects import ItemEffect
from promptdial.workflows.fix.items.goals import ItemGoal
from promptdial.workflows.fix.items.harm import (
    Harm,
    is_ruled_out,
    movements,
    names_with,
)
from promptdial.workflows.fix.items.points import PairedPoints


class PossibleLosses(NamedTuple):
    """The wordings that may have lost the margin."""

    likely: list[str]  # luck seldom gives their fall
    not_ruled_out: list[str]


class ItemConfirmation(NamedTuple):
    """What the held-out items say of the chosen remedy."""

    confirmed: bool
    p_of_rise: float  # of the losing wordings
    p_of_narrowing: float
    losses: PossibleLosses  # going by both halves, as are those below
    # The wordings that fell by the margin, though luck often gives as much.
    fell: list[str]
    more_turns_for: list[str]

    @property
    def p(self) -> float:
        """Both must hold, so the larger needs no correction."""
        return max(self.p_of_rise, self.p_of_narrowing)


def confirm(
    first: ItemEffect, held_out: ItemEffect, options: AnalysisOptions
) -> ItemConfirmation:
    """Tests the chosen remedy. The `first` half is heard only on what can go wrong."""
    readings = [held_out.arms, *held_out.doubts.values()]
    p_values = [_p_values(arms, held_out.goal, options) for arms in readings]
    p_of_rise, p_of_narrowing = np.max(p_values, axis=0).tolist()

    halves = (first, held_out)
    margin = options.margin
    losses, fell = _losses(halves, margin)
    more_turns_for = []
    if held_out.turns:
        turns = PairedPoints.joined([half.in_turns for half in halves])
        more_turns_for = names_with(Harm.LIKELY, movements(turns, first.watch, margin))

    is_harmless = not losses.likely and not more_turns_for
    is_real = max(p_of_rise, p_of_narrowing) <= ALPHA
    return ItemConfirmation(
        confirmed=held_out.helps and is_real and is_harmless,
        p_of_rise=p_of_rise,
        p_of_narrowing=p_of_narrowing,
        losses=losses,
        fell=fell,
        more_turns_for=more_turns_for,
    )


def _p_values(
    arms: PairedPoints, goal: ItemGoal, options: AnalysisOptions
) -> tuple[float, float]:
    """The worse wordings must both rise, and rise more than the better ones."""
    of_worse, of_better = goal.sides(arms.after - arms.before)
    lead = of_worse - of_better
    # A remedy may lift most items a little and ruin a few, so the worst counts twice.
    rise = Change.with_worst_again(of_worse, seen=of_worse)
    return _p(rise, of_worse, options), _p(Change.of(lead), lead, options)


def _p(change: Change, by_unit: np.ndarray, options: AnalysisOptions) -> float:
    """Sign flips keep a t test on a few pass-or-fail items from being too hopeful."""
    if change.rise_p > ALPHA:
        return change.rise_p
    return max(change.rise_p, rise_p(by_unit, options.shuffles, options.seed))


def _losses(
    halves: tuple[ItemEffect, ItemEffect], margin: float
) -> tuple[PossibleLosses, list[str]]:
    """Half of the items are too few to show a loss, so this takes them all.

    It also gives the wordings that fell by the margin.
    """
    watch = halves[0].watch
    plain = PairedPoints.joined([half.arms for half in halves])
    at_face_value = movements(plain, watch, margin)
    moved = list(at_face_value)
    # A loss may hide among answers that have no mark, or that could not be read.
    for flaw in (Flaw.JUDGE_FAILED, Flaw.MISREAD):
        if any(flaw in half.doubts for half in halves):
            readings = [half.doubts.get(flaw, half.arms) for half in halves]
            moved += movements(PairedPoints.joined(readings), watch, margin)

    best_points = float(np.nan_to_num(plain.before).max())
    ruled_out = {each.watched.name for each in at_face_value}
    for movement in moved:
        if not is_ruled_out(movement, margin, best_points):
            ruled_out.discard(movement.watched.name)

    wordings = [watched.name for watched in watch if watched.kind == "wording"]
    fell = {each.watched.name for each in at_face_value if -each.change.size >= margin}
    losses = PossibleLosses(
        likely=names_with(Harm.LIKELY, at_face_value),
        not_ruled_out=[name for name in wordings if name not in ruled_out],
    )
    return losses, [name for name in wordings if name in fell]
