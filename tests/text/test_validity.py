"""Whether a prompt can run as it stands."""

import pytest

from promptdial.core.records import Prompt
from promptdial.tasks.definitions import builtin_tasks
from promptdial.text.validity import validity


def validity_of(task_name, text):
    prompt = Prompt(person="p", task=task_name, text=text)
    return validity(prompt, builtin_tasks()[task_name])


@pytest.mark.parametrize(
    ("task_name", "text"),
    [
        ("machine_translation", "[TEXT] to [LANGUAGE2], again [TEXT]"),
        (
            "sentiment_2class",
            'Reply {"label": "[POSITIVE]"} for <text>[TEXT]</text> [sic]',
        ),
    ],
)
def test_a_valid_prompt_is_left_alone(task_name, text):
    checked = validity_of(task_name, text)
    assert checked.prompt.text == text
    assert checked.problem == ""


@pytest.mark.parametrize(
    ("task_name", "text", "problem", "reviewable"),
    [
        ("hijrah", "Why? [TEXT]", "unknown placeholder [TEXT]", True),
        (
            "arithmetic",
            "Solve: a train leaves at noon with some apples.",
            "`overrides`",
            False,
        ),
        (
            "sentiment_2class",
            "Rate [TXET]",
            "lacks the placeholder [TEXT] and has the unknown placeholder",
            False,
        ),
    ],
)
def test_an_invalid_prompt_has_its_problem_named(task_name, text, problem, reviewable):
    checked = validity_of(task_name, text)
    assert checked.prompt.text == text
    assert problem in checked.problem
    assert checked.reviewable is reviewable
