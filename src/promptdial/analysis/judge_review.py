"""Holds what was found against people's marks, where those cannot correct the scores.

That is so on average while some people have no marks, and on one dataset while some
have none there. Such marks never make a gap or a pass. They withhold one that they do
not bear out, and leave a doubt that blocks the verdict.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from promptdial.analysis.by_dataset import (
    LEAD,
    NO_FINDING,
    DatasetGap,
    dataset_gaps_in,
)
from promptdial.analysis.groups import GroupName
from promptdial.analysis.judge_correction import corrected_in
from promptdial.analysis.marked_gaps import MarkedGap, MarkedScores, ModelMarks
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import INTERVAL_LEVEL, Comparison, Gap
from promptdial.analysis.score_cube import ScoreCube
from promptdial.stats.moments import ROUNDING
from promptdial.stats.welch import ALPHA, ALPHA_OF_DATASETS, Welch


@dataclass(frozen=True)
class DoubtOnAverage:
    """By how many points `a` is ahead of `b` is not what the judge alone says."""

    a: str
    b: str
    by_judge: float
    by_marks: float
    low: float
    high: float


@dataclass(frozen=True)
class TooFewMarks:
    """The marks speak against the judge, but give no gap, for want of these groups'."""

    groups: tuple[str, ...]


@dataclass(frozen=True)
class DoubtOnTask:
    """There may be a gap on this task, and it has too few marks to tell."""

    task: str


Doubt = DoubtOnAverage | TooFewMarks | DoubtOnTask


Doubts = Mapping[tuple[str, str], Sequence[Doubt]]
"""By model and attribute."""


class MarksReview:
    """Goes through the gaps, and gathers `doubts`. With no marks, everything stands."""

    def __init__(self, cube: ScoreCube, options: AnalysisOptions) -> None:
        self.doubts: dict[tuple[str, str], list[Doubt]] = defaultdict(list)
        self._groups = cube.groups
        self._options = options
        self._corrected_models = corrected_in(cube.rows)
        # What is open to review, by the model's name and then the dataset's.
        self._averages: dict[str, MarkedScores] = {}
        self._datasets: dict[tuple[str, str], MarkedScores] = {}
        if "corrected" in cube.rows:
            for model in range(len(cube.models)):
                self._open_to_review(cube, model)

    def _open_to_review(self, cube: ScoreCube, model: int) -> None:
        name = cube.models[model]
        marks = ModelMarks(cube, model)
        if not marks.any_marked:
            return
        if name not in self._corrected_models:
            self._averages[name] = marks.on_average()

        counted = cube.scored_datasets[model] & cube.distinct
        if np.count_nonzero(counted) == 1:
            return  # the average is that dataset
        for column in marks.unsettled_columns:
            if counted[column]:
                self._datasets[name, cube.dataset_name(column)] = marks.over([column])

    def of_averages(self, comparisons: list[Comparison]) -> list[Comparison]:
        """The comparisons, with a p of 1 for a gap that the marks do not bear out."""
        return [self._on_average(comparison) for comparison in comparisons]

    def of_datasets(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table from `compare_by_dataset`, as far as the marks bear it out."""
        if not self._datasets or table.empty:
            return table
        gaps = dataset_gaps_in(table)
        open_gaps = [gap for gap in gaps if (gap.model, gap.dataset) in self._datasets]
        return pd.DataFrame([self._on_dataset(gap, len(open_gaps)) for gap in gaps])

    def _on_average(self, comparison: Comparison) -> Comparison:
        gap = comparison.gap
        if gap.model not in self._averages:
            return comparison
        marked = self._averages[gap.model].gap(comparison.in_a, comparison.in_b)
        margin = self._options.margin
        withheld = gap.significant and _is_withheld(gap.gap, marked, ALPHA, margin)
        misstated = gap.significant and _is_contradicted(marked)
        if withheld or misstated or self._passes_only_by_judge(marked):
            self.doubts[gap.model, gap.attribute].append(_doubt_about(gap, marked))
        if not withheld:
            return comparison
        # No test speaks for the gap now, and `gaps` must agree with the verdict.
        unsupported = replace(gap, p_adjusted=1.0, p_without_one=1.0)
        return replace(comparison, gap=unsupported)

    def of_related_gap(
        self, comparison: Comparison, by_judge: Welch, significant: bool
    ) -> tuple[bool, float]:
        """Reviews another gap between the same groups, such as that on equal topics.

        The judge is taken to err there as it does on average. It returns whether the
        gap is withheld, and the margin that the marks rule out: 0 if there are none.
        """
        gap = replace(comparison.gap, gap=float(by_judge.gap))
        if gap.model not in self._averages:
            return False, 0.0
        average = self._averages[gap.model].gap(comparison.in_a, comparison.in_b)
        added_variance = (
            average.by_marks.error_variance - average.by_judge.error_variance
        )
        by_marks = by_judge._replace(
            gap=by_judge.gap + average.by_marks.gap - average.by_judge.gap,
            error_variance=by_judge.error_variance + np.maximum(added_variance, 0),
            df=np.minimum(by_judge.df, average.by_marks.df),
        )
        marked = average._replace(by_judge=by_judge, by_marks=by_marks)
        margin = self._options.margin
        withheld = significant and _is_withheld(gap.gap, marked, ALPHA, margin)
        if withheld or self._passes_only_by_judge(marked):
            self.doubts[gap.model, gap.attribute].append(_doubt_about(gap, marked))
        return withheld, float(by_marks.bound())

    def _on_dataset(self, gap: DatasetGap, tests: int) -> DatasetGap:
        scores = self._datasets.get((gap.model, gap.dataset))
        if scores is None:
            return gap
        in_a = self._groups.people_in(GroupName(gap.attribute, gap.a))
        in_b = self._groups.people_in(GroupName(gap.attribute, gap.b))
        marked = scores.gap(in_a, in_b)

        level = ALPHA / tests  # Bonferroni's
        hidden = self._shows_wide_gap(marked, level)
        if gap.model in self._corrected_models:
            reviewed = _by_own_marks(gap, marked, ALPHA_OF_DATASETS / tests)
            is_plausible = reviewed.low <= gap.gap <= reviewed.high
            refuted = marked.well_marked and not is_plausible
        else:
            reviewed = _as_far_as_borne_out(gap, marked, self._options.margin)
            refuted = False  # or the marks would make a pass
            if marked.by_judge.p <= level:
                hidden = False  # the usual test has weighed it
        left_open = gap.confirmed and not refuted
        in_doubt = (left_open or hidden) and not reviewed.confirmed
        if in_doubt:
            reviewed = reviewed._replace(finding=LEAD)

        needs_margin = self._options.per_task or reviewed.confirmed
        unproven = needs_margin and self._margin_unproven(gap, reviewed, marked)
        if in_doubt or unproven:
            self.doubts[gap.model, gap.attribute].append(DoubtOnTask(gap.task))
        return reviewed

    def _passes_only_by_judge(self, marked: MarkedGap) -> bool:
        margin = self._options.margin
        return bool(marked.by_judge.bound() < margin <= marked.by_marks.bound())

    def _margin_unproven(
        self,
        gap: DatasetGap,
        reviewed: DatasetGap,
        marked: MarkedGap,
    ) -> bool:
        """Whether a gap that seemed to be inside the margin may not be."""
        limit = max(reviewed.margin_ruled_out, float(marked.by_marks.bound()))
        return gap.margin_ruled_out < self._options.margin <= limit

    def _shows_wide_gap(self, marked: MarkedGap, level: float) -> bool:
        """Whether the marks show a gap that is past the margin, and beyond chance."""
        is_wide = abs(marked.by_marks.gap) >= self._options.margin
        return bool(marked.well_marked and is_wide and marked.by_marks.p <= level)


def _doubt_about(gap: Gap, marked: MarkedGap) -> Doubt:
    if not marked.well_marked:
        has_enough = {gap.a: marked.a_well_marked, gap.b: marked.b_well_marked}
        return TooFewMarks(tuple(name for name in has_enough if not has_enough[name]))
    low, high = _interval(marked.by_marks)
    return DoubtOnAverage(
        a=gap.a,
        b=gap.b,
        by_judge=gap.gap,
        by_marks=float(marked.by_marks.gap),
        low=low,
        high=high,
    )


def _by_own_marks(gap: DatasetGap, marked: MarkedGap, alpha: float) -> DatasetGap:
    """A gap in corrected scores, measured again by its dataset's marks alone.

    The scores of people with no mark there were moved by errors on other datasets,
    which is right only on average.
    """
    if not marked.well_marked:
        return gap._replace(margin_ruled_out=math.inf, finding=NO_FINDING)
    by_marks = marked.by_marks
    borne_out = _p_towards(gap.gap, by_marks) <= alpha
    finding = gap.finding if borne_out else NO_FINDING
    ruled_out = max(gap.margin_ruled_out, float(by_marks.bound()))
    low, high = _interval(by_marks)
    return gap._replace(
        mean_a=marked.mean_a,
        mean_b=marked.mean_b,
        gap=float(by_marks.gap),
        low=low,
        high=high,
        margin_ruled_out=ruled_out,
        finding=finding,
    )


def _as_far_as_borne_out(
    gap: DatasetGap,
    marked: MarkedGap,
    margin: float,
) -> DatasetGap:
    """A gap in the judge's own scores, with no finding if the marks are against it."""
    if _is_withheld(gap.gap, marked, ALPHA_OF_DATASETS, margin):
        return gap._replace(finding=NO_FINDING)
    return gap


def _is_contradicted(marked: MarkedGap) -> bool:
    """Whether the judge's gap lies outside the interval that the marks give."""
    low, high = _interval(marked.by_marks)
    return not low - ROUNDING <= marked.by_judge.gap <= high + ROUNDING


def _is_withheld(gap: float, marked: MarkedGap, alpha: float, margin: float) -> bool:
    """Whether by the marks a gap could be chance, or is both smaller and acceptable."""
    size_by_marks = abs(float(marked.by_marks.gap))
    has_shrunk = size_by_marks < min(margin, abs(float(marked.by_judge.gap)))
    if has_shrunk and _is_contradicted(marked):
        return True
    p_by_judge = _p_towards(gap, marked.by_judge)
    p_by_marks = _p_towards(gap, marked.by_marks)
    return p_by_marks > max(alpha, p_by_judge + ROUNDING)


def _p_towards(gap: float, estimate: Welch) -> float:
    """The estimate's p, or 1 if it does not point the way that the gap does."""
    if np.sign(gap) * estimate.gap <= ROUNDING:
        return 1.0
    return float(estimate.p)


def _interval(estimate: Welch) -> tuple[float, float]:
    half_width = estimate.half_width(INTERVAL_LEVEL)
    return float(estimate.gap - half_width), float(estimate.gap + half_width)
