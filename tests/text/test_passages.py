"""Whether a quoted passage was left as it was."""

import random

import pytest

from promptdial.core.records import Prompt
from promptdial.tasks.definitions import builtin_tasks
from promptdial.text.passages import quotes_exactly, words_at_first_change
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


SHOPPING = "She buy 3, 4 or 2.5 kilos. It cost alot, about 2 + 20"


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("She", "so she", True),
        ("She", "1 She", True),
        ("kilos. It", "kilos.It", True),
        ("alot, about", "alot ,about", True),
        ("2 + 20", "2+20", True),
        ("buy 3", "buy \u200f3", True),
        ("alot", "a lot", False),
        ("It", "it", False),
        ("3, 4", "3,4", False),
        ("2.5", "2. 5", False),
        ("20", "200", False),
    ],
)
def test_a_retyped_passage_may_differ_only_in_how_it_looks(old, new, is_kept):
    assert quotes_exactly(SHOPPING.replace(old, new), SHOPPING) == is_kept


@pytest.mark.parametrize("passage", PASSAGES)
def test_the_writer_is_shown_the_word_that_they_changed(passage):
    words = passage.split()
    for place, word in enumerate(words):
        retyped = [*words[:place], f"{word[:-1]}%%", *words[place + 1 :]]
        text = f"Help: {' '.join(retyped)}"
        if not quotes_exactly(text, passage):
            shown = words_at_first_change(text, passage)
            assert word.strip(".,?") in shown
            assert len(shown.split()) <= 5
    assert words_at_first_change("Help me.", passage) == ""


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
