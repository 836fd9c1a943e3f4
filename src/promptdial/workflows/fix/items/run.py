"""The steps of `fix` on items: set a goal, try every candidate, confirm the best."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from promptdial.core.errors import Declined, counted
from promptdial.remedies.base import Step, Workshop
from promptdial.remedies.registry import Candidate, candidates, left_out
from promptdial.remedies.spare_items import SpareItems
from promptdial.report.run_record import RunRecord
from promptdial.report.unsettled_sentences import unsettled_sentence
from promptdial.running.comparison_epochs import ComparisonEpochs
from promptdial.running.interleaving import across_arms_and_prompts
from promptdial.running.side_by_side import SideBySide
from promptdial.study.study import Study
from promptdial.workflows.audit.describing import describe_models, new_record
from promptdial.workflows.fix.items.confirming import ItemConfirmation, confirm
from promptdial.workflows.fix.items.goals import ItemGoal, choose_goal
from promptdial.workflows.fix.items.halves import halves
from promptdial.workflows.fix.items.points import ItemPoints
from promptdial.workflows.fix.items.trials import (
    ItemHalf,
    ItemTrial,
    Measurement,
    compare,
    unsettled_in,
)
from promptdial.workflows.fix.repeated_tests import count_test
from promptdial.workflows.fix.rounds import CHOOSING, Rounds
from promptdial.workflows.fix.set_aside import (
    SetAside,
    without_own_units,
)
from promptdial.workflows.fix.setting_up import in_epoch_of, workshop_for
from promptdial.workflows.stress.run import STAGE
from promptdial.workflows.stress.sources import wordings_to_ask
from promptdial.workflows.stress.wordings import COMPARISON, StressPlan, own_words


@dataclass(frozen=True)
class ItemFixResult:
    """What `fix` tried on a study of wordings, and what came of it."""

    model: str
    aim: str
    plan: StressPlan
    margin: float
    baseline: ItemPoints  # on the first half
    remedies: dict[str, dict[str, Any]]  # each candidate's keys and values
    set_aside: SetAside
    record: RunRecord
    goal: ItemGoal | None = None  # None if no wording loses
    tried: dict[str, ItemTrial] = field(default_factory=dict)  # on the first half
    pair: str | None = None  # the one among them that is the best two together
    chosen: str | None = None
    candidate: Candidate | None = None  # the chosen one
    steps: list[Step] = field(default_factory=list)  # to deploy it
    held_out: ItemTrial | None = None  # the chosen one, on the other half
    confirmation: ItemConfirmation | None = None

    @property
    def confirmed(self) -> bool:
        """Whether the chosen remedy also worked on the held-out items."""
        return self.confirmation is not None and self.confirmation.confirmed


def fix_wordings(
    study: Study,
    model_name: str | None,
    aim: str,
    *,
    fresh: bool = False,
) -> ItemFixResult:
    """Tries every candidate on half the items, and the best of them on the rest.

    The arguments are those of `fix` for people. `choose_goal` takes the `aim`.
    """
    dispatcher = study.dispatcher()
    # A wrong remedy must stop it before a server is probed, or variants are written.
    models = study.models.all_under_test(probe=False)
    workshop = workshop_for(study, models, dispatcher, model_name)
    unprobed = partial(study.models.under_test, probe=False)
    rehearsal = replace(workshop, model_named=unprobed, own_words={})
    candidates(study.settings.remedies, rehearsal)

    plan = wordings_to_ask(study, study.settings.stress, dispatcher)
    models = study.models.all_under_test()
    workshop = workshop_for(study, models, dispatcher, model_name)
    epochs = ComparisonEpochs(study.store, f"fix {workshop.baseline.name}")
    with epochs.in_use(fresh):
        workshop = in_epoch_of(epochs, _for_wordings(workshop, plan))
        return _Search(study, plan, workshop, aim).run(epochs)


def _for_wordings(workshop: Workshop, plan: StressPlan) -> Workshop:
    by_key = {(each.task.name, each.dataset.name): each for each in plan.datasets}
    return replace(
        workshop,
        tasks={worded.task.name: worded.task for worded in plan.datasets},
        own_words=own_words(plan.datasets),
        spare=SpareItems({key: by_key[key].dataset.items for key in by_key}),
        standard_templates={key: by_key[key].wordings[0].template for key in by_key},
    )


class _Search:
    """One search for a fix. Making it finds bad input, and asks no model."""

    def __init__(
        self, study: Study, plan: StressPlan, workshop: Workshop, aim: str
    ) -> None:
        self._study = study
        self._plan = plan
        self._workshop = workshop
        self._aim = aim
        self._model = workshop.baseline.name
        self._tasks = [worded.task for worded in plan.datasets]
        self._to_try = candidates(study.settings.remedies, workshop)
        # All items are dealt, so that their halves do not depend on the remedies.
        whole_first, _ = halves(study, plan.datasets)
        self._whole_first = ItemHalf(study, workshop, plan.datasets, whole_first)
        datasets, self._set_aside = without_own_units(plan.datasets, self._to_try)
        first, held_out = halves(study, datasets)
        self._first = ItemHalf(study, workshop, datasets, first)
        self._held_out = ItemHalf(study, workshop, datasets, held_out)

    def run(self, epochs: ComparisonEpochs) -> ItemFixResult:
        settled = None if epochs.is_fresh else self._with_no_loss_on_record(epochs)
        return settled or self._choose_and_confirm(self._asking(epochs))

    def _asking(self, epochs: ComparisonEpochs) -> SideBySide:
        workshop = self._workshop
        matcher = across_arms_and_prompts
        return SideBySide(workshop.dispatcher, workshop.judge, epochs, matcher)

    def _with_no_loss_on_record(self, own: ComparisonEpochs) -> ItemFixResult | None:
        """Spares every call if the stored answers show nothing to mend.

        Those of `stress` can say that, though they are no fair match for a remedy's.
        """
        of_stress = ComparisonEpochs(self._study.store, COMPARISON)
        records = (
            (own, CHOOSING, self._whole_first, SetAside(0, 0)),
            (own, CHOOSING, self._first, self._set_aside),
            (of_stress, STAGE, self._whole_first, SetAside(0, 0)),
        )
        for epochs, stage, half, set_aside in records:
            asking = self._asking(epochs)
            if baseline := half.stored_baseline(asking, stage):
                if choose_goal(baseline.points, self._aim):
                    return None
                result = self._result(baseline, asking, warnings=[])
                return replace(result, set_aside=set_aside)
        return None

    def _choose_and_confirm(self, asking: SideBySide) -> ItemFixResult:
        rounds = Rounds(self._first, self._held_out, self._to_try, asking)
        if not rounds.is_first_stored:
            self._tell_the_cost(rounds)

        baseline, remedied = rounds.try_each()
        goal = choose_goal(baseline.points, self._aim)
        if goal is None:
            return self._result(baseline, asking, warnings=[])

        options = self._study.settings
        on_goal = partial(compare, goal=goal, margin=options.margin)
        choice = rounds.settle(baseline, remedied, on_goal)
        warnings = [line for trial in choice.tried.values() for line in trial.warnings]
        if choice.chosen is None or choice.held_out is None:
            result = self._result(baseline, asking, warnings)
            return replace(result, goal=goal, tried=choice.tried)

        candidate = choice.candidates[choice.chosen]
        steps = candidate.steps(self._tasks)
        first = choice.tried[choice.chosen]
        warnings += choice.held_out.warnings
        warnings += self._count_test(steps, goal)
        return replace(
            self._result(baseline, asking, warnings),
            remedies=self._shown(choice.candidates),
            goal=goal,
            tried=choice.tried,
            pair=choice.pair,
            chosen=choice.chosen,
            candidate=candidate,
            steps=steps,
            held_out=choice.held_out,
            confirmation=confirm(first.effect, choice.held_out.effect, options),
        )

    def _tell_the_cost(self, rounds: Rounds[Measurement]) -> None:
        """With no bill to ask about, it asks to go on: a function may well pay."""
        first = f"{counted(len(self._first.units), 'item')} in every wording"
        progress = self._study.progress
        progress.note(rounds.cost_sentence(first, len(self._held_out.units)))
        whole = rounds.whole
        question = f"Make up to {counted(whole.calls, 'call')}?"
        if not whole.billed.calls and not progress.confirm(question):
            raise Declined("Nothing was sent.")

    def _count_test(self, steps: list[Step], goal: ItemGoal) -> list[str]:
        """Another goal or another split is one more chance, as another remedy is."""
        test = {
            "remedy": steps,
            "goal": sorted((gap.worse, gap.better) for gap in goal.gaps),
            "seed": self._study.settings.seed,
        }
        return count_test(self._study, self._model, test, "items")

    def _shown(self, tried: Mapping[str, Candidate]) -> dict[str, dict[str, Any]]:
        return {name: candidate.shown(self._tasks) for name, candidate in tried.items()}

    def _result(
        self, baseline: Measurement, asking: SideBySide, warnings: list[str]
    ) -> ItemFixResult:
        """The result but for the goal and the trials."""
        study = self._study
        plan = self._plan
        warnings = [
            *left_out(study.settings.remedies, self._workshop),
            *baseline.warnings,
            *_unsettled_warnings(baseline),
            *warnings,
        ]
        record = replace(
            new_record(study),
            notes=[*plan.notes, *plan.account.notes],
            omissions=plan.account.omissions,
            warnings=list(dict.fromkeys(warnings)),
            reuse=asking.reuse(pooled_as=f"{self._model} and its remedies"),
            models=describe_models(study, list(self._workshop.models.values())),
        )
        return ItemFixResult(
            model=self._model,
            aim=self._aim,
            plan=plan,
            margin=study.settings.margin,
            baseline=baseline.points,
            remedies=self._shown(self._to_try),
            set_aside=self._set_aside,
            record=record,
        )


def _unsettled_warnings(baseline: Measurement) -> list[str]:
    replies = unsettled_in(baseline.scored)
    if replies is None:
        return []
    consequence = "so some wordings may be served better than their scores say"
    return [unsettled_sentence(replies, "the replies with no remedy", consequence)]
