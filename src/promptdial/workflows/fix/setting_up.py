"""Which model is mended, and what its remedies have to work with."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from promptdial.core.errors import suggest
from promptdial.core.records import Item
from promptdial.remedies.base import Arm, Workshop
from promptdial.remedies.spare_items import DatasetKey, SpareItems
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.study.study import Study


def workshop_for(
    study: Study,
    models: Sequence[ConfiguredModel],
    dispatcher: Dispatcher,
    model_name: str | None,
) -> Workshop:
    """With no `model_name`, the first of the models is mended."""
    by_name = {model.name: model for model in models}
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
    )


def spare_items_of(study: Study, blocks: Sequence[Block]) -> SpareItems:
    """What remedies may learn from, if these blocks are to be scored."""

    @cache
    def all_items(key: DatasetKey) -> Sequence[Item]:
        task, name = key
        datasets = study.datasets(task, all_items=True)
        return next(dataset.items for dataset in datasets if dataset.name == name)

    scored = {block.dataset_key: block.dataset.items for block in blocks}
    return SpareItems(scored, all_items)


def named(arm: Arm, baseline: ConfiguredModel, remedy: str) -> Arm:
    """The arm, with a name for its model that no other arm has."""
    return arm.with_model(replace(arm.model, name=f"{baseline.name} with {remedy}"))
