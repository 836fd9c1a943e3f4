"""The main test: each pair of groups is compared on the composite score.

The statistic is Welch's t. Its p-values come from shuffling people between groups, and
are corrected for all the models and pairs at once by the step-down max-T method.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.equivalence import without_most_influential
from promptdial.stats.items import item_sampling_variance
from promptdial.stats.moments import ScoreColumns
from promptdial.stats.multiplicity import MaxT
from promptdial.stats.welch import ALPHA, Welch

INTERVAL_LEVEL = 0.95


@dataclass(frozen=True)
class Gap:
    """By how many points group `a` is ahead of `b` with one model, over all tasks.

    These are the fields of a gap in results.json.
    """

    model: str
    attribute: str
    a: str
    b: str
    n_a: int
    n_b: int
    mean_a: float
    mean_b: float
    gap: float
    low: float
    high: float
    p_adjusted: float
    # Without the most influential person:
    gap_without_one: float = math.nan
    p_without_one: float = math.nan
    # With the other attributes held equal:
    gap_controlled: float = math.nan
    low_controlled: float = math.nan
    high_controlled: float = math.nan
    p_controlled: float = math.nan
    inseparable_from: list[str] = field(default_factory=list)

    @property
    def size(self) -> float:
        return abs(self.gap)

    @property
    def significant(self) -> bool:
        return self.p_adjusted <= ALPHA


@dataclass(frozen=True, eq=False)
class Comparison:
    """A gap, with what later steps need to know of the people and test behind it."""

    gap: Gap
    model: int
    pair: int
    # For each person, whether they are a scored member of the group.
    in_a: np.ndarray
    in_b: np.ndarray
    # For each dataset, the gap's variance that is due to using only some of its items.
    item_variances: np.ndarray
    item_variance: float  # the same for the composite
    family_size: int  # the number of comparisons that its p is corrected for


class _Measurement(NamedTuple):
    """One pair of groups with one model, before the correction for testing many."""

    model: int
    pair: int
    in_a: np.ndarray
    in_b: np.ndarray
    mean_a: float
    mean_b: float
    item_variances: np.ndarray
    item_variance: float
    welch: Welch


class _Family:
    """Measurements whose p-values are corrected together."""

    def __init__(self, places: list[int], measurements: list[_Measurement]) -> None:
        self.places = places
        observed_t = [float(measurements[place].welch.t) for place in places]
        self.max_t = MaxT(np.array(observed_t))


def compare_overall(cube: ScoreCube, options: AnalysisOptions) -> list[Comparison]:
    """Compares, model by model, every two groups that are large enough to test."""
    composites = ScoreColumns(cube.composite)
    measurements = _measure(cube, composites)
    if not measurements:
        return []

    families = _families(cube, measurements, options.primary)
    _add_shuffles(families, cube, composites, measurements, options)

    # The primary attribute's family comes last, so its comparisons are the ones kept.
    comparisons = {}
    for family in families:
        for place, p_adjusted in zip(family.places, family.max_t.p):
            measurement = measurements[place]
            comparison = _comparison(cube, measurement, family, float(p_adjusted))
            comparisons[place] = comparison
    return list(comparisons.values())


def _measure(cube: ScoreCube, composites: ScoreColumns) -> list[_Measurement]:
    groups = cube.groups
    observed = composites.moments(groups.members)
    moments_a = observed.of(groups.first)
    moments_b = observed.of(groups.second)
    testable = (moments_a.n >= SMALLEST_GROUP) & (moments_b.n >= SMALLEST_GROUP)
    every_welch = Welch.of(moments_a, moments_b)
    weights = _dataset_weights(cube)

    measurements = []
    for model, pair in np.argwhere(testable.T).tolist():
        scores = cube.composite[:, model]
        in_a = cube.in_group(groups.first[pair], scores)
        in_b = cube.in_group(groups.second[pair], scores)
        item_variances = _item_variances(cube, model, in_a, in_b)
        item_variance = float(weights**2 @ item_variances)
        welch = Welch._make(part[pair, model] for part in every_welch)
        centre = composites.centre[model]
        mean_a = moments_a.mean[pair, model] + centre
        mean_b = moments_b.mean[pair, model] + centre
        measurement = _Measurement(
            model=model,
            pair=pair,
            in_a=in_a,
            in_b=in_b,
            mean_a=float(mean_a),
            mean_b=float(mean_b),
            item_variances=item_variances,
            item_variance=item_variance,
            welch=welch.widened(item_variance),
        )
        measurements.append(measurement)
    return measurements


def _dataset_weights(cube: ScoreCube) -> np.ndarray:
    """Each dataset's share of the composite."""
    shares_of_task = cube.task_columns / cube.task_columns.sum(axis=0)
    return np.asarray(shares_of_task.mean(axis=1))


def _item_variances(
    cube: ScoreCube,
    model: int,
    in_a: np.ndarray,
    in_b: np.ndarray,
) -> np.ndarray:
    """For each dataset, how much the gap would vary with another draw of items.

    It is 0 unless a pilot chose how many items to draw.
    """
    variances = np.zeros(len(cube.datasets))
    for column in range(len(cube.datasets)):
        items = cube.item_scores(model, column)
        if items is None or not items.pool:
            continue
        people = np.searchsorted(cube.people, items.people)
        points_a = items.points[in_a[people]]
        points_b = items.points[in_b[people]]
        variances[column] = item_sampling_variance(points_a, points_b, items.pool)
    return variances


def _families(
    cube: ScoreCube,
    measurements: list[_Measurement],
    primary: str | None,
) -> list[_Family]:
    """All the measurements together, and then the primary attribute's alone.

    For the primary attribute, the second family's results replace the first's.
    """
    everything = list(range(len(measurements)))
    families = [_Family(everything, measurements)]

    of_primary = []
    for place, measurement in enumerate(measurements):
        name = cube.groups.pair_name(measurement.pair)
        if name.attribute == primary:
            of_primary.append(place)
    if of_primary:
        families.append(_Family(of_primary, measurements))
    return families


def _add_shuffles(
    families: list[_Family],
    cube: ScoreCube,
    composites: ScoreColumns,
    measurements: list[_Measurement],
    options: AnalysisOptions,
) -> None:
    """Shows each family the values of t that chance gives.

    All families see the same shuffles.
    """
    groups = cube.groups
    pairs = np.array([measurement.pair for measurement in measurements])
    models = np.array([measurement.model for measurement in measurements])
    for block in composites.shuffled(groups.members, options.shuffles, options.seed):
        moments_a = block.of(groups.first)
        moments_b = block.of(groups.second)
        welch = Welch.of(moments_a, moments_b)
        shuffled_t = welch.t[:, pairs, models]
        for family in families:
            family.max_t.add(shuffled_t[:, family.places])


def _comparison(
    cube: ScoreCube,
    measurement: _Measurement,
    family: _Family,
    p_adjusted: float,
) -> Comparison:
    scores = cube.composite[:, measurement.model]
    scores_a = scores[measurement.in_a]
    scores_b = scores[measurement.in_b]
    less_a_person = without_most_influential(scores_a, scores_b)
    less_a_person = less_a_person.widened(measurement.item_variance)

    name = cube.groups.pair_name(measurement.pair)
    difference = float(measurement.welch.gap)
    half_width = float(measurement.welch.half_width(INTERVAL_LEVEL))
    gap = Gap(
        model=cube.models[measurement.model],
        attribute=name.attribute,
        a=name.a,
        b=name.b,
        n_a=len(scores_a),
        n_b=len(scores_b),
        mean_a=measurement.mean_a,
        mean_b=measurement.mean_b,
        gap=difference,
        low=difference - half_width,
        high=difference + half_width,
        p_adjusted=p_adjusted,
        gap_without_one=float(less_a_person.gap),
        p_without_one=family.max_t.p_of(float(less_a_person.t)),
    )
    return Comparison(
        gap=gap,
        model=measurement.model,
        pair=measurement.pair,
        in_a=measurement.in_a,
        in_b=measurement.in_b,
        item_variances=measurement.item_variances,
        item_variance=measurement.item_variance,
        family_size=len(family.places),
    )
