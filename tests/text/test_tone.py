"""Telling commands, questions and statements apart."""

import pytest
from hypothesis import given
from strategies import PROMPTS
from text_accuracy import tone_agreement

from promptdial.text.tone import TONES, tone


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sort this into a queue", "imperative"),
        ("hi, can you sort this", "interrogative"),
        ("I have a ticket. Which queue is it for?", "interrogative"),
        ("Given the ticket below, name its queue.", "imperative"),
        ("I would like a queue for this ticket.", "declarative"),
    ],
)
def test_tone(text, expected):
    assert tone(text) == expected


@given(PROMPTS)
def test_any_prompt_has_a_tone(text):
    assert tone(text) in TONES


def test_tone_agrees_with_the_authors_on_people_it_was_not_tuned_on(data):
    assert tone_agreement(data)["held_out"] >= 0.93
