"""Prompts, tasks and items: the nouns of a study."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple


def digest(*parts: object) -> str:
    """A short stable name for some values. Stored rows depend on this exact form."""
    return hashlib.sha256("\0".join(map(str, parts)).encode("utf-8", "replace")).hexdigest()[:16]


def names_a_judge(metric: str) -> bool:
    """Other tools call a judge's mark `llm_judge`, `Judge score` and the like."""
    return "judge" in metric.casefold()


@dataclass(frozen=True)
class Prompt:
    person: str
    task: str
    text: str
    source: str = field(default="", compare=False)

    @property
    def id(self) -> str:
        """Reviews and flags belong to one wording: an edited prompt is a new one."""
        return digest(self.person, self.task, self.text)


class Membership(NamedTuple):
    """One person's value of one attribute. An empty value puts them in no group."""

    person: str
    attribute: str
    value: str
    source: str = ""


@dataclass(frozen=True)
class Excluded:
    prompt: Prompt
    kind: str  # "held" or "rejected"
    reason: str
    runnable: bool  # whether it could be sent if a reviewer accepted it


@dataclass(frozen=True, eq=False)
class Item:
    values: Mapping[str, str]  # by placeholder name, without brackets
    references: tuple[str, ...] = ()
    stratum: str = ""

    @property
    def id(self) -> str:
        return digest(*sorted(self.values.items()), *self.references)


@dataclass(frozen=True)
class Dataset:
    name: str
    items: tuple[Item, ...]
    language: str | None = None
    pool: int = 0  # items in the full-size dataset, where `items` was sized from a pilot


@dataclass(frozen=True)
class Task:
    name: str
    ask: str
    metric: str
    options: Mapping[str, Any] = field(default_factory=dict)
    also: tuple[str, ...] = ()
    group: str = ""
    definition: str = ""
    example: str = ""
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    preview: Mapping[str, str] = field(default_factory=dict)  # an item that is never scored
    labels: tuple[str, ...] = ()
    aliases: Mapping[str, list[str]] = field(default_factory=dict)
    not_labels: tuple[str, ...] = ()  # phrases that hold a label's word without giving that label
    prefill: str = ""
    max_tokens: int = 512
    fixed_text: str = ""
    reference: tuple[str, ...] = ()
    rubric: str = ""

    @property
    def placeholders(self) -> tuple[str, ...]:
        return self.required + self.optional

    @property
    def description(self) -> str:
        """The task in neutral words: no participant wrote any of it."""
        return "\n\n".join(part for part in (self.ask, self.fixed_text) if part)


class Outcome(StrEnum):
    """What became of one answer. Each but `SCORED` is counted in a column of scores.csv of the same name."""

    SCORED = "scored"
    UNREADABLE = "unreadable"
    REFUSED = "refused"
    TRUNCATED = "truncated"
    TOO_LONG = "too_long"
    UNJUDGED = "unjudged"


# These score zero for the person. A judge's failure is not the model's, so it is missing instead.
FAILURES = (Outcome.UNREADABLE, Outcome.REFUSED, Outcome.TRUNCATED, Outcome.TOO_LONG)

# Joins the names, and the labels, of two attributes that are intersected.
CROSSED = " × "

# The `scale` of our own scores.
POINTS = "0-100"
