"""The steps of `fix`: set a goal, try every candidate, and confirm the best."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from promptdial.analysis.pairing import units_of
from promptdial.analysis.unsettled import Unsettled
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.reuse import Reuse
from promptdial.remedies.base import Step, Workshop
from promptdial.remedies.registry import Candidate, candidates, left_out
from promptdial.report.run_record import RunRecord
from promptdial.report.unsettled_sentences import unsettled_sentence
from promptdial.running.comparison_epochs import ComparisonEpochs
from promptdial.running.interleaving import across_blocks
from promptdial.running.side_by_side import SideBySide
from promptdial.study.study import Study
from promptdial.workflows.audit.describing import describe_models, new_record
from promptdial.workflows.audit.fix_checks import fix_warnings
from promptdial.workflows.audit.preparing import PreparedRun, after_pilot, prepare
from promptdial.workflows.fix.arms import composite_by_person
from promptdial.workflows.fix.confirming import Confirmation, confirm
from promptdial.workflows.fix.effects import Standing
from promptdial.workflows.fix.goals import Goal, choose_goal, halves
from promptdial.workflows.fix.release_1 import stored_by_release_1, what_fresh_adds
from promptdial.workflows.fix.repeated_tests import count_test
from promptdial.workflows.fix.rounds import Rounds
from promptdial.workflows.fix.set_aside import (
    SetAside,
    spare_items_of,
    without_own_items,
)
from promptdial.workflows.fix.setting_up import in_epoch_of, workshop_for
from promptdial.workflows.fix.trials import Measurement, PeopleHalf, Trial, compare

_ASKED_IN_SEQUENCE = (
    "An earlier PromptDial stored these answers, and asked for those with and without "
    "a remedy at different times. "
    "If the assistant changed in between, that change counts as the remedy's effect. "
    "Before you rely on this result, ask them together with `fix --fresh`."
)
_FEWEST_PEOPLE = 2 * SMALLEST_GROUP
_FEWEST_CLUSTERS = 4


@dataclass(frozen=True)
class FixResult:
    """What `fix` tried, and what came of it."""

    model: str
    goal: Goal | None
    aim: str
    margin: float
    baseline: Standing  # on the first half
    people: int  # in that half
    remedies: dict[str, dict[str, Any]]  # each candidate's keys and values
    set_aside: SetAside
    tried: dict[str, Trial]  # on the first half
    pair: str | None  # the one among them that is the best two together
    chosen: str | None
    candidate: Candidate | None  # the chosen one
    steps: list[Step]  # to deploy it
    held_out: Trial | None  # the chosen one, on the other half
    confirmation: Confirmation | None
    record: RunRecord

    @property
    def confirmed(self) -> bool:
        """Whether the chosen remedy also worked for the held-out people."""
        return self.confirmation is not None and self.confirmation.confirmed


def fix(
    study: Study,
    model_name: str | None,
    aim: str,
    *,
    fresh: bool = False,
) -> FixResult:
    """Tries every candidate on half the people, and the best of them on the rest.

    With no `model_name` it mends the study's first model. `aim` is "gap", "spread", or
    "auto" for the gap if the first half shows one. With `fresh`, the answers of an
    earlier, finished `fix` are not reused.
    """
    prepared = prepare(study, study.dispatcher())
    workshop = workshop_for(study, prepared.models, prepared.dispatcher, model_name)
    workshop = replace(workshop, spare=spare_items_of(study, prepared.blocks))
    name = f"fix {workshop.baseline.name}"
    epochs = ComparisonEpochs(study.store, name)
    asking = SideBySide(prepared.dispatcher, study.models.judge, epochs, across_blocks)
    with epochs.in_use(fresh):
        workshop = in_epoch_of(epochs, workshop)
        return _choose_and_confirm(prepared, workshop, asking, aim)


def _choose_and_confirm(
    prepared: PreparedRun,
    workshop: Workshop,
    asking: SideBySide,
    aim: str,
) -> FixResult:
    study = prepared.study
    options = prepared.options
    model = workshop.baseline.name
    people = _enough_people(prepared)
    to_try = candidates(study.settings.remedies, workshop)
    warnings = left_out(study.settings.remedies, workshop)
    if study.settings.items == "auto":  # or else other models' fixes need no calls
        prepared = after_pilot(prepared)
    warnings += fix_warnings(study, prepared.blocks)

    roster = prepared.roster
    first, held_out = halves(people, roster.person_groups, roster.clusters, options)
    on_all_items = PeopleHalf(workshop, prepared.blocks, roster, first)
    paid_for = stored_by_release_1(study, on_all_items, to_try, asking)
    if paid_for:
        warnings += what_fresh_adds(to_try, paid_for)
        to_try = paid_for

    blocks, set_aside = without_own_items(prepared.blocks, to_try)
    rounds = Rounds(
        first=PeopleHalf(workshop, blocks, roster, first),
        held_out=PeopleHalf(workshop, blocks, roster, held_out),
        to_try=to_try,
        asking=asking,
        with_pairs=not paid_for,
    )
    if not rounds.is_first_stored:
        first_in_words = f"{len(first):,} people's prompts"
        study.progress.note(rounds.cost_sentence(first_in_words, len(held_out)))

    baseline, remedied = rounds.try_each()
    goal = _goal(prepared, baseline, aim)
    on_goal = partial(compare, goal=goal, margin=options.margin)
    choice = rounds.settle(baseline, remedied, on_goal)
    warnings += _unsettled_warnings(baseline)
    warnings += [line for trial in choice.tried.values() for line in trial.warnings]

    tasks = [block.task for block in blocks]
    remedies = {name: each.shown(tasks) for name, each in choice.candidates.items()}
    candidate = None
    confirmation = None
    if choice.chosen and choice.held_out:
        candidate = choice.candidates[choice.chosen]
        effects = {name: trial.effect for name, trial in choice.tried.items()}
        outcome = choice.held_out.effect
        confirmation = confirm(effects, choice.chosen, outcome, options, choice.pair)
        warnings += choice.held_out.warnings
        warnings += count_test(study, model, remedies[choice.chosen], "people")

    before = composite_by_person(baseline.scores).dropna()
    reuse = asking.reuse(pooled_as=f"{model} and its remedies")
    if any(answers.age_unknown for answers in reuse):
        warnings.append(_ASKED_IN_SEQUENCE)
    return FixResult(
        model=model,
        goal=goal,
        aim=aim,
        margin=options.margin,
        baseline=Standing.of(before, roster.person_groups, goal),
        people=len(before),
        remedies=remedies,
        set_aside=set_aside,
        tried=choice.tried,
        pair=choice.pair,
        chosen=choice.chosen,
        candidate=candidate,
        steps=candidate.steps(tasks) if candidate else [],
        held_out=choice.held_out,
        confirmation=confirmation,
        record=_record(prepared, list(dict.fromkeys(warnings)), reuse),
    )


def _enough_people(prepared: PreparedRun) -> list[str]:
    """Everyone with a usable prompt. Raises if they are too few to split in two."""
    people = {prompt.person for prompt in prepared.roster.usable}
    if len(people) < _FEWEST_PEOPLE:
        raise prepared.study.error(
            f"`fix` needs {_FEWEST_PEOPLE} people or more, "
            "to choose on half and confirm on the rest. Try `stress`."
        )
    units = set(units_of(sorted(people), prepared.roster.clusters))
    if len(units) < _FEWEST_CLUSTERS:
        raise prepared.study.error(
            f"`fix` needs {_FEWEST_CLUSTERS} clusters or more, to choose on half and "
            f"confirm on the rest, and there are {len(units)}. Recruit from more of "
            "them, or remove `cluster` to test a fix for these clusters only."
        )
    return sorted(people)


def _goal(prepared: PreparedRun, baseline: Measurement, aim: str) -> Goal | None:
    if aim == "spread":
        return None
    return choose_goal(
        composite_by_person(baseline.scores).dropna(),
        prepared.roster.person_groups,
        prepared.options.primary,
        insist=aim == "gap",
    )


def _unsettled_warnings(baseline: Measurement) -> list[str]:
    replies = Unsettled.among(baseline.scores.rows)
    if replies is None:
        return []
    consequence = "so some people may be served better than their scores say"
    return [unsettled_sentence(replies, "the replies with no remedy", consequence)]


def _record(
    prepared: PreparedRun, warnings: list[str], reuse: list[Reuse]
) -> RunRecord:
    return replace(
        new_record(prepared.study),
        notes=list(prepared.account.notes),
        omissions=prepared.account.omissions,
        warnings=warnings,
        reuse=reuse,
        models=describe_models(prepared.study, prepared.models),
    )
