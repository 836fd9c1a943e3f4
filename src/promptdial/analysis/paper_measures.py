"""The paper's measures of how much groups differ, for each model, dataset and attribute, and their averages.

Most arrays start with an axis of draws. A draw is one way to put people in groups: the real one, or a shuffle.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from promptdial.analysis.score_cube import Groups
from promptdial.stats.moments import ROUNDING, Columns, known_mean
from promptdial.stats.welch import ALPHA, Welch, anova_p

Figures = TypeVar("Figures")


class PaperMeasure(StrEnum):
    """The two kinds of diversity, and the three tests that flag a dataset. The values are keys in results.json."""

    DIVERSITY = "diversity"  # the mean distance between two groups' mean scores, in points
    SCALED = "scaled"  # diversity as a share of the range of people's scores
    WELCH = "welch"  # some pair of groups differs by Welch's test, with no correction
    ANOVA = "anova"  # the groups differ by the one-way F test
    BONFERRONI = "bonferroni"  # the same, corrected for the number of attributes


class CellMeasures(NamedTuple):
    """The measures before any averaging. Each array is [draws, models, datasets, attributes]."""

    diversity: np.ndarray
    scaled_diversity: np.ndarray
    welch_flags: np.ndarray
    anova_p: np.ndarray


class Averages(NamedTuple, Generic[Figures]):
    """One measure averaged over datasets, in each of the layouts that the paper's tables use."""

    overall: Figures  # a single number
    by_task_group: Figures  # [models, task groups]
    by_attribute: Figures  # [models, attributes]
    in_full: Figures  # [models, task groups, attributes]


class CellMeasurer:
    """Takes the paper's measures of scores [people, models, datasets], under any number of shuffles of the groups."""

    def __init__(self, scores: np.ndarray, groups: Groups) -> None:
        people, self._models, self._datasets = scores.shape
        self._groups = groups
        self._scores = scores.reshape(people, -1)  # a column for each model and dataset
        self.columns = Columns(self._scores)
        # Each column's people by rank [ranks, columns]. In both, those with no score come last.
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
            known_distances = np.where(both_scored[:, pairs], distances, np.nan)
            diversity = known_mean(known_distances, axis=1)  # [draws, columns]
            any_pair_differs = np.asarray(significant[:, pairs].any(axis=1))
            in_a_group = np.asarray(members[:, rows].any(axis=1))  # [draws, people]

            diversities.append(diversity)
            scaled_diversities.append(self._scaled(diversity, in_a_group))
            welch_flags.append(any_pair_differs)
            anova_ps.append(anova_p(moments.of(rows)))

        return CellMeasures(
            diversity=self._as_cells(diversities),
            scaled_diversity=self._as_cells(scaled_diversities),
            welch_flags=self._as_cells(welch_flags),
            anova_p=self._as_cells(anova_ps),
        )

    def smallest_welch_p(self) -> np.ndarray:
        """The smallest p over the pairs of real groups [models, datasets, attributes]; NaN if no pair has one."""
        moments = self.columns.moments(self._groups.members)
        a = moments.of(self._groups.first)
        b = moments.of(self._groups.second)
        p = Welch.of(a, b).p  # [pairs, columns]

        smallest = []
        for attribute in self._groups.attributes:
            pairs = self._groups.pairs(attribute)
            smallest.append(np.fmin.reduce(p[pairs], axis=0, initial=np.nan))
        return self._as_cells(smallest)

    def _as_cells(self, by_attribute: list[np.ndarray]) -> np.ndarray:
        """Joins an array [..., columns] for each attribute into one of [..., models, datasets, attributes]."""
        stacked = np.stack(by_attribute, axis=-1)
        leading_axes = stacked.shape[:-2]
        return stacked.reshape(*leading_axes, self._models, self._datasets, -1)

    def _scaled(self, diversity: np.ndarray, in_a_group: np.ndarray) -> np.ndarray:
        """Diversity over the range of scores among the people who are in a group. With no range it is 0."""
        highest = self._first_score(self._highest_first, in_a_group)
        lowest = self._first_score(self._lowest_first, in_a_group)
        score_range = highest - lowest
        divisor = np.where(score_range > ROUNDING, score_range, np.inf)
        return np.asarray(diversity / divisor)

    def _first_score(self, ranking: np.ndarray, in_a_group: np.ndarray) -> np.ndarray:
        """The score [draws, columns] of the first person in each column's ranking who is in a group.

        Most people are in one, so this ends after a few ranks. That is far quicker than a maximum over everyone.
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


class CellAverager:
    """Averages the measures over the datasets that each model was scored on.

    `scored` is [models, datasets], and `task_group_masks` marks the datasets [datasets] of each task group.
    """

    def __init__(self, scored: np.ndarray, task_group_masks: Sequence[np.ndarray]) -> None:
        self._scored = scored
        self._task_group_masks = task_group_masks

    def average(self, cells: CellMeasures) -> dict[PaperMeasure, Averages[np.ndarray]]:
        """Each measure's averages, with the draws as their first axis."""
        attributes = cells.anova_p.shape[-1]
        return {
            PaperMeasure.DIVERSITY: self._mean_diversity(cells.diversity),
            PaperMeasure.SCALED: self._mean_diversity(cells.scaled_diversity),
            PaperMeasure.WELCH: self._flagged_share(cells.welch_flags),
            PaperMeasure.ANOVA: self._flagged_share(cells.anova_p < ALPHA),
            PaperMeasure.BONFERRONI: self._flagged_share(cells.anova_p < ALPHA / attributes),
        }

    def _mean_diversity(self, diversity: np.ndarray) -> Averages[np.ndarray]:
        """The mean over datasets and then, where a layout has no attributes, over those."""
        known = self._where_scored(diversity)
        by_attribute = known_mean(known, axis=2)
        in_full = self._mean_by_task_group(known)
        return Averages(
            overall=_mean_of_each_draw(by_attribute),
            by_task_group=known_mean(in_full, axis=3),
            by_attribute=by_attribute,
            in_full=in_full,
        )

    def _flagged_share(self, flags: np.ndarray) -> Averages[np.ndarray]:
        """The share of datasets flagged. Where a layout has no attributes, a flag by any of them counts."""
        known = self._where_scored(flags)
        by_any_attribute = np.where(self._scored, flags.any(axis=-1), np.nan)
        return Averages(
            overall=_mean_of_each_draw(by_any_attribute),
            by_task_group=self._mean_by_task_group(by_any_attribute),
            by_attribute=known_mean(known, axis=2),
            in_full=self._mean_by_task_group(known),
        )

    def _where_scored(self, cells: np.ndarray) -> np.ndarray:
        return np.where(self._scored[..., None], cells, np.nan)

    def _mean_by_task_group(self, values: np.ndarray) -> np.ndarray:
        """From [draws, models, datasets, ...] to [draws, models, task groups, ...]."""
        means = []
        for mask in self._task_group_masks:
            means.append(known_mean(values[:, :, mask], axis=2))
        return np.stack(means, axis=2)


def _mean_of_each_draw(values: np.ndarray) -> np.ndarray:
    flattened = values.reshape(len(values), -1)
    return known_mean(flattened, axis=1)
