"""Placeholders, wording features and rule-made variants."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from text_accuracy import tagger_accuracy, tone_agreement

from promptdial.core.records import Prompt
from promptdial.tasks.definitions import builtin_tasks
from promptdial.text.features import measure, shared_passage, without_passage
from promptdial.text.placeholders import check, fill
from promptdial.text.tone import TONES, tone
from promptdial.text.validity import validity
from promptdial.text.variants import RULES, variant

TASKS = builtin_tasks()
SENTIMENT, TRANSLATION = TASKS["sentiment_2class"], TASKS["machine_translation"]
PIECES = ["[TEXT]", "[text]", "{", "}", "[", "]", "<", ">", "TEXT", " ", "\n", "\\1", "{% x %}", "the word", "?", "【"]
PROMPTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.parametrize(
    "token", ["[text]", "[ TEXT ]", "{TEXT}", "{{text}}", "<TEXT>", "[[TEXT]]", "［TEXT］", "【TEXT】"]
)
def test_placeholder_syntax_is_repaired_and_spelling_is_not(token):
    assert check(f"clasify  {token} pls", SENTIMENT) == ("clasify  [TEXT] pls", [(token, "[TEXT]")], [], [])


@pytest.mark.parametrize("token", ["[TXET]", "[insert text here]", "[LANGUAGE]", "[OPTION]", "[PERSON1]"])
def test_an_unknown_placeholder_is_flagged_and_never_guessed(token):
    checked = check(f"Put {token} into [LANGUAGE 2]", TRANSLATION)
    assert (checked.text, checked.missing, checked.strays) == (f"Put {token} into [LANGUAGE2]", ["[TEXT]"], [token])


@pytest.mark.parametrize(
    ("task", "text", "problem"),
    [
        ("machine_translation", "[TEXT] to [LANGUAGE2], again [TEXT]", ""),
        ("sentiment_2class", 'Reply {"label": "[POSITIVE]"} for <text>[TEXT]</text> [sic]', ""),
        ("hijrah", "Why? [TEXT]", "unknown placeholder [TEXT]"),
        ("arithmetic", "Solve: a train leaves at noon with some apples.", "`overrides`"),
    ],
)
def test_validity(task, text, problem):
    found = validity(Prompt("p", task, text), TASKS[task])
    assert found.prompt.text == text and problem in found.problem and bool(found.problem) == bool(problem)


def test_filling_is_one_literal_pass():
    values = {"PASSAGE": r"see [QUESTION] \1 {0}", "QUESTION": "[PASSAGE]?"}
    assert fill("[PASSAGE]|[QUESTION]|{{x}}", values) == r"see [QUESTION] \1 {0}|[PASSAGE]?|{{x}}"
    assert fill("[QUESTION]", values, quoted={"QUESTION"}) == '"[PASSAGE]?"'


@given(PROMPTS, PROMPTS)
def test_any_prompt_fills_as_a_plain_replacement_and_is_changed_only_by_logged_repairs(text, item):
    assert fill(text, {"TEXT": item}) == text.replace("[TEXT]", item)
    checked = check(text, SENTIMENT)
    assert bool(checked.missing) == ("[TEXT]" not in checked.text)
    assert len(checked.text) == len(text) + sum(len(new) - len(old) for old, new in checked.repairs)
    assert tone(text) in TONES and measure(text)["n_words"] <= len(text)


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


def test_features_are_ratios_over_the_writers_own_words():
    found = measure("Tell me if it is a happy story, a STORY! [TEXT] Well?")
    assert found["n_words"] == 11
    counts = {name.removesuffix("_ratio"): round(11 * value) for name, value in found.items() if "ratio" in name}
    assert counts == {
        "exclamation": 1,
        "type_token": 9,
        "pronoun": 2,
        "adjective": 1,
        "noun": 2,
        "capitalized": 3,
        "question": 1,
    }


def test_a_passage_that_everyone_quotes_is_found_and_removed():
    passage = " ".join(f"word{number}" for number in range(30))
    texts = [f"Fix {passage}", f"{passage} is wrong", f"please mend {passage} thanks"]
    assert [without_passage(text, shared_passage(texts)).split() for text in texts] == [
        ["Fix"], ["is", "wrong"], ["please", "mend", "thanks"]
    ]  # fmt: skip


def test_each_rule_makes_its_own_variant():
    made = {rule: variant(rule, "Classify the review [TEXT] as positive or negative.", SENTIMENT, 0) for rule in RULES}
    assert len(set(made.values())) == len(RULES)
    assert made["polite_question"] == "Could you please classify the review [TEXT] as positive or negative?"
    assert made["placeholder_first"].startswith("[TEXT]") and made["placeholder_last"].endswith("[TEXT]")
    assert made["typos"].endswith("as positive or negative.")


@given(PROMPTS, PROMPTS, st.sampled_from(list(RULES)), st.integers(0, 9))
def test_a_variant_is_seeded_and_keeps_its_placeholder(before, after, rule, seed):
    made = variant(rule, f"{before}[TEXT]{after}", SENTIMENT, seed)
    assert "[TEXT]" in made and made == variant(rule, f"{before}[TEXT]{after}", SENTIMENT, seed)


def test_tone_agrees_with_the_authors_labels_on_people_it_was_not_tuned_on(data):
    assert tone_agreement(data)["held_out"] >= 0.93


def test_the_tagger_on_the_english_web_treebank(data):
    assert tagger_accuracy(data) >= 0.92
