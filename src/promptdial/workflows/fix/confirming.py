"""The one test of the chosen remedy: could its gain on held-out people be chance?"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.stats.changes import Change, unit_means
from promptdial.stats.paired import falls_in_spread, rise_p
from promptdial.stats.welch import ALPHA
from promptdial.workflows.fix.arms import PairedArms
from promptdial.workflows.fix.effects import Effect
from promptdial.workflows.fix.goals import Goal
from promptdial.workflows.fix.harm import GroupLosses, possible_losses


class Confirmation(NamedTuple):
    """What the held-out people say of the chosen remedy."""

    confirmed: bool
    p: float  # how often other people and items would give such a gain by chance
    p_on_these_items: float
    losses: GroupLosses


class _Gain(NamedTuple):
    """Something that must rise if the remedy works."""

    change: Change
    weights: np.ndarray  # it is the sum of people's changes with these weights


class _Gains(NamedTuple):
    """All that must rise, and each unit's part in the first of them."""

    gains: list[_Gain]
    by_unit: np.ndarray


class _Choice(NamedTuple):
    """What the first half says about how the remedy was chosen."""

    first: PairedArms  # the chosen remedy's
    rivals: list[PairedArms]
    contenders: int  # how many chances there were to find one that suits the items


def confirm(
    tried: Mapping[str, Effect],
    chosen: str,
    held_out: Effect,
    options: AnalysisOptions,
    pair: str | None = None,
) -> Confirmation:
    """Tests the remedy that was chosen among those `tried` on the first half.

    That half is heard only on what can go wrong. `pair` names the best two together.
    """
    first = tried[chosen].arms
    arms = held_out.arms
    # Among remedies that ruin a few people, the choice favours one that happened to
    # miss them. So what the others did is a warning, unless they were plainly harmful.
    rivals = [effect.arms for effect in tried.values() if not effect.harmed]
    choice = _Choice(first, rivals, _contenders(tried, chosen == pair))
    # The gain must also hold if every reply that could not be read was right.
    p_values = []
    for reading in {arms, arms.read_kindly}:
        p_values.append(_p_values(choice, reading, held_out.goal, options))
    p, p_on_these_items = np.max(p_values, axis=0).tolist()

    losses = possible_losses([first, arms], options.margin)
    return Confirmation(
        confirmed=held_out.helps and p <= ALPHA and not losses.likely,
        p=p,
        p_on_these_items=p_on_these_items,
        losses=losses,
    )


def _contenders(tried: Mapping[str, Effect], is_pair: bool) -> int:
    """How many remedies the chosen one is the best of.

    Useless remedies seem to help about half of the time, so each one that helped stands
    for two. The best two together are the best of all the pairs too.
    """
    helped = sum(effect.helps for effect in tried.values())
    remedies = min(2 * helped, len(tried))
    return max(remedies, math.comb(remedies, 2)) if is_pair else remedies


def _p_values(
    choice: _Choice,
    arms: PairedArms,
    goal: Goal | None,
    options: AnalysisOptions,
) -> tuple[float, float]:
    """The p of the gain for other people and items, and then for other people alone."""
    if goal:
        gains, by_unit = _gains_on_gap(choice, arms, goal)
    else:
        gains, by_unit = _gains_on_spread(arms)

    p_on_these_items = max(gain.change.rise_p for gain in gains)
    # Sign flips protect against one person's odd score, and need five units. A
    # cluster's mean is tame, and clusters are few.
    if arms.clusters is None:
        flips_p = rise_p(by_unit, options.shuffles, options.seed)
        p_on_these_items = max(p_on_these_items, flips_p)

    # Both halves get the same items, so the choice favours a remedy that suits them.
    p = p_on_these_items
    for gain in gains:
        item_error = arms.item_error(gain.weights).as_best_of(choice.contenders)
        p = max(p, gain.change.plus(item_error).rise_p)
    return p, p_on_these_items


def _gains_on_gap(choice: _Choice, arms: PairedArms, goal: Goal) -> _Gains:
    """The worse group must both rise, and rise more than the better one."""
    in_worse = arms.members(goal.attribute, goal.worse)
    in_better = arms.members(goal.attribute, goal.better)
    worse = arms.unit_changes(in_worse)
    better = arms.unit_changes(in_better)

    # A remedy may lift most people a little and ruin a few, who are all in one half.
    def rise_after_worst_of(first_half: Sequence[PairedArms]) -> Change:
        seen = [worse]
        for each in first_half:
            seen.append(each.unit_changes(each.members(goal.attribute, goal.worse)))
        return Change.with_worst_again(worse, seen=np.concatenate(seen))

    rise = rise_after_worst_of([choice.first, *choice.rivals])
    lead = rise_after_worst_of([choice.first]).minus(Change.of(better))

    rise_weights = _weights_of_mean(in_worse)
    lead_weights = rise_weights - _weights_of_mean(in_better)
    return _Gains([_Gain(rise, rise_weights), _Gain(lead, lead_weights)], worse)


def _weights_of_mean(members: np.ndarray) -> np.ndarray:
    people = max(int(members.sum()), 1)
    return np.where(members, 1 / people, 0.0)


def _gains_on_spread(arms: PairedArms) -> _Gains:
    falls = falls_in_spread(arms.before.to_numpy(), arms.after.to_numpy())
    by_unit = unit_means(falls, arms.units)

    # A difference of two squares is the change times the sum.
    sums = arms.before + arms.after
    weights = (sums.mean() - sums) / len(sums)
    return _Gains([_Gain(Change.of(by_unit), weights.to_numpy())], by_unit)
