"""Trying candidate fixes on half of the items, beside the model as it is."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from promptdial.analysis.unsettled import Unsettled
from promptdial.remedies.base import Arm, Workshop
from promptdial.running.scoring import BlockScores, check_metrics
from promptdial.running.side_by_side import SideBySide
from promptdial.study.study import Study
from promptdial.workflows.audit.blocks import score_table
from promptdial.workflows.audit.calibration_warnings import people_not_calibrated
from promptdial.workflows.audit.delivery_warnings import delivery_warnings
from promptdial.workflows.audit.failed_requests import failure_warnings
from promptdial.workflows.audit.run_warnings import reader_warnings
from promptdial.workflows.fix.costs import Cost, cost_in_use
from promptdial.workflows.fix.half import Half
from promptdial.workflows.fix.items.effects import ItemEffect
from promptdial.workflows.fix.items.goals import ItemGoal
from promptdial.workflows.fix.items.points import ItemPoints, item_points
from promptdial.workflows.stress.blocks import blocks_of
from promptdial.workflows.stress.wordings import WordedDataset


class ItemTrial(NamedTuple):
    """One candidate against the baseline, on one half of the items."""

    effect: ItemEffect
    cost_before: Cost
    cost_after: Cost
    unsettled: Unsettled | None  # among the replies of both arms
    warnings: list[str]


class Measurement(NamedTuple):
    """How the wordings fare with the baseline, or with one candidate."""

    points: ItemPoints
    scored: list[BlockScores]
    cost: Cost
    warnings: list[str]


def compare(
    name: str,
    baseline: Measurement,
    remedied: Measurement,
    goal: ItemGoal,
    margin: float,
) -> ItemTrial:
    return ItemTrial(
        effect=ItemEffect(baseline.points, remedied.points, goal, margin),
        cost_before=baseline.cost,
        cost_after=remedied.cost,
        unsettled=unsettled_in([*baseline.scored, *remedied.scored]),
        warnings=[
            *baseline.warnings,
            *(f"'{name}': {warning}" for warning in remedied.warnings),
        ],
    )


def unsettled_in(scored: Sequence[BlockScores]) -> Unsettled | None:
    rows = [row for scores in scored for row in scores.rows]
    return Unsettled.among(score_table(rows))


class ItemHalf(Half[Measurement]):
    """Half of the items, in every wording."""

    def __init__(
        self,
        study: Study,
        workshop: Workshop,
        datasets: Sequence[WordedDataset],
        units: Sequence[str],
    ) -> None:
        self.units = units
        self._datasets = [worded.only(set(units)) for worded in datasets]
        super().__init__(workshop, blocks_of(study, workshop.baseline, self._datasets))
        check_metrics(self._baseline.blocks)

    def stored_baseline(self, asking: SideBySide, stage: str) -> Measurement | None:
        """How the model did when the stage was last asked, if it had these items."""
        scored = asking.stored(stage, self._baseline.blocks)
        return None if scored is None else self._measurement(self._baseline, scored)

    def _measurement(self, arm: Arm, scored: list[BlockScores]) -> Measurement:
        items = [item for block in arm.blocks for item in block.dataset.items]
        uncalibrated = product(people_not_calibrated(scored), items)
        untried = arm.untried_requests.union(uncalibrated)
        points = item_points(self._datasets, self.units, scored, untried)
        return Measurement(
            points=points,
            scored=scored,
            cost=cost_in_use(arm, scored),
            warnings=[
                *arm.warnings,
                *failure_warnings(scored, side_by_side=True),
                *delivery_warnings(scored, person_groups=None),
                *reader_warnings(scored),
            ],
        )
