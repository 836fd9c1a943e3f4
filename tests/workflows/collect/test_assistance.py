"""The signs that a model wrote a prompt."""

import pytest

from promptdial.core.records import Prompt, Task
from promptdial.store.participants import Signal
from promptdial.workflows.collect.assistance import (
    overlap_flags,
    phrase_sign,
    typing_sign,
)

TASK = Task(name="routing", ask="Route [TEXT].", metric="label", required=("TEXT",))


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("Here’s a clear, short prompt: [TEXT]", "Here's a clear, short prompt"),
        ("You could ask the model to route [TEXT]", "You could ask the model"),
        ("Route [TEXT]. I hope this helps!", "I hope this helps"),
    ],
)
def test_an_assistants_phrase_is_named(text, phrase):
    assert phrase_sign(text) == f'has the phrase "{phrase}"'


def test_a_person_who_quotes_a_customers_request_is_not_flagged():
    assert phrase_sign("Here is a request from a customer: [TEXT]") is None


@pytest.mark.parametrize(
    ("pasted", "seconds", "sign"),
    [
        (0, 30, None),
        (len("[TEXT]") + 50, 30, None),
        (len("[TEXT]") + 51, 30, "was mostly pasted"),
        (0, 2, None),
        (0, 1.9, "was written faster than people type"),
    ],
)
def test_a_prompt_is_judged_by_how_it_was_entered(pasted, seconds, sign):
    prompt = Prompt("ann", TASK.name, "x" * 100 + " [TEXT]")
    signal = Signal(pasted=pasted, seconds=seconds)
    assert typing_sign(prompt, TASK, signal) == sign


def test_overlap_flags_all_of_a_persons_prompts_and_nobody_elses():
    # Three of the four runs of three words are in both.
    references = {"routing": ["which queue is right for this [TEXT]"]}
    copied = Prompt("ann", "routing", "Which queue is right for [TEXT]")
    not_copied = Prompt("ann", "again", "where does it go [TEXT]")
    other_persons = Prompt("bo", "routing", "where does it go [TEXT]")

    flags = overlap_flags(
        [copied, other_persons, not_copied],
        {"routing": TASK, "again": TASK},
        references,
    )

    reason = "the writer's prompts overlap with a model's (most 0.75, mean 0.75)"
    assert flags == [(copied, reason), (not_copied, reason)]
