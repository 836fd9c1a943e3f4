"""Whether a prompt can be filled and scored: what the paper calls string validity."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from promptdial.core.errors import counted, listed
from promptdial.core.records import Prompt, Task
from promptdial.text.passages import is_corrected, keeps_numbers
from promptdial.text.placeholders import PlaceholderCheck, Repair, check
from promptdial.text.words import passage_span

_ANOTHER_PASSAGE = (
    "does not quote this task's passage. If it was written for another, "
    "give that passage and its reference in `overrides`"
)
_MOST_WRITERS_NAMED = 3


class Validity(NamedTuple):
    """A prompt with its placeholders repaired, and whatever is still wrong with it."""

    prompt: Prompt
    repairs: list[Repair]
    problem: str = ""  # completes "The prompt ...", and is empty for a valid one
    reviewable: bool = True  # whether a reviewer may let it run all the same


def validity(prompt: Prompt, task: Task) -> Validity:
    """Checks a prompt against its task.

    Without a required placeholder or the task's passage it can never run. An unknown
    placeholder, or a passage that was changed, is left to a reviewer.
    """
    checked = check(prompt.text, task)
    problem = _placeholder_problem(checked)
    reviewable = True
    if checked.missing:
        reviewable = False
    elif _lacks_passage(checked.text, task):
        problem = _ANOTHER_PASSAGE
        reviewable = False
    elif task.fixed_text and not problem:
        problem = _passage_problem(checked.text, task)
    return Validity(
        prompt=replace(prompt, text=checked.text),
        repairs=checked.repairs,
        problem=problem,
        reviewable=reviewable,
    )


def _lacks_passage(text: str, task: Task) -> bool:
    if not task.fixed_text:
        return False
    return passage_span(text, task.fixed_text) is None


def _passage_problem(text: str, task: Task) -> str:
    """Names a change to the passage after which the task's reference no longer fits."""
    if not keeps_numbers(text, task.fixed_text):
        return "changes the numbers in this task's passage"
    if is_corrected(text, task.fixed_text, task.reference):
        return "corrects this task's passage, which is the model's work"
    return ""


def repair_notes(checked: Iterable[Validity]) -> list[str]:
    """A line for each kind of repair, however many prompts needed it."""
    prompts_by_repair: dict[Repair, list[Prompt]] = defaultdict(list)
    for prompt_validity in checked:
        for repair in dict.fromkeys(prompt_validity.repairs):
            prompts_by_repair[repair].append(prompt_validity.prompt)

    notes = []
    for (written, repaired), prompts in prompts_by_repair.items():
        tasks = listed(dict.fromkeys(prompt.task for prompt in prompts))
        writers = dict.fromkeys(prompt.person for prompt in prompts)
        notes.append(
            f"Repaired {written} to {repaired} in {counted(len(prompts), 'prompt')} "
            f"for {tasks}, by {listed(writers, _MOST_WRITERS_NAMED)}."
        )
    return notes


def _placeholder_problem(checked: PlaceholderCheck) -> str:
    problems = []
    if checked.missing:
        problems.append(f"lacks the placeholder {listed(checked.missing)}")
    if checked.strays:
        problems.append(f"has the unknown placeholder {listed(checked.strays)}")
    return " and ".join(problems)
