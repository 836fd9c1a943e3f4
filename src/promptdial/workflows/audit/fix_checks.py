"""Whether a fix suits the study that names it, and what to tell the user."""

from collections.abc import Iterable, Sequence
from itertools import product

from promptdial.core.errors import counted, listed
from promptdial.core.omissions import Omission
from promptdial.core.records import Dataset, Task
from promptdial.remedies.model_names import in_words, is_named
from promptdial.remedies.registry import Candidate
from promptdial.remedies.spare_items import DatasetKey, content_of
from promptdial.running.grid import Block, by_model
from promptdial.shipping.fix_file import CoveredTask, FixFile
from promptdial.shipping.parts import Lines
from promptdial.study.study import Study


def require_fit(study: Study, fix: Candidate, blocks: Sequence[Block]) -> None:
    """Raises if one model's fix could not be applied as it was tested."""
    model = blocks[0].model.name
    covered = study.fixes.by_model[model].file.tasks
    for block in blocks:
        task = block.task
        tested = covered[task.name].labels if task.name in covered else task.labels
        if sorted(tested) != sorted(task.labels):
            raise study.fixes.error(
                model,
                f"It was tested on '{task.name}' with the labels "
                f"{listed(tested) or 'none'}, and the study has "
                f"{listed(task.labels) or 'none'}. Restore those, or remove `fix` and "
                "run `promptdial fix` again.",
            )
    obstacle = fix.obstacle()
    if obstacle:
        problem = f"It cannot apply, as {obstacle}, or remove `fix`."
        raise study.fixes.error(model, problem)


def require_items_left(study: Study, dataset: Dataset) -> None:
    if study.fixes.by_model and not dataset.items:
        raise study.error(
            f"a fix learnt from every item of '{dataset.name}', so none is left to "
            "score. Add items, or raise `items`."
        )


def unguarded_tasks(study: Study, blocks: Sequence[Block]) -> list[Omission]:
    """A pass must not stand for a fix that a renamed task has left behind."""
    omissions = []
    for model, of_model in by_model(blocks):
        fix = study.fixes.by_model.get(model.name)
        if fix is None or not _has_parts_for_tasks(fix.file):
            continue
        asked = {block.task.name: block.task for block in of_model}
        covered = fix.file.tasks
        for old, new in product(covered, asked):
            if old in asked or new in covered:
                continue
            if _are_alike(covered[old], asked[new]):
                omission = Omission(
                    source=f"The model '{model.name}'",
                    what=f"what its fix holds for the task '{old}'",
                    reason=f"the study has '{new}' in its place",
                    remedy=f"Give the task one name in the study and in {fix.name}, "
                    "or remove `fix`.",
                    could_hide_gap=True,
                )
                omissions.append(omission)
    return omissions


def _has_parts_for_tasks(file: FixFile) -> bool:
    remedies = file.remedies
    if "append" in remedies and Lines.under("append", remedies["append"]).by_task:
        return True
    return "examples" in remedies or "calibrate" in remedies


def _are_alike(tested: CoveredTask, task: Task) -> bool:
    same_labels = set(tested.labels) == set(task.labels)
    return same_labels and set(tested.required) == set(task.required)


def learnt_items_notes(study: Study, keys: Iterable[DatasetKey]) -> tuple[str, ...]:
    """A note, if a fix learnt from items of any of these datasets."""
    learnt_from = study.fixes.learnt_from
    by_name = {key[1]: learnt_from[key] for key in keys if key in learnt_from}
    if not by_name:
        return ()
    number = sum(len(set(map(content_of, items))) for items in by_name.values())
    return (
        f"A fix learnt from {counted(number, 'item')} of {listed(by_name)}, so no "
        "model is scored on those.",
    )


def fix_warnings(study: Study, blocks: Sequence[Block]) -> list[str]:
    """Each way in which a fixed model is asked otherwise than when it was tested."""
    warnings = []
    for model, of_model in by_model(blocks):
        if model.name in study.fixes.by_model:
            warnings += _on_the_model(study, of_model[0])
            warnings += _on_the_tasks(study, of_model)
    return warnings


def _on_the_model(study: Study, block: Block) -> list[str]:
    model = block.model
    fix = study.fixes.by_model[model.name]
    tested = fix.file.confirmed_on
    warnings = []
    if not is_named(model, tested.model):
        warnings.append(
            f"{fix.name} was confirmed on {in_words(tested.model)}, and '{model.name}' "
            "is another model, or has another address or other code. The figures in "
            "the file may not hold for it."
        )
    if "system" in fix.file.remedies:
        if block.without_fix().model.system not in (None, model.system):
            warnings.append(
                f"'{model.name}' is asked with the system prompt in {fix.name}, which "
                "is the one that was tested. Its own `system` is not used."
            )
    elif (model.system or None) != (tested.system or None):
        warnings.append(
            f"'{model.name}' is asked with another system prompt than {fix.name} was "
            "confirmed with. The figures in the file may not hold for it."
        )
    return warnings


def _on_the_tasks(study: Study, blocks: Sequence[Block]) -> list[str]:
    model = blocks[0].model.name
    fix = study.fixes.by_model[model]
    tasks = dict.fromkeys(block.task.name for block in blocks)
    uncovered = [task for task in tasks if task not in fix.file.tasks]
    if not uncovered:
        return []
    return [
        f"{fix.name} does not cover {listed(uncovered)}. There '{model}' runs without "
        "the parts that are made for a task (its format line, examples and "
        "calibration), and the rest was not tested."
    ]
