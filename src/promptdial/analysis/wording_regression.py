"""How much of one gap goes with all the features of the wording together."""

import numpy as np

from promptdial.analysis.prompt_rows import PromptRows
from promptdial.analysis.stated_gap import StatedGap
from promptdial.stats.agreement import Estimate
from promptdial.stats.regression import jackknife

# The least data on which an interval can be trusted.
_FEWEST_IN_GROUP = 3
_FEWEST_SPARE_PROMPTS = 5  # beyond one for each coefficient

_RANK_TOLERANCE = 1e-10


class WordingRegression:
    """A linear fit of scores on all features, with a level for each side of a gap.

    The levels keep the features from taking credit for whatever else differs between
    the groups.
    """

    def __init__(self, rows: PromptRows, stated: StatedGap) -> None:
        self._rows = rows
        self._feature_count = len(rows.feature_names)
        self._in_better = stated.in_better[rows.people]  # [people]
        self._in_worse = stated.in_worse[rows.people]

        written_in_better = stated.in_better[rows.writers]  # [prompts]
        written_in_worse = stated.in_worse[rows.writers]
        written_elsewhere = ~(written_in_better | written_in_worse)
        levels = [written_in_better, written_in_worse]
        if written_elsewhere.any():
            levels.append(written_elsewhere)
        self._level_count = len(levels)
        # [prompts, coefficients]: the features, and then the levels.
        self._design = np.column_stack([rows.features, *levels])

    def has_enough_data(self) -> bool:
        if self._feature_count == 0:
            return False
        for in_group in (self._in_better, self._in_worse):
            if np.count_nonzero(in_group) < _FEWEST_IN_GROUP:
                return False
        prompts, coefficients = self._design.shape
        return bool(prompts >= coefficients + _FEWEST_SPARE_PROMPTS)

    def features_give_groups_away(self) -> bool:
        """Whether no fit could tell the features' effects from the groups'.

        That is so when some mix of the features equals a mix of the levels.
        """
        feature_rank = np.linalg.matrix_rank(self._rows.features)
        design_rank = np.linalg.matrix_rank(self._design)
        return bool(design_rank < feature_rank + self._level_count)

    def points_explained(self) -> Estimate:
        """The points of the gap that go with the wording.

        They are the features' slopes times the groups' differences in those features.
        The interval comes from leaving out each person in turn.
        """
        rows = self._rows
        design = self._design
        # Each person's terms in the normal equations, so that leaving someone out is
        # a subtraction.
        as_columns = design[:, :, None]
        as_rows = design[:, None, :]
        scores = rows.scores[:, None]
        grams = rows.sum_by_person(as_columns * as_rows)
        targets = rows.sum_by_person(design * scores)
        total_gram = grams.sum(axis=0)
        total_target = targets.sum(axis=0)

        # A person's habits are their mean value of each feature: [people, features].
        prompts_written = rows.sum_by_person(np.ones(len(rows.scores)))
        feature_sums = rows.sum_by_person(rows.features)
        habits = feature_sums / prompts_written[:, None]

        # The first fit has everyone, and each of the others lacks one person.
        every_gram = total_gram - _after_nobody(grams)
        every_target = total_target - _after_nobody(targets)
        inverses = np.linalg.pinv(every_gram, rtol=_RANK_TOLERANCE, hermitian=True)
        coefficients = np.einsum("fij,fj->fi", inverses, every_target)
        slopes = coefficients[:, : self._feature_count]
        habits_of_better = _mean_habits(habits, self._in_better)
        habits_of_worse = _mean_habits(habits, self._in_worse)
        points = np.sum(slopes * (habits_of_better - habits_of_worse), axis=1)

        interval = jackknife(points[0], points[1:])
        return Estimate(
            value=float(points[0]),
            low=float(interval.low),
            high=float(interval.high),
        )


def _after_nobody(terms: np.ndarray) -> np.ndarray:
    """Each person's terms [people, ...], after a row of zeros."""
    return np.concatenate([np.zeros_like(terms[:1]), terms])


def _mean_habits(habits: np.ndarray, in_group: np.ndarray) -> np.ndarray:
    """A group's mean habits [1 + people, features]: with all, and without each."""
    of_members = habits * in_group[:, None]
    totals = of_members.sum(axis=0) - _after_nobody(of_members)
    sizes = np.count_nonzero(in_group) - _after_nobody(in_group)
    return np.asarray(totals / sizes[:, None])
