"""Answers and their keys."""

import pytest

from promptdial.core.calls import Answer, CallSettings, Status
from promptdial.store.answers import answer_key


def test_the_key_of_a_reply_never_changes():
    settings = CallSettings(
        system="Be brief",
        max_tokens=64,
        temperature=1.0,
        top_p=0.9,
        seed=7,
    )

    key = answer_key("server", settings, "Hello", person="007", repeat=2, epoch=1)

    assert key.hex() == "3e432f26efdb4d938b5d5c10cc104457"


def test_the_key_of_likelihoods_never_changes():
    settings = CallSettings(prefill="It is", continuations=("a", "b"))

    key = answer_key("weights", settings, "Hello", person="007", repeat=0, epoch=0)

    assert key.hex() == "5d9b019e2f9766d0bf5f7420d9e3243f"


@pytest.mark.parametrize(
    "answer",
    [
        Answer("Zoë", Status.TRUNCATED, tokens_in=3, tokens_out=4),
        Answer("a", logprobs=(-0.5, -2.0), lengths=(1, 2)),
    ],
)
def test_the_first_answer_for_a_key_comes_back_unchanged(store, answer):
    assert store.answers.get(b"key") is None

    store.answers.keep(b"key", "ann", "routing", answer)
    store.answers.keep(b"key", "ann", "routing", Answer("a later one"))

    assert b"key" in store.answers
    assert store.answers.get(b"key") == answer


def test_half_a_surrogate_pair_does_not_lose_the_answer(store):
    store.answers.keep(b"key", "ann", "routing", Answer("cut \ud83d"))

    assert store.answers.get(b"key").text == "cut ?"
