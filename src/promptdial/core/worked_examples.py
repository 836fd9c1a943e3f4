"""Worked examples, in the form in which they are tested and shipped."""

from collections.abc import Sequence

from promptdial.core.calls import Exchange
from promptdial.core.schema import Strict

_OPENING = "Here are some solved examples."
_CLOSING = "Now this request:"


class WorkedExample(Strict):
    """One item, with what is shown of it."""

    request: str
    reply: str
    values: dict[str, str]  # the item's, by which it is kept from being scored


class DatasetExamples(Strict):
    """The examples that everyone is shown before an item of one dataset."""

    task: str
    dataset: str
    examples: list[WorkedExample]


class ExampleSets(Strict):
    """All that the remedy `examples` adds to requests."""

    # As earlier turns of the conversation, or else as text before the user's own.
    as_turns: bool
    datasets: list[DatasetExamples]


def as_turns(examples: Sequence[WorkedExample]) -> tuple[Exchange, ...]:
    return tuple(Exchange(example.request, example.reply) for example in examples)


def as_preface(examples: Sequence[WorkedExample]) -> str:
    """The text that goes before a request, for an assistant that takes only text."""
    if not examples:
        return ""
    solved = [f"{example.request}\nAnswer: {example.reply}" for example in examples]
    return "\n\n".join([_OPENING, *solved, _CLOSING, ""])
