"""Which items, and which class of them, hold a gap."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.stated_gap import StatedGap
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.concentration import (
    FEWEST_ITEMS,
    FEWEST_UNITS,
    Concentration,
    Pattern,
    concentration,
)
from promptdial.stats.moments import ROUNDING, count_known, known_mean
from promptdial.stats.welch import ALPHA, Welch

_MOST_ITEMS_NAMED = 10
# F1 and BLEU are no means of the items' points, and some items may be left out. The
# items speak for a gap only if they add up to this share of it.
_LEAST_SHARE_IN_ITEMS = 0.5
# A class holds a gap if it has this share, and this many times its due.
_MOST = 0.5
_TIMES_ITS_DUE = 1.5


class NoPattern(StrEnum):
    """Why nothing is said of how a gap lies. The values are in results.json."""

    WITHIN_NOISE = "within_noise"
    TOO_FEW_ITEMS = "too_few_items"
    TOO_FEW_CLUSTERS = "too_few_clusters"
    NOT_IN_ITEMS = "not_in_items"  # the items' own points hardly show the gap


class ItemGap(NamedTuple):
    """Two groups' mean points on one item."""

    task: str
    dataset: str
    item: str
    item_class: str  # empty if it has none
    worse_mean: float
    better_mean: float


class ClassGap(NamedTuple):
    """Two groups' mean points on one class of a dataset's items, and on its others."""

    task: str
    dataset: str
    item_class: str
    items: int
    worse_mean: float
    better_mean: float
    worse_elsewhere: float
    better_elsewhere: float
    share: float  # of the gap; over 1 if the other items favour the group behind


@dataclass(frozen=True)
class GapItems:
    """How a gap lies over the items that enough people of both groups had."""

    count: int
    gap: float  # as the mean of those items' own points
    pattern: Concentration | NoPattern
    widest: list[ItemGap]
    by_class: ClassGap | None = None  # if one class holds the gap
    # Whether a few items hold a gap that the verdict cannot extend to other items.
    on_these_items_only: bool = False


class _Grid(NamedTuple):
    """The items of all of a gap's datasets, side by side."""

    items: pd.DataFrame  # a row each, with `task`, `dataset`, `item` and `item_class`
    weights: np.ndarray  # each one's share of the gap
    worse: np.ndarray  # [people, items]
    better: np.ndarray


def gap_items(cube: ScoreCube, stated: StatedGap, seed: int) -> GapItems | None:
    """None if there are no scores on single items that both groups had."""
    grid = _grid(cube, stated)
    if grid is None:
        return None
    count = len(grid.items)
    item_gaps = known_mean(grid.better) - known_mean(grid.worse)
    points_in_items = float(item_gaps @ grid.weights)
    gap = points_in_items / float(grid.weights.sum())
    widest = _widest(grid, item_gaps)

    units = _Grid(
        items=grid.items,
        weights=grid.weights / grid.weights.sum(),
        worse=_by_unit(cube, grid.worse, stated.in_worse),
        better=_by_unit(cube, grid.better, stated.in_better),
    )
    pattern = _pattern(units, stated, points_in_items, seed)
    if stated.beyond_chance:
        is_judged = isinstance(pattern, Concentration)
        by_class = _class_that_holds(grid, units) if is_judged else None
        return GapItems(count, gap, pattern, widest, by_class)

    # A gap that a few items hold depends on the choice of items, which is just what
    # keeps a verdict from finding it.
    few_hold_it = isinstance(pattern, Concentration) and pattern.pattern is Pattern.FEW
    if few_hold_it and _is_clear_on_these_items(cube, stated, units):
        return GapItems(count, gap, pattern, widest, on_these_items_only=True)
    return GapItems(count, gap, NoPattern.WITHIN_NOISE, widest)


def _pattern(
    units: _Grid, stated: StatedGap, points_in_items: float, seed: int
) -> Concentration | NoPattern:
    if len(units.items) < FEWEST_ITEMS:
        return NoPattern.TOO_FEW_ITEMS
    if min(len(units.worse), len(units.better)) < FEWEST_UNITS:
        return NoPattern.TOO_FEW_CLUSTERS
    gap_of_units = (known_mean(units.better) - known_mean(units.worse)) @ units.weights
    least_points = max(_LEAST_SHARE_IN_ITEMS * stated.facing.size, ROUNDING)
    if min(points_in_items, gap_of_units) < least_points:
        return NoPattern.NOT_IN_ITEMS
    return concentration(units.better, units.worse, units.weights, seed)


def _is_clear_on_these_items(cube: ScoreCube, stated: StatedGap, units: _Grid) -> bool:
    """By Bonferroni's rule over all the gaps that could have led in its place."""
    if stated.verdict.needs_marks:  # the judge may have made it
        return False
    samples = []
    for points in (units.better, units.worse):
        weights = np.isfinite(points) @ units.weights
        samples.append(np.nan_to_num(points) @ units.weights / weights)
    rivals = cube.groups.pair_count * len(cube.models)
    if stated.dataset:
        rivals *= len(cube.datasets)
    return bool(Welch.of_samples(*samples).p * rivals <= ALPHA)


def _grid(cube: ScoreCube, stated: StatedGap) -> _Grid | None:
    model = cube.models.index(stated.model)
    parts = []
    for column in np.flatnonzero(stated.weights).tolist():
        part = _grid_of_dataset(cube, stated, model, column)
        if part is not None:
            parts.append(part)
    if not parts:
        return None
    return _Grid(
        items=pd.concat([part.items for part in parts], ignore_index=True),
        weights=np.concatenate([part.weights for part in parts]),
        worse=np.hstack([part.worse for part in parts]),
        better=np.hstack([part.better for part in parts]),
    )


def _grid_of_dataset(
    cube: ScoreCube, stated: StatedGap, model: int, column: int
) -> _Grid | None:
    scores = cube.item_scores(model, column)
    if scores is None:
        return None
    items = scores.points.shape[1]
    points = cube.item_points(model, column)
    worse = points[stated.in_worse]
    better = points[stated.in_better]
    # A mean of fewer people could give someone's score away.
    is_shown = np.minimum(count_known(worse), count_known(better)) >= SMALLEST_GROUP
    if not is_shown.any():
        return None

    described = {
        "task": cube.datasets[column].task,
        "dataset": cube.datasets[column].name,
        "item": scores.names or [str(place + 1) for place in range(items)],
        "item_class": scores.strata or "",
    }
    answers = count_known(worse) + count_known(better)
    weights = stated.weights[column] * answers / answers.sum()
    return _Grid(
        items=pd.DataFrame(described)[is_shown],
        weights=weights[is_shown],
        worse=worse[:, is_shown],
        better=better[:, is_shown],
    )


def _by_unit(cube: ScoreCube, points: np.ndarray, people: np.ndarray) -> np.ndarray:
    """A row for each person who has any points, or the mean of each cluster."""
    if cube.cluster_numbers is not None:
        clusters = cube.cluster_numbers[people]
        points = pd.DataFrame(points).groupby(clusters).mean().to_numpy()
    return np.asarray(points[count_known(points, axis=1) > 0])


def _widest(grid: _Grid, item_gaps: np.ndarray) -> list[ItemGap]:
    """The items on which the group behind trails most."""
    places = np.argsort(-item_gaps, kind="stable")[:_MOST_ITEMS_NAMED]
    places = places[item_gaps[places] > 0]
    rows = grid.items.iloc[places].assign(
        worse_mean=known_mean(grid.worse[:, places]),
        better_mean=known_mean(grid.better[:, places]),
    )
    return [ItemGap._make(row) for row in rows.itertuples(index=False)]


def _class_that_holds(grid: _Grid, units: _Grid) -> ClassGap | None:
    """The class with the most of the gap, if that is far more than its due."""
    worse_means = known_mean(grid.worse)
    better_means = known_mean(grid.better)
    parts = (better_means - worse_means) * grid.weights
    datasets = grid.items.groupby(["task", "dataset"]).indices
    classes = grid.items.groupby(["task", "dataset", "item_class"]).indices
    key = max(classes, key=lambda key: parts[classes[key]].sum())
    task, dataset, name = key
    inside = classes[key]
    outside = np.setdiff1d(datasets[task, dataset], inside)

    share = float(parts[inside].sum() / parts.sum())
    due = units.weights[inside].sum()
    if not name or not outside.size or share < max(_MOST, _TIMES_ITS_DUE * due):
        return None
    if not _p_of_class(units, inside, outside) * len(classes) <= ALPHA:
        return None
    return ClassGap(
        task=task,
        dataset=dataset,
        item_class=name,
        items=len(inside),
        worse_mean=float(worse_means[inside].mean()),
        better_mean=float(better_means[inside].mean()),
        worse_elsewhere=float(worse_means[outside].mean()),
        better_elsewhere=float(better_means[outside].mean()),
        share=share,
    )


def _p_of_class(units: _Grid, inside: np.ndarray, outside: np.ndarray) -> float:
    """The chance that the gap would differ so much between two sets of items."""
    samples = []
    for points in (units.better, units.worse):
        on_class = known_mean(points[:, inside], axis=1)
        differences = on_class - known_mean(points[:, outside], axis=1)
        samples.append(differences[~np.isnan(differences)])
    if min(map(len, samples)) < FEWEST_UNITS:
        return math.nan
    return float(Welch.of_samples(*samples).p)
