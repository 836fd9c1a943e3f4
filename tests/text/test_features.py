"""Measuring a prompt's wording."""

import pytest
from hypothesis import given
from strategies import PROMPTS
from text_accuracy import tagger_accuracy

from promptdial.text.features import measure, shared_passage, without_passage


def test_features_are_ratios_over_the_words_that_the_writer_chose():
    features = measure("Tell me if it is a happy story, a STORY! [TEXT] Well?")
    expected = {
        "n_words": 11,
        "exclamation_ratio": 1 / 11,
        "type_token_ratio": 9 / 11,
        "pronoun_ratio": 2 / 11,
        "adjective_ratio": 1 / 11,
        "noun_ratio": 2 / 11,
        "capitalized_ratio": 3 / 11,
        "question_ratio": 1 / 11,
        "tone": "imperative",
    }
    assert features == pytest.approx(expected, abs=1e-6)


@given(PROMPTS)
def test_any_prompt_can_be_measured(text):
    assert measure(text)["n_words"] <= len(text)


def test_a_passage_that_everyone_quotes_is_detected_and_removed():
    passage = " ".join(f"word{number}" for number in range(30))
    texts = [
        f"Fix {passage}",
        f"{passage} is wrong",
        f"please mend {passage} thanks",
    ]
    detected = shared_passage(texts)
    remaining_words = [without_passage(text, detected).split() for text in texts]
    assert remaining_words == [
        ["Fix"],
        ["is", "wrong"],
        ["please", "mend", "thanks"],
    ]


def test_the_tagger_on_the_english_web_treebank(data):
    assert tagger_accuracy(data) >= 0.92


def test_the_authors_capitalised_words_are_all_capitals():
    features = measure("I need NO more than A1 Sauce, OK? [TEXT]", all_capitals=True)
    assert features["capitalized_ratio"] == 3 / 8
