"""Holds each gap against the times at which its two groups were asked.

If one group's answers are newer than the other's, a change in the model looks like a
gap, or hides one. A finding stands only if it also holds among answers of the same age.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from promptdial.analysis.by_dataset import NO_FINDING, DatasetGap, dataset_gaps_in
from promptdial.analysis.groups import GroupName
from promptdial.analysis.overall import INTERVAL_LEVEL, Comparison, Gap
from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.unsettled import NEGLIGIBLE
from promptdial.core.records import FULL_POINTS
from promptdial.core.scores import CELL, COMMAND_COLUMNS
from promptdial.stats.change_points import Interval, gap_despite_changes, lateness
from promptdial.stats.welch import EQUIVALENCE_LEVEL

# With this much more of one group's answers after some time, the user is warned.
_WORTH_A_WARNING = 0.2

_AnyGap = Gap | DatasetGap


@dataclass(frozen=True)
class AskedApart:
    """Two groups whose answers from one model differ in age."""

    model: str
    attribute: str
    earlier: str
    later: str
    makes_gap: bool = False  # whether a gap was found that may be the model's change
    hides_gap: bool = False  # whether a pass may be


class _Timing:
    """Two groups' scores on some datasets, and when their answers were asked."""

    def __init__(
        self,
        cube: ScoreCube,
        shares_by_dataset: np.ndarray,
        gap: _AnyGap,
        weights: np.ndarray,
    ) -> None:
        self._gap = gap
        scores = cube.scores[:, [cube.models.index(gap.model)]]
        scores = np.where(weights > 0, scores, np.nan)
        shares = np.where(np.isnan(scores), np.nan, shares_by_dataset)
        overall = cube.composite_of(scores)[:, 0]

        in_a = cube.groups.people_in(GroupName(gap.attribute, gap.a))
        in_b = cube.groups.people_in(GroupName(gap.attribute, gap.b))
        compared = (in_a | in_b) & ~np.isnan(overall)
        self._scores = overall[compared]
        self._shares = cube.composite_of(shares)[compared]
        self._in_a = in_a[compared]
        # How much more of a's answers than of b's came after the worst time.
        self.lateness = max(lateness(self._shares, self._in_a), key=abs)

    def could_move(self, points: float) -> bool:
        """Whether any change in the model would matter beside so many points."""
        return bool(abs(self.lateness) * FULL_POINTS > NEGLIGIBLE * points)

    def interval(self, level: float) -> Interval:
        return gap_despite_changes(self._scores, self._shares, self._in_a, level)

    def could_make_the_gap(self) -> bool:
        if not self.could_move(self._gap.size):
            return False
        low, high = self.interval(INTERVAL_LEVEL)
        return low <= 0 if self._gap.gap > 0 else high >= 0

    def could_hide(self, margin: float) -> bool:
        if not self.could_move(margin):
            return False
        low, high = self.interval(EQUIVALENCE_LEVEL)
        return max(-low, high) >= margin

    def apart(self, makes_gap: bool = False, hides_gap: bool = False) -> AskedApart:
        gap = self._gap
        return AskedApart(
            model=gap.model,
            attribute=gap.attribute,
            earlier=gap.b if self.lateness > 0 else gap.a,
            later=gap.a if self.lateness > 0 else gap.b,
            makes_gap=makes_gap,
            hides_gap=hides_gap,
        )


class TimingReview:
    """Goes through the gaps. If one command asked everyone, everything stands."""

    def __init__(self, cube: ScoreCube, margin: float) -> None:
        self._cube = cube
        self._margin = margin
        self._shares = _shares_by_model(cube)
        # By model and attribute, once the gaps are reviewed.
        self._found: dict[tuple[str, str], list[AskedApart]] = defaultdict(list)

    def of_other_scores(self, cube: ScoreCube) -> "TimingReview":
        """A review of the same answers by another measure, which adds to this one."""
        review = TimingReview(cube, self._margin)
        review._found = self._found
        return review

    def of_averages(self, comparisons: list[Comparison]) -> list[Comparison]:
        """The comparisons, with a p of 1 for a gap that the times could explain."""
        return [self._on_average(comparison) for comparison in comparisons]

    def of_datasets(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table from `compare_by_dataset`, with only the findings that stand."""
        if not self._shares or table.empty:
            return table
        return pd.DataFrame([self._on_dataset(gap) for gap in dataset_gaps_in(table)])

    def doubts(self, model: str, attribute: str) -> list[AskedApart]:
        """The pairs of groups whose times stand in the way of this verdict."""
        found = self._found.get((model, attribute), [])
        return [apart for apart in found if apart.makes_gap or apart.hides_gap]

    @property
    def asked_apart(self) -> list[AskedApart]:
        """A pair of groups for each model and attribute that deserves a warning."""
        return [found[0] for found in self._found.values()]

    def _on_average(self, comparison: Comparison) -> Comparison:
        gap = comparison.gap
        if gap.model not in self._shares:
            return comparison
        timing = self._timing(gap, comparison.weights)
        makes_gap = gap.significant and timing.could_make_the_gap()
        could_pass = comparison.contrast.typical_bound < self._margin
        hides_gap = could_pass and timing.could_hide(self._margin)
        if makes_gap or hides_gap or abs(timing.lateness) >= _WORTH_A_WARNING:
            # A gap that is small either way need not stand in the way of a pass.
            apart = timing.apart(makes_gap and not could_pass, hides_gap)
            self._found[gap.model, gap.attribute].append(apart)
        if not makes_gap:
            return comparison
        # No test speaks for the gap now, and `gaps` must agree with the verdict.
        unsupported = replace(gap, p_adjusted=1.0, p_without_one=1.0)
        return replace(comparison, gap=unsupported)

    def _on_dataset(self, gap: DatasetGap) -> DatasetGap:
        if gap.finding == NO_FINDING or gap.model not in self._shares:
            return gap
        columns = range(len(self._cube.datasets))
        names = np.array([self._cube.dataset_name(column) for column in columns])
        timing = self._timing(gap, weights=names == gap.dataset)
        if not timing.could_make_the_gap():
            return gap
        if max(-gap.low, gap.high) >= self._margin:
            self._found[gap.model, gap.attribute].append(timing.apart(makes_gap=True))
        return gap._replace(finding=NO_FINDING)

    def _timing(self, gap: _AnyGap, weights: np.ndarray) -> _Timing:
        return _Timing(self._cube, self._shares[gap.model], gap, weights)


def _shares_by_model(cube: ScoreCube) -> dict[str, np.ndarray]:
    """Each command's share of the answers, as [people, commands, datasets].

    A model is left out if one command asked for all of its answers.
    """
    if cube.by_command.empty:
        return {}
    command, answers = COMMAND_COLUMNS
    rows = cube.by_command.merge(cube.rows[CELL].drop_duplicates(), on=CELL)
    shares = {}
    for model, of_model in rows.groupby("model"):
        periods, commands = pd.factorize(of_model[command], sort=True)
        if len(commands) == 1:
            continue
        people = pd.Index(cube.people).get_indexer(of_model["person"])
        keys = pd.MultiIndex.from_frame(of_model[["task", "dataset"]])
        columns = pd.MultiIndex.from_tuples(cube.datasets).get_indexer(keys)
        counts = np.zeros((len(cube.people), len(commands), len(cube.datasets)))
        np.add.at(counts, (people, periods, columns), of_model[answers].to_numpy())
        shares[str(model)] = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return shares
