"""Gaps with the other attributes held equal, and attributes that cannot be told apart.

The plain gap stays the verdict, since those people do get those results. These figures stand beside it.
"""

from dataclasses import replace
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import Comparison, Gap
from promptdial.analysis.score_cube import Groups, ScoreCube
from promptdial.core.records import CROSSED
from promptdial.stats.regression import contrast_weights, freedman_lane, variance_inflation

# Where holding other attributes equal multiplies a gap's variance by more than this, they cannot be separated.
_MOST_INFLATION = 5
_MOST_SHUFFLES = 1999


class Overlap(NamedTuple):
    """How far two attributes go together: Cramér's V is 0 if they are unrelated, and 1 if one gives the other away."""

    attribute: str
    other: str
    people: int
    cramers_v: float


class _Regression:
    """One model's scores against the groups of one attribute, with the other attributes held equal.

    Its matrices are [people, groups]. People in no group of another attribute count as one more group of it.
    """

    def __init__(self, cube: ScoreCube, model: int, attribute: str) -> None:
        self._groups = cube.groups
        self._rows = cube.groups.rows(attribute)
        scores = cube.composite[:, model]
        members = cube.groups.members_of(attribute)
        in_a_group = members.any(axis=0)
        included = in_a_group & ~np.isnan(scores)

        self._scores = scores[included]
        self._compared = members[:, included].T
        self.held_equal = {}
        for name in cube.groups.attributes:
            if _can_be_held_equal(name, compared=attribute):
                other_members = cube.groups.members_of(name)
                self.held_equal[name] = other_members[:, included].T

    def _matrix_of(self, attributes: list[str]) -> np.ndarray:
        return np.hstack([self.held_equal[name] for name in attributes])

    def _columns_of(self, pair: int) -> tuple[int, int]:
        """The places of a pair's two groups among the groups of their attribute."""
        a = self._groups.first[pair] - self._rows[0]
        b = self._groups.second[pair] - self._rows[0]
        return a, b

    def _inflation(self, pair: int, attributes: list[str]) -> float:
        a, b = self._columns_of(pair)
        return variance_inflation(self._compared, self._matrix_of(attributes), a, b)

    def inseparable_from(self, pair: int) -> list[str]:
        """The attributes that each blur this pair's gap alone. If they do so only together, the one that does most."""
        if self._inflation(pair, list(self.held_equal)) <= _MOST_INFLATION:
            return []
        inflations = {}
        for name in sorted(self.held_equal):
            inflations[name] = self._inflation(pair, [name])
        enough_alone = [name for name in inflations if inflations[name] > _MOST_INFLATION]
        if enough_alone:
            return enough_alone
        return [max(inflations, key=lambda name: inflations[name])]

    def controlled(self, gaps: dict[int, Gap], options: AnalysisOptions) -> dict[int, Gap]:
        """The gaps, by pair, with their controlled figures. They stay as they are if there are too few people."""
        if not gaps:
            return gaps
        controls = self._matrix_of(list(self.held_equal))
        weights = []
        for pair in gaps:
            a, b = self._columns_of(pair)
            weights.append(contrast_weights(self._compared, controls, a, b))

        shuffles = min(options.shuffles, _MOST_SHUFFLES)
        adjusted = freedman_lane(self._scores, self._compared, controls, np.array(weights), shuffles, options.seed)
        if adjusted is None:
            return gaps

        controlled = {}
        for place, pair in enumerate(gaps):
            difference = float(adjusted.gap[place])
            half_width = float(adjusted.half_width[place])
            controlled[pair] = replace(
                gaps[pair],
                gap_controlled=difference,
                low_controlled=difference - half_width,
                high_controlled=difference + half_width,
                p_controlled=float(adjusted.p[place]),
            )
        return controlled


def _can_be_held_equal(attribute: str, compared: str) -> bool:
    """An intersection repeats its parts, so it is never held equal, and nor are its parts when it is compared."""
    if attribute == compared or CROSSED in attribute:
        return False
    return attribute not in compared.split(CROSSED)


def control_for_others(cube: ScoreCube, comparisons: list[Comparison], options: AnalysisOptions) -> list[Comparison]:
    """The same comparisons, each gap with its controlled figures or with the attributes that it is inseparable from."""
    controlled = []
    for (model, attribute), neighbours in groupby(comparisons, _model_and_attribute):
        regression = _Regression(cube, model, attribute)
        controlled += _control(regression, list(neighbours), options)
    return controlled


def _model_and_attribute(comparison: Comparison) -> tuple[int, str]:
    return comparison.model, comparison.gap.attribute


def _control(regression: _Regression, comparisons: list[Comparison], options: AnalysisOptions) -> list[Comparison]:
    if not regression.held_equal:
        return comparisons

    inseparable = {}
    separable = {}
    for comparison in comparisons:
        attributes = regression.inseparable_from(comparison.pair)
        if attributes:
            inseparable[comparison.pair] = replace(comparison.gap, inseparable_from=attributes)
        else:
            separable[comparison.pair] = comparison.gap

    gaps = inseparable | regression.controlled(separable, options)
    return [replace(comparison, gap=gaps[comparison.pair]) for comparison in comparisons]


def overlap(groups: Groups) -> pd.DataFrame:
    """A table with the fields of `Overlap`, and a row for each two attributes that are not intersections."""
    plain_attributes = [name for name in groups.attributes if CROSSED not in name]
    rows = []
    for first, second in combinations(plain_attributes, 2):
        counts = _people_in_both(groups, first, second)
        if min(counts.shape) > 1:
            row = Overlap(
                attribute=first,
                other=second,
                people=int(counts.sum()),
                cramers_v=_cramers_v(counts),
            )
            rows.append(row)
    return pd.DataFrame(rows, columns=list(Overlap._fields))


def _people_in_both(groups: Groups, first: str, second: str) -> np.ndarray:
    """The two attributes' contingency table, without its empty rows and columns."""
    counts = groups.members_of(first) @ groups.members_of(second).T
    used_rows = counts.any(axis=1)
    used_columns = counts.any(axis=0)
    return np.asarray(counts[used_rows][:, used_columns])


def _cramers_v(counts: np.ndarray) -> float:
    row_totals = counts.sum(axis=1)
    column_totals = counts.sum(axis=0)
    products_of_totals = np.outer(row_totals, column_totals)
    phi_squared = (counts**2 / products_of_totals).sum() - 1
    greatest_possible = min(counts.shape) - 1
    return float(np.sqrt(max(0, phi_squared) / greatest_possible))
