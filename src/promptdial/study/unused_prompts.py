"""The account of the prompts that do not run, and of the tasks that have none."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from promptdial.core.errors import counted, listed
from promptdial.core.omissions import InputAccount, Omission
from promptdial.core.records import Excluded, Prompt

_MOST_TASKS_NAMED = 4


def account_of_prompts(
    given: Sequence[Prompt],
    usable: Sequence[Prompt],
    excluded: Sequence[Excluded],
    tasks: Collection[str],
) -> InputAccount:
    """Whether single missing prompts could hide a gap is for `PromptsMissing` to say.

    It cannot see a task that has no scores at all, so that is settled here.
    """
    for_other_tasks = Counter(row.task for row in given if row.task not in tasks)
    omissions = list(_of_single_prompts(for_other_tasks, excluded))

    if usable:  # otherwise the study has not begun, and nothing is left out of it
        run = {prompt.task for prompt in usable}
        idle = [task for task in tasks if task not in run]
        written = {exclusion.prompt.task for exclusion in excluded}
        omissions += _of_idle_tasks(idle, written, bool(for_other_tasks))
    return InputAccount(tuple(omissions))


def _of_single_prompts(
    for_other_tasks: Counter[str], excluded: Sequence[Excluded]
) -> Iterator[Omission]:
    if for_other_tasks:
        count = counted(for_other_tasks.total(), "prompt")
        yield Omission(
            source="The prompts",
            what=f"{count} for {listed(for_other_tasks, _MOST_TASKS_NAMED)}",
            reason="the study has no such task",
            remedy="To run them, add it to `tasks`.",
        )
    if excluded:
        yield Omission(
            source="The prompts",
            what=counted(len(excluded), "prompt"),
            reason="they are held or were rejected",
            remedy="`promptdial review` shows them.",
        )


def _of_idle_tasks(
    idle: list[str], written: set[str], may_be_misnamed: bool
) -> Iterator[Omission]:
    all_excluded = [task for task in idle if task in written]
    if all_excluded:
        yield Omission(
            source="The tasks",
            what=listed(all_excluded, _MOST_TASKS_NAMED),
            reason="every prompt is held or was rejected",
            remedy="Mend the prompts, or take the task out of `tasks`.",
            could_hide_gap=True,
        )
    unwritten = [task for task in idle if task not in written]
    if unwritten:
        yield Omission(
            source="The tasks",
            what=listed(unwritten, _MOST_TASKS_NAMED),
            reason="no prompt names them",
            remedy="Check the prompts' names for tasks, or take these out of `tasks`.",
            could_hide_gap=may_be_misnamed,
        )
