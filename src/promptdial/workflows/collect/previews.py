"""Choosing the item that fills a prompt's placeholders when it is shown to a person."""

from dataclasses import replace

from promptdial.core.records import Task
from promptdial.study.study import Study


def with_preview(study: Study, task: Task, may_be_scored: bool = False) -> Task:
    """The task, with a `preview` value for each of its placeholders.

    What the task's `preview` lacks is taken from an item that the study does not score, so that no writer can fit
    their prompt to one. If every item is scored, a stand-in is shown instead. `may_be_scored` allows any item, for
    those who only read prompts.
    """
    if all(name in task.preview for name in task.placeholders):
        return task
    values = _values_to_show(study, task, may_be_scored)
    values.update(task.preview)
    return replace(task, preview=values)


def _values_to_show(study: Study, task: Task, may_be_scored: bool) -> dict[str, str]:
    first_dataset = study.datasets(task.name, all_items=True)[0]
    items = first_dataset.items

    # A study scores the first items in this order, so the last is the one most surely left over.
    scored = study.settings.items
    last_is_unscored = isinstance(scored, int) and len(items) > scored
    if may_be_scored or last_is_unscored:
        return dict(items[-1].values)

    study.progress.note(f"Every item of '{task.name}' is scored, so none can be shown. Give the task a `preview`.")
    return {name: _stand_in(name) for name in task.placeholders}


def _stand_in(placeholder: str) -> str:
    in_words = placeholder.lower().replace("_", " ")
    return f"(the {in_words} goes here)"
