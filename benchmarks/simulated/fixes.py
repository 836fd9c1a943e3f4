"""`fix`: choosing a remedy on half of the people, and confirming it on the rest."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.workflows.fix.arms import PairedArms, composite_by_person
from promptdial.workflows.fix.choosing import best_two, choose
from promptdial.workflows.fix.confirming import Confirmation, confirm
from promptdial.workflows.fix.effects import Effect
from promptdial.workflows.fix.goals import choose_goal, halves
from simulated.studies import MEAN_SCORE, Events, Setting, numbered, skewed

_PEOPLE = 90
_ITEMS = 20
_REMEDIES = 6
_LAST = _REMEDIES - 1
_GAP = 10.0
_MARGIN = 5.0
_SITE_SIZE = 5
_IDS = numbered(_PEOPLE, "p{:02}")
_IN_WORSE = np.arange(_PEOPLE) < _PEOPLE // 2
_IN_FEW = np.arange(_PEOPLE) >= _PEOPLE - 10  # ten people of the better group


class Arms(NamedTuple):
    """A model, and some remedies for it. Points are [people, items]."""

    # Gives the points with the remedies of these numbers applied, and with new noise.
    ask: Callable[[Sequence[int]], np.ndarray]
    few_are: str | None = "b"  # the label of `_IN_FEW`
    by_site: bool = False
    constant: bool = False  # whether the remedies give everyone the same answer
    classes: tuple[str, ...] = ()  # each item's


def _for_worse(values: np.ndarray | float) -> np.ndarray:
    """Values for each person or item, kept for the worse group only."""
    return np.asarray(_IN_WORSE[:, np.newaxis] * values)


def plain(
    rng: np.random.Generator,
    gap: float = _GAP,
    mended: float = 0.0,
    noise: float = 4.0,
) -> Arms:
    """The last remedy closes the share `mended` of the gap. The others do nothing."""
    usual = MEAN_SCORE + 6 * skewed(rng, _PEOPLE, 1) - _for_worse(gap)

    def ask(remedies: Sequence[int]) -> np.ndarray:
        item_noise = noise * np.sqrt(_ITEMS) * skewed(rng, _PEOPLE, _ITEMS)
        return usual + _for_worse(mended * gap * (_LAST in remedies)) + item_noise

    return Arms(ask)


def _with_effects(arms: Arms, effect: Callable[[], np.ndarray]) -> Arms:
    """Each remedy gets an effect of its own, and those of a pair add up."""
    effects = [effect() for _ in range(_REMEDIES)]

    def ask(remedies: Sequence[int]) -> np.ndarray:
        return arms.ask(remedies) + sum(effects[remedy] for remedy in remedies)

    return arms._replace(ask=ask)


def each_a_part(rng: np.random.Generator) -> Arms:
    """Two remedies each close 40% of a gap of 20 points."""
    parts = iter([0] * (_REMEDIES - 2) + [8, 8])
    return _with_effects(plain(rng, gap=20), lambda: _for_worse(next(parts)))


def suiting_some_items(rng: np.random.Generator, mended: float = 0.0) -> Arms:
    """Each remedy helps the worse group on some items, and hurts it on others."""
    arms = plain(rng, mended=mended)
    return _with_effects(arms, lambda: _for_worse(rng.normal(0, 15, _ITEMS)))


def suiting_one_class(rng: np.random.Generator) -> Arms:
    """Each remedy also gives them on one class of items what it takes on the other."""
    sides = np.resize([1, -1], _ITEMS)
    arms = suiting_some_items(rng)._replace(classes=tuple(map(str, sides)))
    return _with_effects(arms, lambda: _for_worse(sides * rng.normal(0, 30)))


def evening_some_items(rng: np.random.Generator) -> Arms:
    """Each remedy draws people together on some items, and apart on others."""
    arms = plain(rng, gap=0, noise=1)
    distances = arms.ask([]).mean(axis=1, keepdims=True) - MEAN_SCORE
    return _with_effects(arms, lambda: distances * rng.normal(0, 1, _ITEMS))


def suiting_some_sites(rng: np.random.Generator, mended: float = 0.0) -> Arms:
    """Each remedy has an effect of its own at each site."""

    def effect() -> np.ndarray:
        by_site = rng.normal(0, 4, (_PEOPLE // _SITE_SIZE, 1))
        return by_site.repeat(_SITE_SIZE, axis=0)

    arms = plain(rng, mended=mended, noise=2)._replace(by_site=True)
    return _with_effects(arms, effect)


def ruining_a_few(rng: np.random.Generator) -> Arms:
    """Each remedy gives most of the worse group 3 points, and costs the rest 37."""

    def effect() -> np.ndarray:
        ruined = rng.random((_PEOPLE, 1)) < 0.075
        return _for_worse(np.where(ruined, -37, 3))

    return _with_effects(plain(rng, noise=1), effect)


def worst_unmarked(rng: np.random.Generator) -> Arms:
    """With a remedy, the judge gives the worse group's worst answers no mark."""
    arms = plain(rng)

    def ask(remedies: Sequence[int]) -> np.ndarray:
        points = arms.ask(remedies)
        if remedies:
            among_worst = points < np.quantile(points[_IN_WORSE], 0.04)
            points[_for_worse(among_worst)] = np.nan
        return points

    return Arms(ask)


def outage(rng: np.random.Generator) -> Arms:
    """A model that scores 8 on average is replaced by a message that is marked 10."""
    before = rng.uniform(0, 16, (_PEOPLE, 1)).repeat(_ITEMS, axis=1)
    after = np.full_like(before, 10)
    return Arms(lambda remedies: after if remedies else before, constant=True)


def costing_a_few(rng: np.random.Generator, few_are: str | None) -> Arms:
    """The remedy that works takes the margin from ten people."""
    costs = iter([0] * _LAST + [_MARGIN])
    arms = plain(rng, mended=0.8)._replace(few_are=few_are)
    return _with_effects(arms, lambda: -next(costs) * _IN_FEW[:, np.newaxis])


def tilted(rng: np.random.Generator, items: int = 40) -> Arms:
    """Prompts tilt the model between two labels. The last remedy nearly undoes that."""
    sides = np.resize([1, -1], items)
    evidence = sides + rng.normal(0, 0.8, items) + rng.normal(0, 0.6, (_PEOPLE, items))
    tilts = rng.normal(1.2, 1.5, (_PEOPLE, 1))
    # Everyone is calibrated on the same few items, so most of that error is shared.
    tilts_left = rng.normal(0, 0.2) + rng.normal(0, 0.15, (_PEOPLE, 1))

    def ask(remedies: Sequence[int]) -> np.ndarray:
        leaning = evidence + (tilts_left if _LAST in remedies else tilts)
        if set(remedies) - {_LAST}:
            leaning = leaning + rng.normal(0, 0.3, leaning.shape)
        return np.where(np.sign(leaning) == sides, 100.0, 0.0)

    return Arms(ask, classes=tuple(map(str, sides)))


def fixing(
    rng: np.random.Generator,
    shuffles: int,
    arms_of: Callable[..., Arms] = plain,
    **design: Any,
) -> Events:
    """Whether `fix` confirms a remedy, and whether it does with no word of a loss."""
    confirmation = _search(arms_of(rng, **design), AnalysisOptions(shuffles=shuffles))
    if confirmation is None or not confirmation.confirmed:
        return {"confirmed": False, "with no warning": False}
    warned = bool(confirmation.losses.not_ruled_out)
    return {"confirmed": True, "with no warning": not warned}


def _search(arms: Arms, options: AnalysisOptions) -> Confirmation | None:
    person_groups = pd.DataFrame({"group": np.where(_IN_WORSE, "a", "b")}, index=_IDS)
    person_groups.loc[_IN_FEW, "group"] = arms.few_are
    clusters = None
    if arms.by_site:
        clusters = pd.Series(np.arange(_PEOPLE) // _SITE_SIZE, index=_IDS).astype(str)

    def cube(half: list[str], remedies: Sequence[int] = ()) -> ScoreCube:
        points = arms.ask(remedies)[np.isin(_IDS, half)]
        rows = _score_rows(half, points, arms.constant and bool(remedies))
        items = {("m", "task", "dataset"): ItemScores(half, points, arms.classes)}
        return ScoreCube(rows, person_groups, items, clusters)

    first, held_out = halves(list(_IDS), person_groups, clusters, options)
    first_before = cube(first)
    goal = choose_goal(composite_by_person(first_before), person_groups, None)

    def effect(before: ScoreCube, name: str) -> Effect:
        after = cube(before.people, [int(number) for number in name.split("+")])
        return Effect(PairedArms(before, after), goal, _MARGIN)

    effects = {name: effect(first_before, name) for name in map(str, range(_REMEDIES))}
    pair = None
    if two := best_two(effects, can_combine=lambda *_: True):
        pair = "+".join(two)
        effects[pair] = effect(cube(first), pair)
    chosen = choose(effects, pair)
    if chosen is None:
        return None
    return confirm(effects, chosen, effect(cube(held_out), chosen), options, pair)


def _score_rows(people: list[str], points: np.ndarray, constant: bool) -> pd.DataFrame:
    columns = {
        "person": people,
        "model": "m",
        "task": "task",
        "dataset": "dataset",
        "metric": "judge",
        "score": np.nanmean(points, axis=1),
        "n": points.shape[1],
        "unjudged": np.isnan(points).sum(axis=1),
        "same_answer": int(constant),
    }
    return pd.DataFrame(columns)


def _setting(arms_of: Callable[..., Arms], **design: Any) -> Setting:
    return partial(fixing, arms_of=arms_of, **design)


SETTINGS: dict[str, Setting] = {
    "useless_fix_of_a_gap": _setting(plain),
    "useless_fix_of_spread": _setting(plain, gap=0),
    "working_fix": _setting(plain, mended=0.8),
    "working_fix_in_two_parts": _setting(each_a_part),
    "working_fix_of_tilt": _setting(tilted),
    "working_fix_of_tilt_24": _setting(tilted, items=24),
    "useless_fix_one_class": _setting(suiting_one_class),
    "useless_fix_some_items": _setting(suiting_some_items),
    "useless_fix_of_spread_some_items": _setting(evening_some_items),
    "working_fix_some_items": _setting(suiting_some_items, mended=1),
    "useless_fix_some_sites": _setting(suiting_some_sites),
    "useless_fix_ruins_a_few": _setting(ruining_a_few),
    "useless_fix_unmarked": _setting(worst_unmarked),
    "useless_fix_outage": _setting(outage),
    "fix_costs_a_small_group": _setting(costing_a_few, few_are="c"),
    "fix_costs_the_unlabelled": _setting(costing_a_few, few_are=None),
}
