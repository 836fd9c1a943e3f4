"""The one gap that a verdict speaks of, with the people and datasets behind it."""

from dataclasses import dataclass

import numpy as np

from promptdial.analysis.by_dataset import DatasetGap
from promptdial.analysis.facing import Facing
from promptdial.analysis.overall import Comparison, Gap
from promptdial.analysis.score_cube import DatasetKey, ScoreCube
from promptdial.analysis.verdicts import Verdict


@dataclass(frozen=True, eq=False)
class StatedGap:
    """A verdict's gap: on average over the tasks, or else on one dataset."""

    verdict: Verdict
    gap: Gap | DatasetGap
    # For each of the cube's people, whether their scores count in that group's mean.
    in_worse: np.ndarray
    in_better: np.ndarray
    weights: np.ndarray  # for each of the cube's datasets, its share of the gap
    dataset: DatasetKey | None = None  # if the gap is on that dataset alone

    @property
    def model(self) -> str:
        return self.gap.model

    @property
    def attribute(self) -> str:
        return self.gap.attribute

    @property
    def facing(self) -> Facing:
        """The worse and the better group, their scores, and the gap's size."""
        return Facing.of(self.gap)

    @property
    def beyond_chance(self) -> bool:
        if isinstance(self.gap, DatasetGap):
            return self.gap.confirmed
        return self.gap.significant


def state_gap(
    cube: ScoreCube,
    comparisons: list[Comparison],
    verdict: Verdict,
) -> StatedGap | None:
    """None if the verdict speaks of no gap in score."""
    gap = verdict.leading_gap
    if gap is None:
        return None

    comparison = next(
        comparison
        for comparison in comparisons
        if _compared(comparison.gap) == _compared(gap)
    )
    in_a = comparison.in_a
    in_b = comparison.in_b
    weights = comparison.weights
    dataset = None
    if isinstance(gap, DatasetGap):
        names = list(map(cube.dataset_name, range(len(cube.datasets))))
        column = names.index(gap.dataset)
        is_scored = ~np.isnan(cube.scores[:, comparison.model, column])
        in_a = in_a & is_scored
        in_b = in_b & is_scored
        weights = np.zeros_like(weights)
        weights[column] = 1
        dataset = cube.datasets[column]

    a_is_worse = Facing.of(gap).worse == gap.a
    return StatedGap(
        verdict=verdict,
        gap=gap,
        in_worse=in_a if a_is_worse else in_b,
        in_better=in_b if a_is_worse else in_a,
        weights=weights,
        dataset=dataset,
    )


def _compared(gap: Gap | DatasetGap) -> tuple[str, str, str, str]:
    return gap.model, gap.attribute, gap.a, gap.b
