"""The errors that users see, and the phrases that messages are built from."""

import difflib
from collections.abc import Iterable, Sequence

_MOST_CHARACTERS_COMPARED = 200
_MOST_CHOICES_LISTED = 30


class PromptDialError(Exception):
    """Bad usage or input. The message names the place, the value and the remedy."""

    exit_code = 2


class RunStopped(PromptDialError):
    """Some answers are still missing.

    What has arrived is stored, and the same command resumes.
    """

    exit_code = 4


class Declined(RunStopped):
    """The user said no to the first question about the cost."""


class StudyInUse(PromptDialError):
    """Another process has the study's lock."""


def _by_folded_case(names: Iterable[str]) -> dict[str, str]:
    return {name.casefold(): name for name in names}


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    """A question that offers the nearest known name, if any is near."""
    choices = _by_folded_case(known)
    typed = name.casefold()[:_MOST_CHARACTERS_COMPARED]
    matches = difflib.get_close_matches(typed, choices, n=1)
    if not matches:
        return None
    nearest = choices[matches[0]]
    return f"Did you mean '{nearest}'?"


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them all."""
    choices = _by_folded_case(known).values()
    if not choices:
        return "There are none to choose from."
    question = did_you_mean(name, choices)
    if question:
        return question
    return f"Choose from: {listed(choices, _MOST_CHOICES_LISTED)}."


def listed(names: Iterable[object], most: int = 8) -> str:
    """Users' names for things, shortened to fit a message: "a, b and 3 more"."""
    shortened = [shorten(str(name)) for name in names]
    text = ", ".join(shortened[:most])
    left_out = len(shortened) - most
    if left_out > 0:
        text += f" and {left_out} more"
    return text


def joined(phrases: Sequence[str], conjunction: str) -> str:
    """All of the phrases, as in "a, b or c"."""
    *leading, last = phrases
    if not leading:
        return last
    return f"{', '.join(leading)} {conjunction} {last}"


def shorten(text: str, most: int = 80) -> str:
    """The text on one line, cut to `most` characters."""
    start = text[: most * 4]  # the text may be megabytes long
    line = " ".join(start.split())
    if len(line) <= most:
        return line
    return line[: most - 1] + "…"


def counted(number: int, noun: str) -> str:
    """A number with its noun: "1 person", "1,200 calls"."""
    if number == 1:
        return f"1 {noun}"
    if noun == "person":
        return f"{number:,} people"
    return f"{number:,} {noun}s"


def missing_extra(need: str, extra: str) -> PromptDialError:
    """The error for something that needs an optional part of the installation."""
    install = f'pip install ".[{extra}]"'
    return PromptDialError(
        f"{need} needs the '{extra}' extra. In PromptDial's folder, run: {install}"
    )
