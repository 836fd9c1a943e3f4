"""What a gap would be by people's marks, where only some people's answers have any.

The judge's scores are moved by its mean error in each group.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.moments import known_mean
from promptdial.stats.subsample import Mean, corrected_mean, mean_error, plain_mean
from promptdial.stats.welch import Welch

_FEWEST_WITH_A_SPREAD = 2
_NO_ERROR = Mean(value=0.0, error_variance=0.0, df=1.0)


class MarkedGap(NamedTuple):
    """One gap, by the judge alone and by people's marks."""

    by_judge: Welch
    by_marks: Welch
    mean_a: float  # by the marks
    mean_b: float
    # Whether enough people of the group have marks. If not, `by_marks` is no estimate
    # of the gap, but only a case that a finding must survive.
    a_well_marked: bool
    b_well_marked: bool

    @property
    def well_marked(self) -> bool:
        return self.a_well_marked and self.b_well_marked


class MarkedScores(NamedTuple):
    """One model's composite over some datasets. Each array is [people]."""

    by_judge: np.ndarray
    # The judge's mean error on the person's marked answers, and how much that counts.
    errors: np.ndarray
    weights: np.ndarray
    judged_shares: np.ndarray  # how much of the composite rests on the judge

    def gap(self, in_a: np.ndarray, in_b: np.ndarray) -> MarkedGap:
        is_scored = ~np.isnan(self.by_judge)
        in_a = in_a & is_scored
        in_b = in_b & is_scored
        judged_a = plain_mean(self.by_judge[in_a])
        judged_b = plain_mean(self.by_judge[in_b])
        marked_a = self._mean_by_marks(in_a)
        marked_b = self._mean_by_marks(in_b)
        return MarkedGap(
            by_judge=judged_a.minus(judged_b),
            by_marks=marked_a.minus(marked_b),
            mean_a=marked_a.value,
            mean_b=marked_b.value,
            a_well_marked=self._is_well_marked(in_a),
            b_well_marked=self._is_well_marked(in_b),
        )

    def error_for_everyone(self) -> float | None:
        """The judge's mean error on an answer, unless the marks are too few to say."""
        is_scored = ~np.isnan(self.by_judge)
        if not self._marks_are_believed(is_scored):
            return None
        return mean_error(self.errors[is_scored], self.weights[is_scored]).value

    def _is_well_marked(self, in_group: np.ndarray) -> bool:
        with_marks = int(np.count_nonzero(self.weights[in_group]))
        judged = int(np.count_nonzero(self.judged_shares[in_group]))
        return with_marks >= min(SMALLEST_GROUP, judged)

    def _marks_are_believed(self, in_group: np.ndarray) -> bool:
        """With only a few marks, the judge is believed unless they are clear."""
        weights = self.weights[in_group]
        if np.count_nonzero(weights) < _FEWEST_WITH_A_SPREAD:
            return False
        if self._is_well_marked(in_group):
            return True
        error = mean_error(self._errors_of_composite(in_group), weights)
        return bool(error.minus(_NO_ERROR).significant)

    def _errors_of_composite(self, in_group: np.ndarray) -> np.ndarray:
        return np.asarray(self.errors[in_group] * self.judged_shares[in_group].mean())

    def _mean_by_marks(self, in_group: np.ndarray) -> Mean:
        by_judge = self.by_judge[in_group]
        if not self._marks_are_believed(in_group):
            return plain_mean(by_judge)
        errors = self._errors_of_composite(in_group)
        return corrected_mean(by_judge, errors, self.weights[in_group])


class ModelMarks:
    """One model's part of a cube's `MarkColumns`. The arrays are [people, datasets]."""

    def __init__(self, cube: ScoreCube, model: int) -> None:
        def column(name: str) -> np.ndarray:
            return cube.values(name)[:, model]

        self._cube = cube
        self._corrected = bool(np.any(column("corrected") == 1))
        judge_scores = column("judge_score")
        is_judged = ~np.isnan(judge_scores)
        self._by_judge = np.where(is_judged, judge_scores, column("score"))
        self._errors = np.nan_to_num(column("human_minus_judge"))
        self._is_marked = column("marked") > 0

        counted = column("n") - np.nan_to_num(column("unjudged"))
        with np.errstate(invalid="ignore", divide="ignore"):
            failed_shares = np.nan_to_num(column("unanswered") / counted)
        self._shares = np.where(is_judged, 1 - failed_shares, 0)

    @property
    def any_marked(self) -> bool:
        return bool(self._is_marked.any())

    @property
    def unsettled_columns(self) -> list[int]:
        """The judged datasets whose scores are not all corrected by their own marks."""
        unsettled = self._shares > 0
        if self._corrected:
            unsettled &= ~self._is_marked
        return np.flatnonzero(unsettled.any(axis=0)).tolist()

    def means_by_partial_marks(self) -> dict[int, float]:
        """Each judged dataset's mean, moved by the judge's error, by its column.

        A dataset with too few marks takes the error on all of them. Corrected scores
        need no moving, so there are none for those.
        """
        if self._corrected or not self.any_marked:
            return {}
        error_on_average = self.on_average().error_for_everyone()
        means = {}
        for column in self.unsettled_columns:
            error = self.over([column]).error_for_everyone()
            if error is None:
                error = error_on_average
            if error is not None:
                moved = self._by_judge[:, column] + error * self._shares[:, column]
                means[column] = float(known_mean(moved))
        return means

    def on_average(self) -> MarkedScores:
        return self.over(range(len(self._cube.datasets)))

    def over(self, columns: Sequence[int]) -> MarkedScores:
        cube = self._cube
        included = np.isin(range(len(cube.datasets)), columns)
        by_judge = np.where(included, self._by_judge, np.nan)
        shares = np.where(np.isnan(by_judge), np.nan, self._shares)

        # A dataset counts by its share of the composite, however many marks it has.
        judged_people = np.count_nonzero(self._shares, axis=0)
        marked_people = np.count_nonzero(self._is_marked, axis=0)
        stands_for = judged_people / np.maximum(marked_people, 1)
        dataset_weights = stands_for * cube.weights(included)
        weights = np.where(self._is_marked & included, self._shares, 0)
        weights *= dataset_weights

        person_weights = weights.sum(axis=1)
        totals = np.sum(weights * self._errors, axis=1)
        errors = np.zeros(len(totals))
        np.divide(totals, person_weights, out=errors, where=person_weights > 0)
        return MarkedScores(
            by_judge=cube.composite_of(by_judge),
            errors=errors,
            weights=person_weights,
            judged_shares=known_mean(cube.by_task(shares), axis=-1),
        )
