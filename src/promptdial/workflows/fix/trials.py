"""Trying a candidate fix on some of the people, beside the model as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import pandas as pd

from promptdial.analysis.score_cube import ScoreCube
from promptdial.remedies.base import Arm
from promptdial.remedies.registry import Candidate
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.grid import Block, total_size
from promptdial.running.scoring import BlockScores
from promptdial.running.side_by_side import SideBySide
from promptdial.running.spending import Spend
from promptdial.study.roster import Roster
from promptdial.workflows.audit.blocks import cube_of, with_roster
from promptdial.workflows.audit.calibration_warnings import people_not_calibrated
from promptdial.workflows.audit.failed_requests import failure_warnings
from promptdial.workflows.audit.preparing import PreparedRun
from promptdial.workflows.audit.run_warnings import reader_warnings
from promptdial.workflows.fix.arms import PairedArms
from promptdial.workflows.fix.costs import Cost, cost_in_use, most_billed
from promptdial.workflows.fix.effects import Effect
from promptdial.workflows.fix.goals import Goal
from promptdial.workflows.fix.setting_up import named


class Trial(NamedTuple):
    """One candidate against the baseline, on one half of the people."""

    effect: Effect
    cost_before: Cost
    cost_after: Cost
    warnings: list[str]


class Measurement(NamedTuple):
    """How people fare with the baseline, or with one candidate."""

    scores: ScoreCube
    cost: Cost
    warnings: list[str]
    untried: frozenset[str]  # as in `Arm`


class Measurements(NamedTuple):
    """How one half of the people fare with the baseline, and with each candidate."""

    baseline: Measurement
    remedied: dict[str, Measurement]
    margin: float

    def trial(self, name: str, goal: Goal | None) -> Trial:
        remedied = self.remedied[name]
        arms = PairedArms(self.baseline.scores, remedied.scores)
        return Trial(
            effect=Effect(arms, goal, self.margin, remedied.untried),
            cost_before=self.baseline.cost,
            cost_after=remedied.cost,
            warnings=[f"'{name}': {warning}" for warning in remedied.warnings],
        )


class Half:
    """Half of the people, on whom candidates are compared with the baseline."""

    def __init__(
        self,
        prepared: PreparedRun,
        model: ConfiguredModel,
        people: Sequence[str],
        candidates: Mapping[str, Candidate],
    ) -> None:
        self._prepared = prepared
        self._baseline_arm = Arm(model, _blocks_of(prepared.blocks, model, set(people)))
        self._arms: dict[str, Arm] = {}
        for name, candidate in candidates.items():
            self._arms[name] = named(candidate.apply(self._baseline_arm), model, name)

    def measure(
        self,
        asking: SideBySide,
        stage: str,
        to_follow: Spend | None = None,
    ) -> Measurements:
        """Asks the baseline once, side by side with all the candidates."""
        arms = [self._baseline_arm, *self._arms.values()]
        blocks = [block for arm in arms for block in arm.blocks]
        scored = iter(asking.measure(stage, blocks, to_follow))
        baseline, *remedied = (
            self._measurement(arm, list(islice(scored, len(arm.blocks))))
            for arm in arms
        )
        by_name = dict(zip(self._arms, remedied))
        return Measurements(baseline, by_name, self._prepared.options.margin)

    def most_to_confirm(self, people: Sequence[str]) -> Spend:
        """About the most that these other people will be billed, with one candidate."""
        arm = self._baseline_arm
        blocks = _blocks_of(self._prepared.blocks, arm.model, set(people))
        scale = total_size(blocks) / total_size(arm.blocks)
        answers = self._prepared.dispatcher.store.answers
        most = most_billed(arm, scale, answers)
        candidates = self._arms.values()
        by_candidate = [most_billed(other, scale, answers) for other in candidates]
        most.calls += max((spend.calls for spend in by_candidate), default=0)
        most.money += max((spend.money for spend in by_candidate), default=0)
        return most

    def _measurement(self, arm: Arm, scored: list[BlockScores]) -> Measurement:
        roster = self._prepared.roster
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
