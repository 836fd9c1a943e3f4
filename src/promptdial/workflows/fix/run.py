"""The steps of `fix`: set a goal, try every candidate, and confirm the best."""

from dataclasses import dataclass, replace
from typing import Any

from promptdial.analysis.pairing import units_of
from promptdial.analysis.unsettled import Unsettled
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.reuse import Reuse
from promptdial.remedies.base import Workshop
from promptdial.remedies.registry import candidates, left_out
from promptdial.remedies.spare_items import merged, without_items
from promptdial.report.run_record import RunRecord
from promptdial.report.unsettled_sentences import unsettled_sentence
from promptdial.running.comparison_epochs import ComparisonEpochs
from promptdial.running.interleaving import across_blocks
from promptdial.running.side_by_side import SideBySide
from promptdial.study.study import Study
from promptdial.workflows.audit.describing import describe_models, new_record
from promptdial.workflows.audit.preparing import PreparedRun, after_pilot, prepare
from promptdial.workflows.fix.arms import composite_by_person
from promptdial.workflows.fix.confirming import Confirmation, confirm
from promptdial.workflows.fix.effects import choose
from promptdial.workflows.fix.goals import Goal, choose_goal, halves
from promptdial.workflows.fix.repeated_tests import count_test
from promptdial.workflows.fix.setting_up import spare_items_of, workshop_for
from promptdial.workflows.fix.trials import Half, Measurement, Trial

_ASKED_IN_SEQUENCE = (
    "An earlier PromptDial stored these answers, and asked one arm after the other. "
    "If the assistant changed in between, that change counts as the remedy's effect. "
    "Before you rely on this result, ask the arms together with `fix --fresh`."
)
_FEWEST_PEOPLE = 2 * SMALLEST_GROUP
_FEWEST_CLUSTERS = 4


@dataclass(frozen=True)
class FixResult:
    """What `fix` tried, and what came of it."""

    model: str
    goal: Goal | None
    remedies: dict[str, dict[str, Any]]  # each candidate's keys and values
    tried: dict[str, Trial]  # on the first half
    chosen: str | None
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
        return _choose_and_confirm(prepared, workshop, asking, aim)


def _choose_and_confirm(
    prepared: PreparedRun,
    workshop: Workshop,
    asking: SideBySide,
    aim: str,
) -> FixResult:
    study = prepared.study
    people = _enough_people(prepared)
    to_try = candidates(study.settings.remedies, workshop)
    prepared = after_pilot(prepared)
    taken = merged(candidate.own_items for candidate in to_try.values())
    prepared = replace(prepared, blocks=without_items(prepared.blocks, taken))

    first_people, held_out_people = halves(
        people,
        prepared.roster.person_groups,
        prepared.roster.clusters,
        prepared.options,
    )
    first_half = Half(prepared, workshop.baseline, first_people, to_try)
    to_follow = first_half.most_to_confirm(held_out_people)
    measured = first_half.measure(asking, "choosing", to_follow)
    goal = _goal(prepared, measured.baseline, aim)

    tried = {name: measured.trial(name, goal) for name in to_try}
    warnings = left_out(study.settings.remedies, workshop)
    warnings += _unsettled_warnings(measured.baseline)
    for trial in tried.values():
        warnings += trial.warnings
    effects = {name: trial.effect for name, trial in tried.items()}
    chosen = choose(effects)

    tasks = [block.task for block in prepared.blocks]
    remedies = {name: candidate.shown(tasks) for name, candidate in to_try.items()}
    held_out = None
    confirmation = None
    if chosen:
        best = {chosen: to_try[chosen]}
        held_out_half = Half(prepared, workshop.baseline, held_out_people, best)
        held_out = held_out_half.measure(asking, "confirming").trial(chosen, goal)
        confirmation = confirm(effects, chosen, held_out.effect, prepared.options)
        warnings += held_out.warnings
        warnings += count_test(
            study, workshop.baseline.name, remedies[chosen], "people"
        )

    reuse = asking.reuse(pooled_as=f"{workshop.baseline.name} and its remedies")
    if any(model.age_unknown for model in reuse):
        warnings.append(_ASKED_IN_SEQUENCE)
    return FixResult(
        model=workshop.baseline.name,
        goal=goal,
        remedies=remedies,
        tried=tried,
        chosen=chosen,
        held_out=held_out,
        confirmation=confirmation,
        record=_record(prepared, warnings, reuse),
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
