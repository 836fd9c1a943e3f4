"""Items to show people. A writer never sees one that is scored."""

from dataclasses import replace

from promptdial.core.records import Task
from promptdial.study.study import Study


def with_preview(study: Study, task: Task, may_be_scored: bool = False) -> Task:
    """The task's own `preview`; else an item beyond the scored subset; else a stand-in."""
    if all(name in task.preview for name in task.placeholders):
        return task
    settings = study.settings
    items = study.datasets(task.name, all_items=True)[0].items
    if may_be_scored or (isinstance(settings.items, int) and len(items) > settings.items):
        values = dict(items[-1].values)
    else:
        values = {name: f"(the {name.lower().replace('_', ' ')} goes here)" for name in task.placeholders}
        study.progress.note(f"Every item of '{task.name}' is scored, so none can be shown. Give the task a `preview`.")
    return replace(task, preview=values | dict(task.preview))
