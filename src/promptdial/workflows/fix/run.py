"""Running each candidate fix as a variant of the study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from promptdial.core.errors import suggest
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.remedies.base import Arm, Workshop
from promptdial.remedies.registry import Candidate, candidates
from promptdial.report.run_record import RunRecord
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.scoring import BlockScores
from promptdial.running.sending import send_and_score
from promptdial.running.spending import Spend
from promptdial.study.study import Study
from promptdial.workflows.audit import describing
from promptdial.workflows.audit.blocks import cube_of
from promptdial.workflows.audit.preparing import PreparedRun, after_pilot, prepare
from promptdial.workflows.fix.effects import Effect, choose
from promptdial.workflows.fix.goals import Goal, choose_goal, halves

_REQUESTS_COSTED = 1000
_FEWEST_PEOPLE = 2 * SMALLEST_GROUP


class Cost(NamedTuple):
    """Of a thousand requests."""

    tokens: float
    money: float | None  # None if the model has no price


class Trial(NamedTuple):
    """One candidate against the baseline, on one half of the people."""

    effect: Effect
    cost_before: Cost
    cost_after: Cost
    warnings: list[str]


@dataclass(frozen=True)
class FixResult:
    """What `fix` tried, and what came of it."""

    model: str
    goal: Goal | None
    remedies: dict[str, dict[str, Any]]  # each candidate's keys and values
    tried: dict[str, Trial]  # on the first half
    chosen: str | None
    held_out: Trial | None  # the chosen one, on the other half
    record: RunRecord

    @property
    def confirmed(self) -> bool:
        return self.held_out is not None and self.held_out.effect.confirmed()


class _Measured(NamedTuple):
    scores: pd.Series  # by person
    cost: Cost


class _Half:
    """Half of the people, on whom candidates are compared with the baseline."""

    def __init__(self, prepared: PreparedRun, baseline: ConfiguredModel, people: Sequence[str]) -> None:
        self._prepared = prepared
        chosen = set(people)
        blocks = []
        for block in prepared.blocks:
            prompts = tuple(prompt for prompt in block.prompts if prompt.person in chosen)
            if block.model.name == baseline.name and prompts:
                blocks.append(replace(block, prompts=prompts))
        self._arm = Arm(baseline, blocks)
        self.baseline = self._measure(self._arm)

    def trial(self, name: str, candidate: Candidate, goal: Goal | None) -> Trial:
        arm = candidate.apply(self._arm)
        after = self._measure(arm.with_model(replace(arm.model, name=name)))
        person_groups = self._prepared.roster.person_groups
        return Trial(
            effect=Effect(self.baseline.scores, after.scores, person_groups, goal, self._prepared.options),
            cost_before=self.baseline.cost,
            cost_after=after.cost,
            warnings=[f"'{name}': {warning}" for warning in arm.warnings],
        )

    def _measure(self, arm: Arm) -> _Measured:
        prepared = self._prepared
        scored = send_and_score(arm.blocks, prepared.dispatcher, prepared.study.models.judge)
        cube = cube_of(scored, prepared.roster.person_groups)
        return _Measured(pd.Series(cube.composite[:, 0], cube.people), _cost(arm, scored))


def _cost(arm: Arm, scored: Sequence[BlockScores]) -> Cost:
    """A remedy's own calls, such as a rewrite, are counted once for each request, as they would be in use."""
    answering = Spend()
    for scores in scored:
        answering.add(scores.spend)
    tokens = 0.0
    money = 0.0
    for spend in (answering, *arm.preparation):
        if spend.calls:
            tokens += _REQUESTS_COSTED * spend.tokens / spend.calls
            money += _REQUESTS_COSTED * spend.money / spend.calls
    return Cost(tokens, money if arm.model.spec.price else None)


def _workshop(prepared: PreparedRun, model_name: str | None) -> Workshop:
    study = prepared.study
    models = {model.name: model for model in prepared.models}
    if model_name and model_name not in models:
        raise study.error(f"there is no model '{model_name}'. {suggest(model_name, models)}")
    return Workshop(
        baseline=models[model_name] if model_name else prepared.models[0],
        models=models,
        judge=study.models.judge,
        tasks=study.tasks,
        dispatcher=prepared.dispatcher,
        model_named=study.models.under_test,
        text_or_file=study.text_or_file,
    )


def fix(study: Study, model_name: str | None, aim: str) -> FixResult:
    """Tries every candidate on half the people, and the best of them on the rest.

    `aim` is "gap", "spread", or "auto" for the gap if the first half shows one. By default it mends the first model.
    """
    prepared = prepare(study, study.dispatcher())
    workshop = _workshop(prepared, model_name)
    people = sorted({prompt.person for prompt in prepared.roster.usable})
    if len(people) < _FEWEST_PEOPLE:
        raise study.error(
            f"`fix` needs {_FEWEST_PEOPLE} people or more, to choose on half and confirm on the rest. Try `stress`."
        )
    to_try = candidates(study.settings.remedies, workshop)
    prepared = after_pilot(prepared)

    person_groups = prepared.roster.person_groups
    first_people, held_out_people = halves(people, person_groups, prepared.options)
    first_half = _Half(prepared, workshop.baseline, first_people)
    goal = None
    if aim != "spread":
        scores = first_half.baseline.scores.dropna()
        goal = choose_goal(scores, person_groups, prepared.options.primary, insist=aim == "gap")

    tried = {name: first_half.trial(name, candidate, goal) for name, candidate in to_try.items()}
    warnings = [warning for trial in tried.values() for warning in trial.warnings]
    chosen = choose({name: trial.effect for name, trial in tried.items()})
    held_out = None
    if chosen:
        held_out = _Half(prepared, workshop.baseline, held_out_people).trial(chosen, to_try[chosen], goal)
        warnings += held_out.warnings

    tasks = [block.task for block in prepared.blocks]
    record = replace(
        describing.new_record(study),
        notes=list(prepared.roster.notes),
        warnings=warnings,
        models=describing.describe_models(study, prepared.models),
    )
    return FixResult(
        model=workshop.baseline.name,
        goal=goal,
        remedies={name: candidate.shown(tasks) for name, candidate in to_try.items()},
        tried=tried,
        chosen=chosen,
        held_out=held_out,
        record=record,
    )
