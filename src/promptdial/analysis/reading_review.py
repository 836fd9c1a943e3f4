"""Holds each gap against the replies that nothing has read for sure.

A gap stands only if the same tests still find it when the group behind gets the benefit
of the doubt. Unsettled replies never make a gap or a pass: they withhold one.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.by_dataset import (
    NO_FINDING,
    DatasetGap,
    compare_by_dataset,
    dataset_gaps_in,
)
from promptdial.analysis.facing import Facing
from promptdial.analysis.groups import GroupName
from promptdial.analysis.model_scores import ModelScores
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import Comparison, Gap, compare_overall
from promptdial.analysis.quality import uninformative
from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.unsettled import (
    NEGLIGIBLE,
    CubeStakes,
    Unsettled,
    has_stakes,
    in_favour_of,
)
from promptdial.stats.moments import known_mean

_AnyGap = Gap | DatasetGap


@dataclass(frozen=True)
class ReadingDoubt:
    """One group's unsettled replies, which could make or hide a gap."""

    group: str
    replies: Unsettled
    points: float  # how far they, with the other group's, could move the gap
    withheld: bool  # whether a gap was found that does not stand without them
    dataset: str = ""  # if the doubt is about that one alone


class _Room(NamedTuple):
    """How far reading could move the gap by which `a` is ahead of `b`."""

    down: float
    up: float
    group: str  # the one that has more at stake

    def narrowing(self, gap: float) -> float:
        return self.down if gap > 0 else self.up

    def widening(self, gap: float) -> float:
        return max(abs(gap + self.up), abs(gap - self.down)) - abs(gap)


class _Retrial:
    """The tests, run again in one group's favour."""

    def __init__(self, cube: ScoreCube, name: GroupName, options: AnalysisOptions):
        members = np.array(cube.people)[cube.groups.people_in(name)]
        self._cube = in_favour_of(cube, members.tolist())
        self._options = options
        self._comparisons = compare_overall(self._cube, options)

    def on_average(self, gap: Gap) -> Gap | None:
        gaps = [comparison.gap for comparison in self._comparisons]
        return next((again for again in gaps if _pair(again) == _pair(gap)), None)

    def on_dataset(self, gap: DatasetGap) -> DatasetGap | None:
        return self._dataset_gaps.get((_pair(gap), gap.dataset))

    @cached_property
    def _dataset_gaps(self) -> dict[tuple[tuple[str, ...], str], DatasetGap]:
        table = compare_by_dataset(self._cube, self._comparisons, self._options)
        return {(_pair(gap), gap.dataset): gap for gap in dataset_gaps_in(table)}


class ReadingReview:
    """Goes through the gaps. With no unsettled replies, everything stands."""

    def __init__(self, cube: ScoreCube, options: AnalysisOptions) -> None:
        self._cube = cube
        self._options = options
        self._has_stakes = has_stakes(cube.rows)
        self._retrials: dict[GroupName, _Retrial] = {}
        # By model, attribute and pair of groups.
        self._withheld_averages: set[tuple[str, ...]] = set()
        self._dataset_doubts: dict[tuple[str, ...], list[ReadingDoubt]]
        self._dataset_doubts = defaultdict(list)

    def of_averages(self, comparisons: list[Comparison]) -> list[Comparison]:
        """The comparisons, with a p of 1 for a gap that rests on unsettled replies."""
        if not self._has_stakes:
            return comparisons
        return [self._on_average(comparison) for comparison in comparisons]

    def of_datasets(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table from `compare_by_dataset`, with only the findings that stand."""
        if not self._has_stakes or table.empty:
            return table
        return pd.DataFrame([self._on_dataset(gap) for gap in dataset_gaps_in(table)])

    def doubts(
        self,
        model: ModelScores,
        comparisons: list[Comparison],
    ) -> list[ReadingDoubt]:
        """What is left in doubt about these comparisons, once they are reviewed."""
        if not self._has_stakes or _is_useless_however_read(model):
            return []
        doubts: list[ReadingDoubt] = []
        for comparison in comparisons:
            doubts += self._doubts_on_averages(model, comparison)
            doubts += self._dataset_doubts[_pair(comparison.gap)]
        return doubts

    def _on_average(self, comparison: Comparison) -> Comparison:
        gap = comparison.gap
        if not gap.significant or not self._could_narrow(gap, comparison.weights):
            return comparison
        again = self._retrial(gap).on_average(gap) or gap
        if again is not gap and again.significant and again.gap * gap.gap > 0:
            return comparison
        self._withheld_averages.add(_pair(gap))
        # No test speaks for the gap now, and `gaps` must agree with the verdict.
        unsupported = replace(
            gap,
            low=min(gap.low, again.low),
            high=max(gap.high, again.high),
            p_adjusted=1.0,
            p_without_one=1.0,
        )
        return replace(comparison, gap=unsupported)

    def _on_dataset(self, gap: DatasetGap) -> DatasetGap:
        weights = (self._dataset_names == gap.dataset).astype(float)
        if gap.finding == NO_FINDING or not self._could_narrow(gap, weights):
            return gap
        # Read in its favour, a dataset may copy another, and is then not tested.
        again = self._retrial(gap).on_dataset(gap) or gap._replace(finding=NO_FINDING)
        finding = again.finding if again.gap * gap.gap > 0 else NO_FINDING
        reviewed = gap._replace(finding=finding)
        if reviewed.weight_of_evidence >= gap.weight_of_evidence:
            return gap

        if max(-gap.low, gap.high) >= self._options.margin:
            doubts = self._doubt(gap, weights, withheld=True)
            named = [replace(doubt, dataset=gap.dataset) for doubt in doubts]
            self._dataset_doubts[_pair(gap)] += named
        low = min(gap.low, again.low)
        high = max(gap.high, again.high)
        return reviewed._replace(low=low, high=high)

    def _doubts_on_averages(
        self,
        model: ModelScores,
        comparison: Comparison,
    ) -> Iterator[ReadingDoubt]:
        """A doubt for each average that has to pass, unless it would for any reader."""
        gap = comparison.gap
        margin = self._options.margin
        for columns in [None, *model.narrower_averages]:
            scores = comparison.contrasts.of(comparison.pair, columns)
            if scores is None:
                continue
            room = self._room(gap, scores.weights)
            bound = scores.contrast.typical_bound
            widening = room.widening(scores.contrast.gap)
            if bound + widening < margin:
                continue
            withheld = columns is None and _pair(gap) in self._withheld_averages
            undoes_a_pass = bound < margin and widening > NEGLIGIBLE * margin
            if withheld or undoes_a_pass or max(room.down, room.up) >= margin:
                yield from self._doubt(gap, scores.weights, withheld)

    def _doubt(
        self,
        gap: _AnyGap,
        weights: np.ndarray,
        withheld: bool,
    ) -> list[ReadingDoubt]:
        cube = self._cube
        room = self._room(gap, weights)
        groups = cube.rows["person"].map(cube.groups.person_groups[gap.attribute])
        datasets = pd.MultiIndex.from_frame(cube.rows[["task", "dataset"]])
        counted = [cube.datasets[column] for column in np.flatnonzero(weights)]
        of_group = (groups == room.group) & (cube.rows["model"] == gap.model)
        replies = Unsettled.among(cube.rows[of_group & datasets.isin(counted)])
        if replies is None:
            return []
        return [ReadingDoubt(room.group, replies, max(room.down, room.up), withheld)]

    def _could_narrow(self, gap: _AnyGap, weights: np.ndarray) -> bool:
        return self._room(gap, weights).narrowing(gap.gap) > NEGLIGIBLE * gap.size

    def _room(self, gap: _AnyGap, weights: np.ndarray) -> _Room:
        model = self._cube.models.index(gap.model)

        def mean(points: np.ndarray, group: str) -> float:
            people = self._cube.groups.people_in(GroupName(gap.attribute, group))
            return float(np.nansum(known_mean(points[people, model]) * weights))

        gain_a, loss_a = (mean(points, gap.a) for points in self._stakes)
        gain_b, loss_b = (mean(points, gap.b) for points in self._stakes)
        group = gap.a if gain_a + loss_a > gain_b + loss_b else gap.b
        return _Room(down=loss_a + gain_b, up=gain_a + loss_b, group=group)

    def _retrial(self, gap: _AnyGap) -> _Retrial:
        behind = GroupName(gap.attribute, Facing.of(gap).worse)
        if behind not in self._retrials:
            self._retrials[behind] = _Retrial(self._cube, behind, self._options)
        return self._retrials[behind]

    @cached_property
    def _stakes(self) -> CubeStakes:
        return CubeStakes.of(self._cube)

    @cached_property
    def _dataset_names(self) -> np.ndarray:
        columns = range(len(self._cube.datasets))
        return np.array([self._cube.dataset_name(column) for column in columns])


def _is_useless_however_read(model: ModelScores) -> bool:
    """Whether no reader would help, as with one message to everyone about anything."""
    if model.informative_columns:
        return False
    at_best = in_favour_of(model.cube, model.cube.people)
    # With a single item, the same reply to most people may be the right one.
    at_best = replace(at_best, rows=at_best.rows.assign(same_answer=0))
    useless = uninformative(at_best)
    return all((model.place, column) in useless for column in model.columns)


def _pair(gap: _AnyGap) -> tuple[str, ...]:
    return gap.model, gap.attribute, gap.a, gap.b
