"""Items to show people, which are never scored."""

from dataclasses import replace

from promptdial.core.records import Task
from promptdial.study.study import Study


def with_preview(study: Study, task: Task) -> Task:
    """The task's own `preview`; else an item beyond the scored subset; else a stand-in."""
    if all(name in task.preview for name in task.placeholders):
        return task
    values = {name: f"(the {name.lower().replace('_', ' ')} goes here)" for name in task.placeholders}
    if isinstance(most := study.settings.items, int):
        (dataset,) = study.definitions[task.name].datasets(study.benchmark_files, study.settings.seed, None)[:1]
        values |= dataset.items[-1].values if len(dataset.items) > most else {}
    return replace(task, preview=values | dict(task.preview))
