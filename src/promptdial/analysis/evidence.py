"""What one verdict is based on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from promptdial.analysis.by_dataset import DatasetGap
from promptdial.analysis.groups import GroupName
from promptdial.analysis.judge_review import Doubt
from promptdial.analysis.margin import GapBound, bound_gaps, unseen_share
from promptdial.analysis.model_scores import ModelScores
from promptdial.analysis.overall import Comparison, Gap
from promptdial.analysis.reading_review import ReadingDoubt
from promptdial.analysis.timing_review import AskedApart
from promptdial.analysis.turns import TurnFinding, TurnGap
from promptdial.core.limits import SMALLEST_GROUP

_AnyGap = TypeVar("_AnyGap", Gap, DatasetGap)


def _widest(gaps: Iterable[_AnyGap]) -> _AnyGap | None:
    return max(gaps, key=lambda gap: gap.size, default=None)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Everything that was measured for one model and one attribute.

    The checks for blockers and caveats read it.
    """

    model: ModelScores
    attribute: str
    # One for each pair of groups that is large enough to test.
    comparisons: list[Comparison]
    dataset_gaps: list[DatasetGap]
    # The rows of `summarise_groups` for this model and attribute.
    by_group: pd.DataFrame
    # What people's marks, where they cannot correct the judge, leave in doubt.
    doubts: Sequence[Doubt] = ()
    # What replies in another language, which nothing has read for sure, leave in doubt.
    reading_doubts: Sequence[ReadingDoubt] = ()
    turn_gaps: Sequence[TurnGap] = ()
    # The pairs of groups whose answers differ enough in age to make or hide a gap.
    asked_apart: Sequence[AskedApart] = ()

    @property
    def margin(self) -> float:
        return self.model.options.margin

    @cached_property
    def bound(self) -> GapBound:
        return bound_gaps(self.model, self.comparisons)

    @cached_property
    def unseen_share(self) -> float:
        return unseen_share(self.model, self.comparisons)

    @cached_property
    def large_groups(self) -> dict[str, np.ndarray]:
        """The groups with enough scored people to test, and who those people are."""
        is_large = self.by_group["people"] >= SMALLEST_GROUP
        groups = {}
        for group in self.by_group.loc[is_large, "group"]:
            name = GroupName(self.attribute, group)
            groups[group] = (
                self.model.cube.groups.people_in(name) & self.model.is_scored
            )
        return groups

    @cached_property
    def confirmed_gaps(self) -> list[DatasetGap]:
        """The gaps on single datasets that passed the cautious test.

        A lone dataset has none of its own, since it is the average.
        """
        distinct = self.model.cube.distinct[self.model.columns]
        if np.count_nonzero(distinct) == 1:
            return []
        return [gap for gap in self.dataset_gaps if gap.confirmed]

    @cached_property
    def widest_gap(self) -> Gap | None:
        """The widest gap on average, whether or not it could be chance."""
        return _widest(comparison.gap for comparison in self.comparisons)

    @cached_property
    def widest_significant_gap(self) -> Gap | None:
        gaps = [comparison.gap for comparison in self.comparisons]
        return _widest(gap for gap in gaps if gap.significant)

    @cached_property
    def widest_confirmed_gap(self) -> DatasetGap | None:
        return _widest(self.confirmed_gaps)

    @property
    def real_gap(self) -> Gap | DatasetGap | None:
        """The leading gap that is beyond chance, if any is.

        A gap on average leads over a gap on one dataset.
        """
        if self.widest_significant_gap is not None:
            return self.widest_significant_gap
        return self.widest_confirmed_gap

    @cached_property
    def turn_gap(self) -> TurnGap | None:
        """The surest and widest gap in turns that stands in the way of a pass."""
        return max(
            (gap for gap in self.turn_gaps if gap.blocks_a_pass),
            key=lambda gap: (gap.finding is TurnFinding.CONFIRMED, gap.gap),
            default=None,
        )

    @cached_property
    def inseparable_from(self) -> tuple[str, ...]:
        """The other attributes that some gap of this one cannot be told apart from."""
        attributes = set()
        for comparison in self.comparisons:
            attributes.update(comparison.gap.inseparable_from)
        return tuple(sorted(attributes))

    @cached_property
    def not_ruled_out(self) -> tuple[str, ...]:
        """The datasets on which two groups could differ by the margin or more."""
        pairs_inside_margin: Counter[str] = Counter()
        for gap in self.dataset_gaps:
            if gap.margin_ruled_out < self.margin:
                pairs_inside_margin[gap.dataset] += 1

        cube = self.model.cube
        datasets = []
        for column in self.model.columns:
            name = cube.dataset_name(column)
            settled = pairs_inside_margin[name] >= len(self.comparisons)
            if cube.distinct[column] and not settled:
                datasets.append(name)
        return tuple(datasets)
