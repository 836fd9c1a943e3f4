"""A baseline that scored items which a model's fix has since learnt from."""

from dataclasses import replace

import pandas as pd

from promptdial.core.errors import PromptDialError
from promptdial.core.records import Item, digest
from promptdial.core.scores import CELL
from promptdial.running.grid import Block
from promptdial.running.sending import send_and_score
from promptdial.workflows.audit.blocks import score_table
from promptdial.workflows.audit.preparing import PreparedRun
from promptdial.workflows.audit.reading_record import reading_id
from promptdial.workflows.check.baseline import Baseline
from promptdial.workflows.check.stored_baseline import as_scored_in, baselines_block


def on_remaining_items(baseline: Baseline, prepared: PreparedRun) -> Baseline:
    """The baseline without those items, scored again from its answers in the store."""
    study = prepared.study
    saved_digests = baseline.item_digests
    digests = dict(saved_digests)
    for block in prepared.blocks:
        name = block.dataset.name
        if block.dataset_key not in study.fixes.learnt_from:
            continue
        datasets = study.datasets(block.task.name)
        every_item = next(each.items for each in datasets if each.name == name)
        if saved_digests.get(name) != digest(*(item.id for item in every_item)):
            continue  # it has the remaining items already, or quite other ones
        digests[name] = prepared.item_digests[name]
        if _scored_a_learnt_item(baseline, block, every_item):
            baseline = _rescored(baseline, block, prepared)

    return replace(baseline, item_digests=digests)


def _scored_a_learnt_item(
    baseline: Baseline, block: Block, every_item: tuple[Item, ...]
) -> bool:
    """A pilot may have chosen only the first items, which a fix takes last."""
    rows = baseline.rows_of(block)
    if rows.empty:
        return False
    whole = replace(block, dataset=replace(block.dataset, items=every_item))
    scored = [item.id for item in as_scored_in(rows, whole).dataset.items]
    return scored != [item.id for item in as_scored_in(rows, block).dataset.items]


def _rescored(baseline: Baseline, block: Block, prepared: PreparedRun) -> Baseline:
    study = prepared.study
    saved = baseline.rows_of(block)
    earlier = baselines_block(baseline, block, prepared.dispatcher)
    has_marks = "corrected" in saved and saved["corrected"].notna().any()
    if earlier is None or has_marks:
        raise PromptDialError(
            f"{baseline.path} scored items of '{block.dataset.name}' that a fix has "
            "learnt from, and it cannot be scored without them from this store. Save a "
            "new baseline: move `fix` to a second entry of the model, and `run`. Or, "
            "to guard the fixed system from now on, `run` the study as it is."
        )
    offline = study.dispatcher(offline=True)
    (scores,) = send_and_score([earlier], offline, study.models.judge)
    rescored = score_table(scores.rows)
    others = baseline.scores.drop(saved.index)
    shared = rescored[rescored.columns.intersection(others.columns)]
    key = (block.model.name, *block.dataset_key)
    return replace(
        baseline,
        scores=pd.concat([others, shared]).sort_values(CELL, ignore_index=True),
        readings=baseline.readings | {key: {reading_id(earlier)}},
    )
