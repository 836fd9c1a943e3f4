"""Whether a quoted passage was left as it was."""

import random

import pytest

from promptdial.core.records import Prompt
from promptdial.tasks.definitions import builtin_tasks
from promptdial.text.passages import quotes_exactly
from promptdial.text.validity import validity

PASSAGES = [task.fixed_text for task in builtin_tasks().values() if task.fixed_text]


@pytest.mark.parametrize("passage", [*PASSAGES, "It's 5 (or 6)."])
def test_spacing_and_typography_are_no_change_but_any_lost_letter_is(passage):
    draws = random.Random(0)
    for _ in range(20):
        spaces = draws.choice([" ", "\n", "  ", "\u00a0"])
        retyped = passage.replace(" ", spaces).replace("'", "’")
        assert quotes_exactly(f'Help: "{retyped}" thanks', passage)

        letters = [place for place, letter in enumerate(passage) if letter.isalnum()]
        lost = draws.choice(letters)
        assert not quotes_exactly(passage[:lost] + passage[lost + 1 :], passage)


@pytest.mark.parametrize(
    ("name", "old", "new", "problem"),
    [
        ("arithmetic", "18", "180", "changes the numbers in this task's passage"),
        ("arithmetic", "tomatoes", "tomatos", ""),
        ("grammar_correction", "gardner", "gardener", "corrects this task's passage"),
        ("grammar_correction", "leeds", "Leeds", "corrects this task's passage"),
        ("grammar_correction", "cycling", "cyclign", ""),
    ],
)
def test_an_imported_prompt_is_held_for_a_change_but_not_a_slip(
    name, old, new, problem
):
    task = builtin_tasks()[name]
    text = f"In 3 steps: {task.fixed_text.replace(old, new)}"
    checked = validity(Prompt(person="p", task=name, text=text), task)
    assert checked.problem.partition(",")[0] == problem
