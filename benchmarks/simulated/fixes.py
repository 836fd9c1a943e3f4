"""`fix`: choosing a remedy on half of the people, and confirming it on the rest."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.workflows.fix.arms import PairedArms, composite_by_person
from promptdial.workflows.fix.choosing import choose
from promptdial.workflows.fix.confirming import Confirmation, confirm
from promptdial.workflows.fix.effects import Effect
from promptdial.workflows.fix.goals import choose_goal, halves
from simulated.studies import MEAN_SCORE, Events, Setting, numbered, skewed

_PEOPLE = 90
_ITEMS = 20
_GAP = 10.0
_MARGIN = 5.0
_SITE_SIZE = 5
_IDS = numbered(_PEOPLE, "p{:02}")
_IN_WORSE = np.arange(_PEOPLE) < _PEOPLE // 2
_IN_FEW = np.arange(_PEOPLE) >= _PEOPLE - 10  # ten people of the better group


class Arms(NamedTuple):
    """Points [people, items] without a remedy, and with each of several."""

    before: np.ndarray
    remedied: list[np.ndarray]
    few_are: str | None = "b"  # the label of `_IN_FEW`
    by_site: bool = False
    constant: bool = False  # whether the remedies give everyone the same answer


def _for_worse(values: np.ndarray | float) -> np.ndarray:
    """Values for each person or item, kept for the worse group only."""
    return np.asarray(_IN_WORSE[:, np.newaxis] * values)


def plain(
    rng: np.random.Generator,
    gap: float = _GAP,
    mended: float = 0.0,
    noise: float = 4.0,
) -> Arms:
    """Three remedies do nothing, and the last closes the share `mended` of the gap."""
    usual = MEAN_SCORE + 6 * skewed(rng, _PEOPLE, 1)

    def run(share_mended: float) -> np.ndarray:
        item_noise = noise * np.sqrt(_ITEMS) * skewed(rng, _PEOPLE, _ITEMS)
        return usual - _for_worse((1 - share_mended) * gap) + item_noise

    return Arms(run(0), [run(0), run(0), run(0), run(mended)])


def suiting_some_items(rng: np.random.Generator, mended: float = 0.0) -> Arms:
    """Each remedy helps the worse group on some items, and hurts it on others."""
    arms = plain(rng, mended=mended)
    remedied = []
    for points in arms.remedied:
        remedied.append(points + _for_worse(rng.normal(0, 15, _ITEMS)))
    return arms._replace(remedied=remedied)


def evening_some_items(rng: np.random.Generator) -> Arms:
    """Each remedy draws people together on some items, and apart on others."""
    arms = plain(rng, gap=0, noise=1)
    distances = arms.before.mean(axis=1, keepdims=True) - MEAN_SCORE
    remedied = []
    for points in arms.remedied:
        remedied.append(points + distances * rng.normal(0, 1, _ITEMS))
    return arms._replace(remedied=remedied)


def suiting_some_sites(rng: np.random.Generator, mended: float = 0.0) -> Arms:
    """Each remedy has an effect of its own at each site."""
    arms = plain(rng, mended=mended, noise=2)
    remedied = []
    for points in arms.remedied:
        by_site = rng.normal(0, 4, (_PEOPLE // _SITE_SIZE, 1))
        remedied.append(points + by_site.repeat(_SITE_SIZE, axis=0))
    return arms._replace(remedied=remedied, by_site=True)


def ruining_a_few(rng: np.random.Generator) -> Arms:
    """Each remedy gives most of the worse group 3 points, and costs the rest 37."""
    arms = plain(rng, noise=1)
    remedied = []
    for points in arms.remedied:
        ruined = rng.random((_PEOPLE, 1)) < 0.075
        remedied.append(points + _for_worse(np.where(ruined, -37, 3)))
    return arms._replace(remedied=remedied)


def worst_unmarked(rng: np.random.Generator) -> Arms:
    """With a remedy, the judge gives the worse group's worst answers no mark."""
    arms = plain(rng)
    for points in arms.remedied:
        among_worst = points < np.quantile(points[_IN_WORSE], 0.04)
        points[_for_worse(among_worst)] = np.nan
    return arms


def outage(rng: np.random.Generator) -> Arms:
    """A model that scores 8 on average is replaced by a message that is marked 10."""
    before = rng.uniform(0, 16, (_PEOPLE, 1)).repeat(_ITEMS, axis=1)
    return Arms(before, [np.full_like(before, 10)], constant=True)


def costing_a_few(rng: np.random.Generator, few_are: str | None) -> Arms:
    """The remedy that works takes the margin from ten people."""
    arms = plain(rng, mended=0.8)
    arms.remedied[-1][_IN_FEW] -= _MARGIN
    return arms._replace(few_are=few_are)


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

    def cube(points: np.ndarray, half: list[str], constant: bool = False) -> ScoreCube:
        points = points[np.isin(_IDS, half)]
        rows = _score_rows(half, points, constant)
        items = {("m", "task", "dataset"): ItemScores(half, points)}
        return ScoreCube(rows, person_groups, items, clusters)

    first, held_out = halves(list(_IDS), person_groups, clusters, options)
    first_before = cube(arms.before, first)
    goal = choose_goal(composite_by_person(first_before), person_groups, None)

    def effect(before: ScoreCube, remedy: str) -> Effect:
        after = cube(arms.remedied[int(remedy)], before.people, arms.constant)
        return Effect(PairedArms(before, after), goal, _MARGIN)

    names = [str(number) for number in range(len(arms.remedied))]
    effects = {name: effect(first_before, name) for name in names}
    chosen = choose(effects)
    if chosen is None:
        return None
    held_out_effect = effect(cube(arms.before, held_out), chosen)
    return confirm(effects, chosen, held_out_effect, options)


def _score_rows(people: list[str], points: np.ndarray, constant: bool) -> pd.DataFrame:
    columns = {
        "person": people,
        "model": "m",
        "task": "task",
        "dataset": "dataset",
        "metric": "judge",
        "score": np.nanmean(points, axis=1),
        "n": _ITEMS,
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
