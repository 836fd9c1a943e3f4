"""Which model is mended, and what its remedies have to work with."""

from collections.abc import Sequence
from dataclasses import replace

from promptdial.core.errors import suggest
from promptdial.remedies.base import Arm, Workshop
from promptdial.running.comparison_epochs import ComparisonEpochs
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.study.study import Study

# The store keeps their epoch under this name.
_OWN_CALLS = "calls of remedies"


def workshop_for(
    study: Study,
    models: Sequence[ConfiguredModel],
    dispatcher: Dispatcher,
    model_name: str | None,
) -> Workshop:
    """With no `model_name`, the first of the models is mended."""
    by_name = {model.name: study.fixes.fixed_model(model) for model in models}
    if not model_name:
        model_name = models[0].name
    if model_name not in by_name:
        hint = suggest(model_name, by_name)
        raise study.error(f"there is no model '{model_name}'. {hint}")
    return Workshop(
        baseline=by_name[model_name],
        models=by_name,
        judge=study.models.judge,
        tasks=study.tasks,
        dispatcher=dispatcher,
        model_named=study.models.under_test,
        text_or_file=study.text_or_file,
        shipped=study.fixes.remedies_of(model_name),
    )


def in_epoch_of(epochs: ComparisonEpochs, workshop: Workshop) -> Workshop:
    """The workshop, with remedies' own calls asked afresh whenever the arms all are."""
    epoch = epochs.for_own_calls(_OWN_CALLS)
    is_shared = epoch == workshop.dispatcher.store.epochs.current
    return workshop if is_shared else replace(workshop, own_epoch=epoch)


def named(arm: Arm, baseline: ConfiguredModel, remedy: str) -> Arm:
    """The arm, with a name for its model that no other arm has."""
    return arm.with_model(replace(arm.model, name=f"{baseline.name} with {remedy}"))
