"""What a gap is made of: the kinds of failure behind it, and the wording that goes with it.

The kinds of failure are plain arithmetic. The wording is only an association: to show that it is a cause, change it
with `stress` or `fix`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.feature_selection import as_numbers
from promptdial.analysis.overall import Comparison, Gap
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.records import FAILURES
from promptdial.stats.agreement import Estimate
from promptdial.stats.moments import ROUNDING, known_mean
from promptdial.stats.regression import jackknife

_WRONG = "wrong"  # the part of a gap that no kind of failure explains: answers that were read, but scored less
_FULL_SCORE = 100

# The least data on which an interval can be trusted.
_FEWEST_PEOPLE = 10
_FEWEST_USERS_OF_FEATURE = 5
_FEWEST_IN_GROUP = 3
_FEWEST_SPARE_PROMPTS = 5  # beyond one for each coefficient

_RANK_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Explanation:
    """Where the points of one gap go. All are counted towards the gap's size, so a negative part narrows it."""

    gap: Gap
    parts: dict[str, float]  # by kind of failure, adding up to the gap's size; empty if failures were not counted
    by_wording: Estimate | None = None  # the points that the features of the wording account for
    wording_is_the_group: bool = False  # the features give the groups away, so their effects cannot be told apart


class FeatureAssociation(NamedTuple):
    """The change in score that goes with more of one feature. The names are fields of results.json."""

    model: str
    feature: str
    points_per_sd: float
    low: float  # of the 95% interval, like `high`
    high: float


class PromptRows:
    """The wording and the score of each prompt that one model was scored on, ready for regression.

    Features and scores are both measured from their task's mean, so that a task which is hard and also gets long
    prompts does not make long prompts look bad. Each feature is in standard deviations.
    """

    def __init__(self, cube: ScoreCube, model: int, features: pd.DataFrame, kept: list[str]) -> None:
        dataset_scores = cube.scores[:, model]
        task_scores = cube.by_task(dataset_scores - known_mean(dataset_scores))  # [people, tasks]

        in_cube = features["person"].isin(cube.people) & features["task"].isin(cube.tasks)
        prompts = features[in_cube]
        writers = np.searchsorted(cube.people, prompts["person"].to_numpy(str))
        tasks = np.searchsorted(cube.tasks, prompts["task"].to_numpy(str))
        scores = task_scores[writers, tasks]
        scored = ~np.isnan(scores)
        standardised = _standardised(prompts[scored], kept)

        self.feature_names: list[str] = list(standardised.columns)
        self.features = standardised.to_numpy()  # [prompts, features]
        self.scores = scores[scored]  # [prompts]
        self.writers = writers[scored]  # [prompts], as indices into the cube's people
        self.people, self._person_of_prompt = np.unique(self.writers, return_inverse=True)

    def sum_by_person(self, values: np.ndarray) -> np.ndarray:
        """From values [prompts, ...] to their sums [people, ...], in the order of `people`."""
        shape = (len(self.people), *values.shape[1:])
        sums = np.zeros(shape)
        np.add.at(sums, self._person_of_prompt, values)
        return sums


def _standardised(prompts: pd.DataFrame, kept: list[str]) -> pd.DataFrame:
    """The features in standard deviations from their task's mean, without those that never differ within a task."""
    values = as_numbers(prompts, kept)
    task_means = values.groupby(prompts["task"]).transform("mean")
    centred = values - task_means
    varying = centred.loc[:, centred.std() > ROUNDING]
    return varying / varying.std()


def associations(rows: PromptRows, model: str) -> list[FeatureAssociation]:
    """For each feature, by how many points a prompt's score is higher when it has one standard deviation more of it.

    A feature whose interval leaves out zero is worth trying as a fix. Each slope is fitted alone, and its interval is
    not adjusted. The interval comes from leaving out each person in turn, since a person's prompts are alike.
    """
    if len(rows.people) < _FEWEST_PEOPLE:
        return []

    products = rows.sum_by_person(rows.features * rows.scores[:, None])  # [people, features]
    squares = rows.sum_by_person(rows.features**2)
    total_products = products.sum(axis=0)
    total_squares = squares.sum(axis=0)
    slopes = total_products / total_squares

    products_without_each = total_products - products
    squares_without_each = np.maximum(total_squares - squares, ROUNDING)
    interval = jackknife(slopes, products_without_each / squares_without_each)

    feature_associations = []
    for index, feature in enumerate(rows.feature_names):
        if _count_users(rows, index) < _FEWEST_USERS_OF_FEATURE:
            continue
        association = FeatureAssociation(
            model=model,
            feature=feature,
            points_per_sd=slopes[index],
            low=interval.low[index],
            high=interval.high[index],
        )
        feature_associations.append(association)
    return feature_associations


def _count_users(rows: PromptRows, feature: int) -> int:
    """How many people wrote a prompt that departs from the usual value of a feature."""
    values = rows.features[:, feature]
    departs = np.abs(values - np.median(values)) > ROUNDING
    return len(set(rows.writers[departs]))


def explain(cube: ScoreCube, comparison: Comparison, rows: PromptRows | None) -> Explanation:
    """Splits a gap by kind of failure and, given the prompts' `rows`, says how much of it goes with the wording."""
    gap = comparison.gap
    parts = _parts_by_failure(cube, comparison)
    if rows is None or len(rows.scores) == 0:
        return Explanation(gap=gap, parts=parts)

    regression = _WordingRegression(rows, comparison)
    if not regression.has_enough_data():
        return Explanation(gap=gap, parts=parts)
    if regression.features_give_groups_away():
        return Explanation(gap=gap, parts=parts, wording_is_the_group=True)
    return Explanation(gap=gap, parts=parts, by_wording=regression.points_explained())


def _parts_by_failure(cube: ScoreCube, comparison: Comparison) -> dict[str, float]:
    """How many more points the group behind loses to each kind of failure. What is left is due to wrong answers."""
    gap = comparison.gap.gap
    parts = {}
    for outcome in FAILURES:
        kind = outcome.value
        if kind not in cube.rows:
            continue
        lost = _points_lost(cube, kind)[:, comparison.model]
        lost_by_a = lost[comparison.in_a].mean()
        lost_by_b = lost[comparison.in_b].mean()
        parts[kind] = float(np.sign(gap) * (lost_by_b - lost_by_a))

    if not parts:
        return {}
    remainder = abs(gap) - sum(parts.values())
    return {_WRONG: remainder} | parts


def _points_lost(cube: ScoreCube, kind: str) -> np.ndarray:
    """The points [people, models] that one kind of failure takes off the composite, if each costs a full score."""
    failed_share = np.nan_to_num(cube.values(kind) / cube.values("n"))
    lost = np.where(np.isnan(cube.scores), np.nan, _FULL_SCORE * failed_share)
    return cube.composite_of(lost)


class _WordingRegression:
    """A linear fit of prompts' scores on all features together, with a separate level for each side of one gap.

    The levels keep the features from taking credit for whatever else differs between the groups.
    """

    def __init__(self, rows: PromptRows, comparison: Comparison) -> None:
        self._rows = rows
        self._feature_count = len(rows.feature_names)
        self._direction = np.sign(comparison.gap.gap)
        self._in_a = comparison.in_a[rows.people]  # [people], like `_in_b`
        self._in_b = comparison.in_b[rows.people]

        written_in_a = comparison.in_a[rows.writers]  # [prompts]
        written_in_b = comparison.in_b[rows.writers]
        written_elsewhere = ~(written_in_a | written_in_b)
        levels = [written_in_a, written_in_b]
        if written_elsewhere.any():
            levels.append(written_elsewhere)
        self._level_count = len(levels)
        self._design = np.column_stack([rows.features, *levels])  # [prompts, coefficients]

    def has_enough_data(self) -> bool:
        if self._feature_count == 0:
            return False
        for in_group in (self._in_a, self._in_b):
            if np.count_nonzero(in_group) < _FEWEST_IN_GROUP:
                return False
        prompts, coefficients = self._design.shape
        return bool(prompts >= coefficients + _FEWEST_SPARE_PROMPTS)

    def features_give_groups_away(self) -> bool:
        """Whether some mix of the features equals a mix of the levels, so that no fit can tell their effects apart."""
        rank_if_separable = np.linalg.matrix_rank(self._rows.features) + self._level_count
        return bool(np.linalg.matrix_rank(self._design) < rank_if_separable)

    def points_explained(self) -> Estimate:
        """The features' slopes times the groups' differences in those features, with a jackknife over people."""
        rows = self._rows
        design = self._design
        # Each person's terms in the normal equations, so that leaving someone out is a subtraction.
        grams = rows.sum_by_person(design[:, :, None] * design[:, None, :])  # [people, coefficients, coefficients]
        targets = rows.sum_by_person(design * rows.scores[:, None])  # [people, coefficients]
        total_gram = grams.sum(axis=0)
        total_target = targets.sum(axis=0)

        prompts_written = rows.sum_by_person(np.ones(len(rows.scores)))
        habits = rows.sum_by_person(rows.features) / prompts_written[:, None]  # [people, features]

        everyone = np.ones(len(rows.people), dtype=bool)
        whole = self._points(total_gram, total_target, habits, included=everyone)
        without_each = []
        for person, (gram, target) in enumerate(zip(grams, targets)):
            the_rest = everyone.copy()
            the_rest[person] = False
            points = self._points(total_gram - gram, total_target - target, habits, included=the_rest)
            without_each.append(points)

        interval = jackknife(np.array(whole), np.array(without_each))
        return Estimate(
            value=whole,
            low=float(interval.low),
            high=float(interval.high),
        )

    def _points(self, gram: np.ndarray, target: np.ndarray, habits: np.ndarray, included: np.ndarray) -> float:
        coefficients = np.linalg.lstsq(gram, target, rcond=_RANK_TOLERANCE)[0]
        slopes = self._direction * coefficients[: self._feature_count]
        habits_of_a = habits[self._in_a & included].mean(axis=0)
        habits_of_b = habits[self._in_b & included].mean(axis=0)
        return float(slopes @ (habits_of_a - habits_of_b))
