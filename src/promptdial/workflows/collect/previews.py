"""Choosing the item that fills a prompt's placeholders when a person sees it."""

from dataclasses import replace

from promptdial.core.records import Task
from promptdial.study.study import Study


def with_preview(study: Study, task: Task, may_be_scored: bool = False) -> Task:
    """The task, with a `preview` value for each of its placeholders.

    What the task's `preview` lacks is taken from an item that the study does not score,
    so that no writer can fit their prompt to a scored item. If every item is scored, a
    stand-in is shown instead. `may_be_scored` allows any item, for those who only read
    prompts.
    """
    if all(name in task.preview for name in task.placeholders):
        return task
    values = _values_to_show(study, task, may_be_scored)
    values.update(task.preview)
    return replace(task, preview=values)


def _values_to_show(study: Study, task: Task, may_be_scored: bool) -> dict[str, str]:
    datasets = study.datasets(task.name, all_items=True)
    items = datasets[0].items

    # A study scores its items from the front, so the last is the safest to show.
    # Unless it says how many it scores, any of them might be.
    how_many_scored = study.settings.items
    last_is_unscored = isinstance(how_many_scored, int) and len(items) > how_many_scored
    if may_be_scored or last_is_unscored:
        last_item = items[-1]
        return dict(last_item.values)

    study.progress.note(
        f"Every item of '{task.name}' is scored, so none can be shown. "
        "Give the task a `preview`: a made-up value for each placeholder."
    )
    return {name: _stand_in(name) for name in task.placeholders}


def _stand_in(placeholder: str) -> str:
    in_words = placeholder.lower().replace("_", " ")
    return f"(the {in_words} goes here)"
