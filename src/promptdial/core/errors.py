"""The errors that users see. Each carries its exit code."""

import difflib
from collections.abc import Iterable


class PromptDialError(Exception):
    """Bad usage or input. The message names the place, the value and the remedy."""

    exit_code = 2


class RunStopped(PromptDialError):
    """Some answers are still missing. What has arrived is stored, and the same command resumes."""

    exit_code = 4


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them all."""
    by_folded = {option.casefold(): option for option in known}
    near = difflib.get_close_matches(name.casefold()[:200], by_folded, n=1)
    if near:
        return f"Did you mean '{by_folded[near[0]]}'?"
    return f"Choose from: {listed(by_folded.values(), 30)}." if by_folded else "There are none to choose from."


def listed(names: Iterable[object], most: int = 8) -> str:
    shown = [shorten(str(name)) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def shorten(text: str, most: int = 80) -> str:
    text = " ".join(text[: most * 4].split())
    return text if len(text) <= most else text[: most - 1] + "…"


def counted(number: int, noun: str) -> str:
    plural = "people" if noun == "person" else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def missing_extra(need: str, extra: str) -> PromptDialError:
    return PromptDialError(f"{need} needs the '{extra}' extra. In PromptDial's folder, run: pip install \".[{extra}]\"")
