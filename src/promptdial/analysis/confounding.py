"""Gaps with the other attributes held equal, and attributes that cannot be told apart."""

from itertools import combinations, groupby

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import Comparison
from promptdial.analysis.score_cube import Groups, ScoreCube
from promptdial.core.records import CROSSED
from promptdial.stats.regression import contrast_weights, freedman_lane, variance_inflation

_MOST_INFLATION = 5
_MOST_SHUFFLES = 1999


def _unrelated(first: str, second: str) -> bool:
    """An intersection repeats its parts, so neither is held equal for the other."""
    return first != second and CROSSED not in second and second not in first.split(CROSSED)


def _culprits(own: np.ndarray, others: dict[str, np.ndarray], a: int, b: int) -> list[str]:
    """The attributes that each blur this contrast alone; if they do so only together, the one that does most."""

    def inflation(names: list[str]) -> float:
        return variance_inflation(own, np.hstack([others[name] for name in names]), a, b)

    if inflation(list(others)) <= _MOST_INFLATION:
        return []
    alone = {name: inflation([name]) for name in sorted(others)}
    return [name for name in alone if alone[name] > _MOST_INFLATION] or [max(alone, key=alone.__getitem__)]


def control_for_others(cube: ScoreCube, comparisons: list[Comparison], options: AnalysisOptions) -> None:
    """Fills in each gap's controlled figures. Having no label for another attribute counts as a label of it."""
    groups = cube.groups
    for (model, attribute), members in groupby(comparisons, lambda one: (one.model, one.gap.attribute)):
        rows, scores = groups.rows(attribute), cube.composite[:, model]
        people = groups.members[rows].any(axis=0) & ~np.isnan(scores)
        own = groups.members[rows][:, people].T
        others = {
            name: groups.members[groups.rows(name)][:, people].T
            for name in groups.attributes
            if _unrelated(attribute, name)
        }
        if not others:
            continue
        together = np.hstack(list(others.values()))
        separable, weights = [], []
        for one in members:
            a, b = groups.first[one.pair] - rows[0], groups.second[one.pair] - rows[0]
            one.gap.inseparable_from = _culprits(own, others, a, b)
            if not one.gap.inseparable_from:
                separable.append(one.gap)
                weights.append(contrast_weights(own, together, a, b))
        shuffles = min(options.shuffles, _MOST_SHUFFLES)
        if weights and (
            adjusted := freedman_lane(scores[people], own, together, np.array(weights), shuffles, options.seed)
        ):
            for gap, (size, half, p) in zip(separable, np.transpose(adjusted).tolist()):
                gap.gap_controlled, gap.p_controlled = size, p
                gap.low_controlled, gap.high_controlled = size - half, size + half


def overlap(groups: Groups) -> pd.DataFrame:
    """Cramér's V for each two attributes: 0 if they are unrelated, 1 if one gives the other away."""
    rows = []
    for first, second in combinations([name for name in groups.attributes if CROSSED not in name], 2):
        counts = groups.members[groups.rows(first)] @ groups.members[groups.rows(second)].T
        counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
        if min(counts.shape) > 1:
            dependence = (counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() - 1
            rows.append((first, second, int(counts.sum()), np.sqrt(max(0, dependence) / (min(counts.shape) - 1))))
    return pd.DataFrame(rows, columns=["attribute", "other", "people", "cramers_v"])
