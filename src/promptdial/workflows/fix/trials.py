"""Trying a candidate fix on some of the people, beside the model as it is."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.unsettled import Unsettled
from promptdial.remedies.base import Arm, Workshop
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.grid import Block
from promptdial.running.scoring import BlockScores
from promptdial.study.roster import Roster
from promptdial.workflows.audit.blocks import cube_of, with_roster
from promptdial.workflows.audit.calibration_warnings import people_not_calibrated
from promptdial.workflows.audit.failed_requests import failure_warnings
from promptdial.workflows.audit.run_warnings import reader_warnings
from promptdial.workflows.fix.arms import PairedArms
from promptdial.workflows.fix.costs import Cost, cost_in_use
from promptdial.workflows.fix.effects import Effect
from promptdial.workflows.fix.goals import Goal
from promptdial.workflows.fix.half import Half


class Trial(NamedTuple):
    """One candidate against the baseline, on one half of the people."""

    effect: Effect
    cost_before: Cost
    cost_after: Cost
    unsettled: Unsettled | None  # among the replies of both arms
    warnings: list[str]


class Measurement(NamedTuple):
    """How people fare with the baseline, or with one candidate."""

    scores: ScoreCube
    cost: Cost
    warnings: list[str]
    untried: frozenset[str]  # as in `Arm`


def compare(
    name: str,
    baseline: Measurement,
    remedied: Measurement,
    goal: Goal | None,
    margin: float,
) -> Trial:
    arms = PairedArms(baseline.scores, remedied.scores)
    rows = pd.concat([baseline.scores.rows, remedied.scores.rows], ignore_index=True)
    # A fix that the baseline names may have missed people too, which flatters a remedy.
    untried = baseline.untried | remedied.untried
    return Trial(
        effect=Effect(arms, goal, margin, untried),
        cost_before=baseline.cost,
        cost_after=remedied.cost,
        unsettled=Unsettled.among(rows),
        warnings=[
            *baseline.warnings,
            *(f"'{name}': {warning}" for warning in remedied.warnings),
        ],
    )


class PeopleHalf(Half[Measurement]):
    """Half of the people, on whom candidates are compared with the baseline."""

    def __init__(
        self,
        workshop: Workshop,
        blocks: Sequence[Block],
        roster: Roster,
        people: Sequence[str],
    ) -> None:
        super().__init__(workshop, _blocks_of(blocks, workshop.baseline, set(people)))
        self._roster = roster

    def _measurement(self, arm: Arm, scored: list[BlockScores]) -> Measurement:
        roster = self._roster
        cube = cube_of(scored, _groups_of_everyone(roster))
        return Measurement(
            scores=with_roster(cube, roster),
            cost=cost_in_use(arm, scored),
            warnings=[
                *arm.warnings,
                *failure_warnings(scored, side_by_side=True),
                *reader_warnings(scored),
            ],
            untried=arm.untried | people_not_calibrated(scored),
        )


def _groups_of_everyone(roster: Roster) -> pd.DataFrame:
    """The roster's groups, with an empty row for each writer who has no label."""
    people = set(roster.person_groups.index)
    people.update(prompt.person for prompt in roster.usable)
    return roster.person_groups.reindex(sorted(people))


def _blocks_of(
    blocks: Sequence[Block],
    model: ConfiguredModel,
    people: set[str],
) -> list[Block]:
    """One model's blocks, with only these people's prompts."""
    chosen = []
    for block in blocks:
        if block.model.name != model.name:
            continue
        prompts = [prompt for prompt in block.prompts if prompt.person in people]
        if prompts:
            chosen.append(replace(block, prompts=tuple(prompts)))
    return chosen
