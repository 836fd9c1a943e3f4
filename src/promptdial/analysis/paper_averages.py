"""The paper's measures averaged over datasets, as its tables show them.

As in `paper_measures.py`, arrays start with an axis of draws.
"""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from promptdial.analysis.paper_measures import CellMeasures, PaperMeasure
from promptdial.stats.moments import known_mean
from promptdial.stats.welch import ALPHA

Figures = TypeVar("Figures")


class Averages(NamedTuple, Generic[Figures]):
    """One measure averaged over datasets, in each layout of the paper's tables."""

    overall: Figures  # a single number
    by_task_group: Figures  # [models, task groups]
    by_attribute: Figures  # [models, attributes]
    in_full: Figures  # [models, task groups, attributes]


class CellAverager:
    """Averages the measures over the datasets that each model was scored on.

    `scored` is [models, datasets], and `task_group_masks` marks the datasets [datasets]
    of each task group. Bonferroni's correction multiplies each dataset's p by its entry
    in `corrections` [datasets].
    """

    def __init__(
        self,
        scored: np.ndarray,
        task_group_masks: Sequence[np.ndarray],
        corrections: np.ndarray,
    ) -> None:
        self._scored = scored
        self._task_group_masks = task_group_masks
        self._corrections = corrections

    def average(self, cells: CellMeasures) -> dict[PaperMeasure, Averages[np.ndarray]]:
        """Each measure's averages, with the draws as their first axis."""
        anova_flags = cells.anova_p < ALPHA
        bonferroni_flags = cells.anova_p < ALPHA / self._corrections[:, None]
        return {
            PaperMeasure.DIVERSITY: self._mean_diversity(cells.diversity),
            PaperMeasure.SCALED: self._mean_diversity(cells.scaled_diversity),
            PaperMeasure.WELCH: self._flagged_share(cells.welch_flags),
            PaperMeasure.ANOVA: self._flagged_share(anova_flags),
            PaperMeasure.BONFERRONI: self._flagged_share(bonferroni_flags),
        }

    def _mean_diversity(self, diversity: np.ndarray) -> Averages[np.ndarray]:
        """The mean over datasets, and then over attributes in layouts without them."""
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
        """The share of datasets flagged.

        Where a layout has no attributes, a flag by any of them counts.
        """
        known = self._where_scored(flags)
        any_flag = flags.any(axis=-1)
        by_any_attribute = np.where(self._scored, any_flag, np.nan)
        return Averages(
            overall=_mean_of_each_draw(by_any_attribute),
            by_task_group=self._mean_by_task_group(by_any_attribute),
            by_attribute=known_mean(known, axis=2),
            in_full=self._mean_by_task_group(known),
        )

    def _where_scored(self, cells: np.ndarray) -> np.ndarray:
        """The cells, with NaN where the model was not scored on the dataset."""
        for_every_attribute = self._scored[..., None]
        return np.where(for_every_attribute, cells, np.nan)

    def _mean_by_task_group(self, values: np.ndarray) -> np.ndarray:
        """From [draws, models, datasets, ...] to [draws, models, task groups, ...]."""
        means = []
        for mask in self._task_group_masks:
            of_task_group = values[:, :, mask]
            means.append(known_mean(of_task_group, axis=2))
        return np.stack(means, axis=2)


def _mean_of_each_draw(values: np.ndarray) -> np.ndarray:
    flattened = values.reshape(len(values), -1)
    return known_mean(flattened, axis=1)
