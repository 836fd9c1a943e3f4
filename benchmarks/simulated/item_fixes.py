"""`fix` on wordings: choosing a remedy on half the items, and testing the rest."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.workflows.fix.choosing import best_two, choose
from promptdial.workflows.fix.items.confirming import ItemConfirmation, confirm
from promptdial.workflows.fix.items.effects import ItemEffect
from promptdial.workflows.fix.items.goals import choose_goal
from promptdial.workflows.fix.items.halves import Entry, deal
from promptdial.workflows.fix.items.points import Column, ItemPoints
from simulated.studies import Events, Setting

_ACCURACY = 0.8
_STEADINESS = 0.75  # so 8% of the answers change between any two askings
_STANDARD = 0
_LOSER = 1
_BYSTANDER = 2
_REMEDIES = 6
_LAST = str(_REMEDIES - 1)

_Losses = Mapping[int, float]  # in points, by wording


def _answers(
    rng: np.random.Generator, chances: np.ndarray, wordings: int, losses: _Losses
) -> np.ndarray:
    """Pass-or-fail points [items, wordings], drawn afresh for each arm.

    A wording's loss falls on the same items in every arm that has it.
    """
    is_right = rng.random((len(chances), wordings)) < chances[:, :1]
    for wording, loss in losses.items():
        is_right[:, wording] &= chances[:, 1 + wording] >= loss / (100 * _ACCURACY)
    return np.where(is_right, 100.0, 0.0)


def fixing(
    rng: np.random.Generator,
    shuffles: int,
    items: int = 110,
    wordings: int = 23,
    loss: float = 20.0,
    with_remedy: _Losses | None = None,
    aim: str = "auto",
) -> Events:
    """Five remedies do nothing, and the last leaves the losses `with_remedy`."""
    size = 1 / _STEADINESS - 1
    of_a_right_answer = rng.beta(_ACCURACY * size, (1 - _ACCURACY) * size, items)
    chances = np.column_stack([of_a_right_answer, rng.random((items, wordings))])
    usual = {_LOSER: loss}

    def ask(remedies: Sequence[str]) -> np.ndarray:
        if _LAST in remedies and with_remedy is not None:
            return _answers(rng, chances, wordings, with_remedy)
        return _answers(rng, chances, wordings, usual)

    confirmation = _search(ask, aim, AnalysisOptions(shuffles=shuffles))
    if confirmation is None or not confirmation.confirmed:
        return {"confirmed": False, "with no warning": False}
    unsettled = set(confirmation.losses.not_ruled_out)
    harmed = {str(wording) for wording in with_remedy or {} if wording != _LOSER}
    warned = bool(harmed) and harmed <= unsettled
    return {"confirmed": True, "with no warning": bool(harmed) and not warned}


def _search(
    ask: Callable[[Sequence[str]], np.ndarray],
    aim: str,
    options: AnalysisOptions,
) -> ItemConfirmation | None:
    before = ask([])
    items, wordings = before.shape
    columns = [
        Column("dataset", str(wording), _STANDARD if wording else None)
        for wording in range(wordings)
    ]
    entries = [Entry(str(item), ("task", "dataset"), "") for item in range(items)]
    dealt = deal(entries, options.seed, {})
    held_out = np.array([dealt[entry.unit] for entry in entries])

    goal = choose_goal(ItemPoints.plain(columns, before[~held_out]), aim)
    if goal is None:
        return None

    def effect(name: str, unremedied: np.ndarray, half: np.ndarray) -> ItemEffect:
        baseline = ItemPoints.plain(columns, unremedied[half])
        after = ItemPoints.plain(columns, ask(name.split("+"))[half])
        return ItemEffect(baseline, after, goal, options.margin)

    names = map(str, range(_REMEDIES))
    effects = {name: effect(name, before, ~held_out) for name in names}
    pair = None
    if two := best_two(effects, can_combine=lambda *_: True):
        pair = "+".join(two)
        effects[pair] = effect(pair, ask([]), ~held_out)
    chosen = choose(effects, pair)
    if chosen is None:
        return None
    return confirm(effects[chosen], effect(chosen, before, held_out), options)


def _setting(**design: Any) -> Setting:
    return partial(fixing, **design)


_LEVELLING_DOWN = {_LOSER: 20.0, _STANDARD: 20.0}
_MEETING_HALFWAY = {_LOSER: 10.0, _STANDARD: 10.0}
_COSTING_ANOTHER = {_BYSTANDER: 10.0}

SETTINGS: dict[str, Setting] = {
    "item_fix_useless": _setting(),
    "item_fix_useless_spread": _setting(aim="spread", wordings=3),
    "item_fix_levels_down": _setting(with_remedy=_LEVELLING_DOWN),
    "item_fix_levels_halfway": _setting(with_remedy=_MEETING_HALFWAY),
    "item_fix_costs_another": _setting(with_remedy=_COSTING_ANOTHER),
    "item_fix_costs_another_200": _setting(with_remedy=_COSTING_ANOTHER, items=200),
    "item_fix_costs_another_3": _setting(with_remedy=_COSTING_ANOTHER, wordings=3),
    "item_fix_works": _setting(with_remedy={}),
    "item_fix_works_200": _setting(with_remedy={}, items=200),
    "item_fix_works_3": _setting(with_remedy={}, wordings=3),
}
