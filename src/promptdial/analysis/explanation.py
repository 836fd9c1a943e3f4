"""What a gap is made of: the kinds of failure, and the wording that goes with it.

The kinds of failure are plain arithmetic. The wording is only an association: to show
that it is a cause, change it with `stress` or `fix`.
"""

from dataclasses import dataclass

import numpy as np

from promptdial.analysis.by_dataset import DatasetGap
from promptdial.analysis.overall import Gap
from promptdial.analysis.prompt_rows import PromptRows
from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.stated_gap import StatedGap
from promptdial.analysis.wording_regression import WordingRegression
from promptdial.core.records import FAILURES, FULL_POINTS
from promptdial.stats.agreement import Estimate
from promptdial.stats.moments import known_mean

# The part of a gap that no kind of failure explains: answers that were read, but
# scored less.
_WRONG = "wrong"


@dataclass(frozen=True)
class Explanation:
    """Where the points of one gap go.

    All are counted towards the gap's size, so a negative part narrows it.
    """

    stated: StatedGap
    # The points of each kind of failure, which add up to the gap's size. It is empty
    # if failures were not counted.
    parts: dict[str, float]
    # The points that the features of the wording account for.
    by_wording: Estimate | None = None
    # Whether the features give the groups away, so that no fit can tell them apart.
    wording_is_the_group: bool = False

    @property
    def gap(self) -> Gap | DatasetGap:
        return self.stated.gap


def explain(
    cube: ScoreCube,
    stated: StatedGap,
    rows: PromptRows | None,
) -> Explanation:
    """Splits a gap by kind of failure and, given the prompts' `rows`, by wording."""
    parts = _parts_by_failure(cube, stated)
    if rows is not None and stated.dataset is not None:
        rows = rows.on_dataset(stated.dataset)
    if rows is None or len(rows.scores) == 0:
        return Explanation(stated, parts=parts)

    regression = WordingRegression(rows, stated)
    if not regression.has_enough_data():
        return Explanation(stated, parts=parts)
    if regression.features_give_groups_away():
        return Explanation(stated, parts=parts, wording_is_the_group=True)
    by_wording = regression.points_explained()
    return Explanation(stated, parts=parts, by_wording=by_wording)


def _parts_by_failure(cube: ScoreCube, stated: StatedGap) -> dict[str, float]:
    """How many more points the group behind loses to each kind of failure.

    What is left is due to wrong answers.
    """
    model = cube.models.index(stated.model)
    parts = {}
    for outcome in FAILURES:
        kind = outcome.value
        if kind not in cube.rows:
            continue
        lost = _points_lost(cube, kind)[:, model]
        lost_by_worse = np.nansum(known_mean(lost[stated.in_worse]) * stated.weights)
        lost_by_better = np.nansum(known_mean(lost[stated.in_better]) * stated.weights)
        parts[kind] = float(lost_by_worse - lost_by_better)

    if not parts:
        return {}
    remainder = stated.gap.size - sum(parts.values())
    return {_WRONG: remainder} | parts


def _points_lost(cube: ScoreCube, kind: str) -> np.ndarray:
    """The points [people, models, datasets] that one kind of failure costs.

    Each failure is taken to cost a full score.
    """
    failures = cube.values(kind)
    answers = cube.values("n")
    failed_share = np.nan_to_num(failures / answers)
    unscored = np.isnan(cube.scores)
    return np.where(unscored, np.nan, FULL_POINTS * failed_share)
