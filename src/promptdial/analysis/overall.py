"""Tier 1: each pair of groups on the composite score, corrected over all models and pairs."""

import math
from dataclasses import dataclass, field

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.equivalence import smallest_without_one
from promptdial.stats.items import item_sampling_variance
from promptdial.stats.moments import Columns
from promptdial.stats.multiplicity import MaxT
from promptdial.stats.welch import ALPHA, Welch


@dataclass
class Gap:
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
    def significant(self) -> bool:
        return self.p_adjusted <= ALPHA


@dataclass
class Comparison:
    """A gap, with what the later steps need to know about it."""

    gap: Gap
    model: int
    pair: int
    t: float
    in_a: np.ndarray
    in_b: np.ndarray
    item_variances: np.ndarray  # per dataset
    item_variance: float
    family_size: int = 1


def _item_variances(cube: ScoreCube, model: int, in_a: np.ndarray, in_b: np.ndarray) -> np.ndarray:
    variances = np.zeros(len(cube.datasets))
    for column, dataset in enumerate(cube.datasets):
        items = cube.items.get((cube.models[model], *dataset))
        if items and items.pool:
            places = np.searchsorted(cube.people, items.people)
            variances[column] = item_sampling_variance(
                items.points[in_a[places]], items.points[in_b[places]], items.pool
            )
    return variances


def _weights(cube: ScoreCube) -> np.ndarray:
    """Each dataset's share of the composite."""
    return np.asarray((cube.task_columns / cube.task_columns.sum(axis=0)).mean(axis=1))


def compare_overall(cube: ScoreCube, options: AnalysisOptions) -> list[Comparison]:
    groups, columns = cube.groups, Columns(cube.composite)
    observed = columns.moments(groups.members)
    a, b = observed.of(groups.first), observed.of(groups.second)
    models, pairs = np.nonzero(((a.n >= SMALLEST_GROUP) & (b.n >= SMALLEST_GROUP)).T)
    plain, weights = Welch.of(a, b), _weights(cube)
    found = []
    for model, pair in zip(models.tolist(), pairs.tolist()):
        in_a, in_b = (cube.in_group(row[pair], cube.composite[:, model]) for row in (groups.first, groups.second))
        variances = _item_variances(cube, model, in_a, in_b)
        extra = float(weights**2 @ variances)
        welch = Welch(*(part[pair, model] for part in plain)).widened(extra)
        size, half = float(welch.gap), float(welch.half_width(0.95))
        means = [float(one.mean[pair, model] + columns.centre[model]) for one in (a, b)]
        names = groups.describe(pair)
        gap = Gap(cube.models[model], names["attribute"], names["a"], names["b"], int(in_a.sum()), int(in_b.sum()),
                  means[0], means[1], size, size - half, size + half, 1.0)  # fmt: skip
        found.append(Comparison(gap, model, pair, float(welch.t), in_a, in_b, variances, extra))
    if not found:
        return []

    # The primary attribute is a family of its own. The others are still corrected over everything.
    everything = np.arange(len(found))
    primary = np.array([one.gap.attribute == options.primary for one in found])
    t = np.array([one.t for one in found])
    families = [(own, MaxT(t[own])) for own in (everything, everything[primary]) if len(own)]
    for block in columns.shuffled(groups.members, options.shuffles, options.seed):
        shuffled = Welch.of(block.of(groups.first), block.of(groups.second)).t[:, pairs, models]
        for own, family in families:
            family.add(shuffled[:, own])
    for own, family in families:
        for index, p in zip(own, family.p):
            one = found[index]
            scores = cube.composite[:, one.model]
            without = smallest_without_one(scores[one.in_a], scores[one.in_b]).widened(one.item_variance)
            one.family_size, one.gap.p_adjusted = len(own), float(p)
            one.gap.gap_without_one, one.gap.p_without_one = float(without.gap), family.p_of(float(without.t))
    return found
