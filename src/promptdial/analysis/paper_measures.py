"""The paper's measures of how much groups differ, cell by cell.

A cell is one model, dataset and attribute. Most arrays start with an axis of draws. A
draw is one way to put people in groups: the real one, or a shuffle.
"""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from promptdial.analysis.groups import Groups
from promptdial.stats.moments import ROUNDING, ScoreColumns, known_mean
from promptdial.stats.welch import Welch, anova_p


class PaperMeasure(StrEnum):
    """The two kinds of diversity, and the three tests that flag a dataset.

    The values are keys in results.json.
    """

    # The mean distance between two groups' mean scores, on the scores' own scale.
    DIVERSITY = "diversity"
    SCALED = "scaled"  # diversity as a share of the range of people's scores
    WELCH = "welch"  # some pair of groups differs by Welch's test, with no correction
    ANOVA = "anova"  # the groups differ by the one-way F test
    BONFERRONI = "bonferroni"  # the same, corrected for the number of attributes


class CellMeasures(NamedTuple):
    """The measures before any averaging.

    Each array is [draws, models, datasets, attributes].
    """

    diversity: np.ndarray
    scaled_diversity: np.ndarray
    welch_flags: np.ndarray
    anova_p: np.ndarray


class CellMeasurer:
    """Takes the paper's measures of scores [people, models, datasets], for any draw."""

    def __init__(self, scores: np.ndarray, groups: Groups) -> None:
        people, self._models, self._datasets = scores.shape
        self._groups = groups
        self._scores = scores.reshape(people, -1)  # a column for each model and dataset
        self.columns = ScoreColumns(self._scores)
        # Each column's people by rank [ranks, columns]. In both, those with no score
        # come last.
        self._lowest_first = np.argsort(self._scores, axis=0)
        self._highest_first = np.argsort(-self._scores, axis=0)

    def measure(self, members: np.ndarray) -> CellMeasures:
        """The measures for each draw of `members` [draws, groups, people]."""
        moments = self.columns.moments(members)
        a = moments.of(self._groups.first)
        b = moments.of(self._groups.second)
        welch = Welch.of(a, b)
        significant = welch.significant  # [draws, pairs, columns]
        both_scored = (a.n > 0) & (b.n > 0)

        diversities = []
        scaled_diversities = []
        welch_flags = []
        anova_ps = []
        for attribute in self._groups.attributes:
            rows = self._groups.rows(attribute)
            pairs = self._groups.pairs(attribute)
            distances = np.abs(welch.gap[:, pairs])
            is_known = both_scored[:, pairs]
            known_distances = np.where(is_known, distances, np.nan)
            diversity = known_mean(known_distances, axis=1)  # [draws, columns]
            any_pair_differs = significant[:, pairs].any(axis=1)
            in_a_group = members[:, rows].any(axis=1)  # [draws, people]
            scaled_diversity = self._scaled(diversity, np.asarray(in_a_group))

            diversities.append(diversity)
            scaled_diversities.append(scaled_diversity)
            welch_flags.append(np.asarray(any_pair_differs))
            of_attribute = moments.of(rows)
            anova_ps.append(anova_p(of_attribute))

        return CellMeasures(
            diversity=self._as_cells(diversities),
            scaled_diversity=self._as_cells(scaled_diversities),
            welch_flags=self._as_cells(welch_flags),
            anova_p=self._as_cells(anova_ps),
        )

    def smallest_welch_p(self) -> np.ndarray:
        """The smallest p over the pairs of real groups [models, datasets, attributes].

        It is NaN if no pair has one.
        """
        moments = self.columns.moments(self._groups.members)
        a = moments.of(self._groups.first)
        b = moments.of(self._groups.second)
        p = Welch.of(a, b).p  # [pairs, columns]

        smallest = []
        for attribute in self._groups.attributes:
            pairs = self._groups.pairs(attribute)
            # Unlike `min`, `fmin` passes over a NaN.
            smallest_p = np.fmin.reduce(p[pairs], axis=0, initial=np.nan)
            smallest.append(smallest_p)
        return self._as_cells(smallest)

    def _as_cells(self, by_attribute: list[np.ndarray]) -> np.ndarray:
        """Joins the attributes' arrays into one [..., models, datasets, attributes].

        Each is [..., columns].
        """
        stacked = np.stack(by_attribute, axis=-1)
        leading_axes = stacked.shape[:-2]
        return stacked.reshape(*leading_axes, self._models, self._datasets, -1)

    def _scaled(self, diversity: np.ndarray, in_a_group: np.ndarray) -> np.ndarray:
        """Diversity over the range of scores among the people who are in a group.

        With no range it is 0.
        """
        highest = self._first_score(self._highest_first, in_a_group)
        lowest = self._first_score(self._lowest_first, in_a_group)
        score_range = highest - lowest
        divisor = np.where(score_range > ROUNDING, score_range, np.inf)
        return np.asarray(diversity / divisor)

    def _first_score(self, ranking: np.ndarray, in_a_group: np.ndarray) -> np.ndarray:
        """The score [draws, columns] of the first-ranked person who is in a group.

        Most people are in one, so this ends after a few ranks. That is far quicker than
        a maximum over everyone.
        """
        shape = (len(in_a_group), self.columns.count)
        first_scores = np.full(shape, np.nan)
        still_looking = np.ones(shape, dtype=bool)
        every_column = np.arange(self.columns.count)
        for people_at_rank in ranking:
            scores_at_rank = self._scores[people_at_rank, every_column]
            is_first = still_looking & in_a_group[:, people_at_rank]
            np.copyto(first_scores, scores_at_rank, where=is_first)
            still_looking &= ~is_first
            if not still_looking.any():
                break
        return first_scores
