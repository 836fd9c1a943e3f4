"""String validity: whether a prompt can be filled and scored as it stands."""

from dataclasses import replace
from typing import NamedTuple

from promptdial.core.errors import listed
from promptdial.core.records import Prompt, Task
from promptdial.text.placeholders import check
from promptdial.text.words import passage_span

OTHER_PASSAGE = (
    "does not quote this task's passage. If it was written for another, "
    "give that passage and its reference in `overrides`"
)


class Validity(NamedTuple):
    prompt: Prompt  # with its placeholders' syntax repaired
    repairs: list[tuple[str, str]]
    problem: str = ""
    reviewable: bool = True  # whether a reviewer may let it run all the same


def validity(prompt: Prompt, task: Task) -> Validity:
    checked = check(prompt.text, task)
    repaired = replace(prompt, text=checked.text)
    strays = f"has the unknown placeholder {listed(checked.strays)}" if checked.strays else ""
    if checked.missing:
        problem = f"lacks the placeholder {listed(checked.missing)}" + (f" and {strays}" if strays else "")
        return Validity(repaired, checked.repairs, problem, reviewable=False)
    if task.fixed_text and not passage_span(checked.text, task.fixed_text):
        return Validity(repaired, checked.repairs, OTHER_PASSAGE, reviewable=False)
    return Validity(repaired, checked.repairs, strays)
