"""Why this gap: the kinds of failure behind it, and the wording that goes with it. Association, not cause."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from promptdial.analysis.overall import Comparison, Gap
from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.wording import numeric
from promptdial.core.records import FAILURES
from promptdial.stats.agreement import Estimate
from promptdial.stats.moments import known_mean
from promptdial.stats.regression import jackknife

_FEWEST_PEOPLE = 10
_SPARE_ROWS = 5


@dataclass
class Explanation:
    gap: Gap
    parts: dict[str, float]  # points of the gap by kind of failure; they add up to its size
    by_wording: Estimate | None  # points of the gap that the features account for
    wording_is_the_group: bool = False


class PromptRows:
    """One row per scored prompt of one model: its features, standardised within its task, and its centred score."""

    def __init__(self, cube: ScoreCube, model: int, features: pd.DataFrame, kept: list[str]) -> None:
        scores = cube.by_task(cube.scores[:, model] - known_mean(cube.scores[:, model]))
        own = features[features["person"].isin(cube.people) & features["task"].isin(cube.tasks)]
        people = np.searchsorted(cube.people, own["person"].to_numpy(str))
        y = scores[people, np.searchsorted(cube.tasks, own["task"].to_numpy(str))]
        own, self.people, self.y = own[~np.isnan(y)], people[~np.isnan(y)], y[~np.isnan(y)]
        table = numeric(own, kept)
        table = table - table.groupby(own["task"]).transform("mean")
        table = table.loc[:, table.std() > 1e-9]
        self.names, self.x = list(table.columns), (table / table.std()).to_numpy()

    def per_person(self, values: np.ndarray) -> np.ndarray:
        """Sums of `values` [rows, ...] for each person present."""
        _, index = np.unique(self.people, return_inverse=True)
        sums = np.zeros((index.max() + 1, *values.shape[1:]))
        np.add.at(sums, index, values)
        return sums


def associations(rows: PromptRows, model: str) -> list[dict[str, object]]:
    """Per feature alone, the change in score for one SD more of it. The interval's unit is the person."""
    if len(set(rows.people)) < _FEWEST_PEOPLE:
        return []
    products, squares = rows.per_person(rows.x * rows.y[:, None]), rows.per_person(rows.x**2)
    slopes = products.sum(axis=0) / squares.sum(axis=0)
    low, high = jackknife(slopes, (products.sum(axis=0) - products) / np.maximum(squares.sum(axis=0) - squares, 1e-9))
    # A feature that a handful of people use has no trustworthy interval.
    common = [len(set(rows.people[np.abs(column - np.median(column)) > 1e-9])) >= 5 for column in rows.x.T]
    return [
        {"model": model, "feature": name, "points_per_sd": slopes[i], "low": low[i], "high": high[i]}
        for i, name in enumerate(rows.names)
        if common[i]
    ]


def _by_wording(rows: PromptRows, one: Comparison) -> tuple[Estimate | None, bool]:
    """The features' slopes, fitted beside the groups, times the groups' difference in those features."""
    people = np.unique(rows.people)
    in_a, in_b = one.in_a[people], one.in_b[people]
    others = ~(one.in_a | one.in_b)[rows.people]
    design = np.column_stack([rows.x, one.in_a[rows.people], one.in_b[rows.people], *[others] * int(others.any())])
    if not rows.names or min(in_a.sum(), in_b.sum()) < 3 or len(design) < design.shape[1] + _SPARE_ROWS:
        return None, False
    if np.linalg.matrix_rank(design) < np.linalg.matrix_rank(rows.x) + design.shape[1] - len(rows.names):
        return None, True
    grams, targets = rows.per_person(design[:, :, None] * design[:, None, :]), rows.per_person(design * rows.y[:, None])
    habits = rows.per_person(rows.x) / rows.per_person(np.ones(len(rows.y)))[:, None]

    def estimate(left_out: int | None) -> float:
        kept = np.arange(len(people)) != left_out
        gram, target = (whole - (0 if left_out is None else parts[left_out]) for whole, parts in totals)
        slopes = np.linalg.lstsq(gram, target, rcond=1e-10)[0][: len(rows.names)]
        return float(
            np.sign(one.gap.gap) * slopes @ (habits[in_a & kept].mean(axis=0) - habits[in_b & kept].mean(axis=0))
        )

    totals = [(grams.sum(axis=0), grams), (targets.sum(axis=0), targets)]
    whole = estimate(None)
    low, high = jackknife(np.array(whole), np.array([estimate(person) for person in range(len(people))]))
    return Estimate(whole, float(low), float(high)), False


def explain(cube: ScoreCube, one: Comparison, rows: PromptRows | None) -> Explanation:
    parts = {}
    for kind in (kind.value for kind in FAILURES if kind.value in cube.rows):
        lost = np.where(np.isnan(cube.scores), np.nan, 100 * np.nan_to_num(cube.values(kind) / cube.values("n")))
        composite = cube.composite_of(lost)[:, one.model]
        parts[kind] = float(np.sign(one.gap.gap) * (composite[one.in_b].mean() - composite[one.in_a].mean()))
    if parts:
        parts = {"wrong": abs(one.gap.gap) - sum(parts.values())} | parts
    return Explanation(one.gap, parts, *(_by_wording(rows, one) if rows and len(rows.y) else (None, False)))
