"""What `import` tells the user about what it has stored."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from promptdial.core.errors import counted, listed
from promptdial.core.records import Prompt, Task
from promptdial.text.validity import repair_notes, validity
from promptdial.workflows.collect.admission import Admitted


def describe_counts(admitted: Admitted, dropouts: set[str], changed: bool) -> list[str]:
    """Says how many people and prompts came in, and how many people were left out."""
    remaining = admitted.named - admitted.withdrawn - dropouts
    people = counted(len(remaining), "person")
    prompts = counted(len(admitted.prompts), "prompt")
    if changed:
        lines = [f"Imported {people} and {prompts}."]
    else:
        lines = [f"Nothing changed: {people} and {prompts} were already imported."]

    if dropped_out := dropouts - admitted.withdrawn:
        lines.append(f"{counted(len(dropped_out), 'person')} did not finish.")
    if admitted.withdrawn:
        left_out = counted(len(admitted.withdrawn), "person")
        lines.append(f"Left out {left_out} who withdrew.")
    return lines


def describe_scores(imported: int, off_scale: int, scores_file: Path) -> list[str]:
    """Says how many scores came in, how many more were left out, and where they are."""
    scores = counted(imported, "score")
    return [
        f"Imported {scores}; {off_scale} lay off their scale and were left out.",
        f"Their scores are in {scores_file}, for `promptdial analyze`.",
    ]


def describe_prompts(prompts: list[Prompt], tasks: Mapping[str, Task]) -> list[str]:
    """Says which prompts are for an unknown task, were repaired, or are held."""
    lines = []
    unknown_tasks = {prompt.task for prompt in prompts} - set(tasks)
    if unknown_tasks:
        names = listed(sorted(unknown_tasks))
        lines.append(
            f"Kept, but not among the study's tasks: {names}. "
            "Add them, or map them under `tasks` in the mapping."
        )

    known = [prompt for prompt in prompts if prompt.task in tasks]
    checked = [validity(prompt, tasks[prompt.task]) for prompt in known]
    lines += repair_notes(checked)

    held_writers = defaultdict(list)  # by task and problem
    for prompt, prompt_validity in zip(known, checked):
        if prompt_validity.problem:
            held_writers[prompt.task, prompt_validity.problem].append(prompt.person)

    for (task, problem), writers in held_writers.items():
        names = listed(writers)
        lines.append(f"Held for review: {task}, by {names}: {problem}.")
    return lines
