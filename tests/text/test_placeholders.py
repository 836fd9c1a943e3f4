"""Checking, repairing and filling placeholders."""

import pytest
from hypothesis import given
from strategies import PROMPTS

from promptdial.tasks.definitions import builtin_tasks
from promptdial.text.placeholders import Repair, check, fill, likely_meant

SENTIMENT = builtin_tasks()["sentiment_2class"]
TRANSLATION = builtin_tasks()["machine_translation"]


@pytest.mark.parametrize(
    "token",
    [
        "[text]",
        "[ TEXT ]",
        "{TEXT}",
        "{{text}}",
        "<TEXT>",
        "[[TEXT]]",
        "［TEXT］",
        "【TEXT】",
    ],
)
def test_placeholder_syntax_is_repaired_and_spelling_is_not(token):
    checked = check(f"clasify  {token} pls", SENTIMENT)
    assert checked.text == "clasify  [TEXT] pls"
    assert checked.repairs == [Repair(written=token, repaired="[TEXT]")]
    assert checked.missing == []
    assert checked.strays == []


@pytest.mark.parametrize(
    "token",
    ["[TXET]", "[insert text here]", "[LANGUAGE]", "[OPTION]", "[PERSON1]"],
)
def test_an_unknown_placeholder_is_flagged_and_never_guessed(token):
    checked = check(f"Put {token} into [LANGUAGE 2]", TRANSLATION)
    assert checked.text == f"Put {token} into [LANGUAGE2]"
    assert checked.missing == ["[TEXT]"]
    assert checked.strays == [token]


@given(PROMPTS)
def test_a_placeholder_is_missing_if_the_repaired_prompt_lacks_it(text):
    checked = check(text, SENTIMENT)
    expected = [] if "[TEXT]" in checked.text else ["[TEXT]"]
    assert checked.missing == expected


@given(PROMPTS)
def test_any_prompt_is_changed_only_by_logged_repairs(text):
    checked = check(text, SENTIMENT)
    expected_length = len(text)
    for repair in checked.repairs:
        expected_length += len(repair.repaired) - len(repair.written)
    assert len(checked.text) == expected_length


def test_filling_is_one_literal_pass():
    values = {"PASSAGE": r"see [QUESTION] \1 {0}", "QUESTION": "[PASSAGE]?"}
    filled = fill("[PASSAGE]|[QUESTION]|{{x}}", values)
    assert filled == r"see [QUESTION] \1 {0}|[PASSAGE]?|{{x}}"
    assert fill("[QUESTION]", values, quoted={"QUESTION"}) == '"[PASSAGE]?"'


@given(text=PROMPTS, value=PROMPTS)
def test_any_prompt_fills_as_a_plain_replacement(text, value):
    assert fill(text, {"TEXT": value}) == text.replace("[TEXT]", value)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("[TEXT] from [LANGAUGE1]", {"[LANGAUGE1]": "[LANGUAGE1]"}),
        ("[TEXT]从language1翻译", {"language1": "[LANGUAGE1]"}),
        ("[TEXT into [LANGUAGE2]", {"TEXT": "[TEXT]"}),
        ("[TEXT] in [LANGUAGE] to [LANGUAGE2]", {"[LANGUAGE]": "[LANGUAGE1]"}),
        ("[TEXT] in [LANGUAGE1] to [LANGUAGE]", {"[LANGUAGE]": "[LANGUAGE2]"}),
        ("[TEXT] for [NAME]", {"[NAME]": None}),
        ("this text, in CONTEXT", {}),
        ("TEXT: {text}", {}),
    ],
)
def test_what_was_likely_meant(text, meant):
    assert likely_meant(text, builtin_tasks()["machine_translation"]) == meant


def test_an_invisible_mark_does_not_spoil_a_placeholder():
    checked = check("ما رأيك في [\u200eTEXT\u200f]", SENTIMENT)
    assert checked.text == "ما رأيك في [TEXT]"
    assert checked.missing == checked.strays == []
