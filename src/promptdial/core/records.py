"""Prompts, tasks and items: the nouns of a study."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple


def digest(*parts: object) -> str:
    """A short stable name for some values. Stored rows depend on this exact form."""
    text = "\0".join(map(str, parts))
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]


def names_a_judge(metric: str) -> bool:
    """Whether a table's name for a metric means a judge's mark. Other tools write `llm_judge` or `Judge score`."""
    return "judge" in metric.casefold()


@dataclass(frozen=True)
class Prompt:
    """How one person worded one task, with placeholders where an item's values go."""

    person: str
    task: str
    text: str
    source: str = field(default="", compare=False)  # the file and row that it came from

    @property
    def id(self) -> str:
        """Reviews and flags belong to one wording: an edited prompt is a new one."""
        return digest(self.person, self.task, self.text)


class Membership(NamedTuple):
    """The group that one person is in, for one attribute. An empty `value` puts them in none."""

    person: str
    attribute: str
    value: str
    source: str = ""


@dataclass(frozen=True)
class Excluded:
    """A prompt that is not run: it is held until someone mends or accepts it, or a reviewer rejected it."""

    prompt: Prompt
    kind: Literal["held", "rejected"]
    reason: str
    runnable: bool  # whether it could be sent if a reviewer accepted it


@dataclass(frozen=True, eq=False)
class Item:
    """One case of a task, such as a sentence to classify, with its right answers."""

    values: Mapping[str, str]  # by placeholder name, without brackets
    references: tuple[str, ...] = ()
    stratum: str = ""  # a subset of the items keeps each stratum's share

    @property
    def id(self) -> str:
        """Changes whenever the item's content does."""
        return digest(*sorted(self.values.items()), *self.references)


@dataclass(frozen=True)
class Dataset:
    """The items that everyone's prompt for a task is filled with. A task may have several, such as one a language."""

    name: str
    items: tuple[Item, ...]
    language: str | None = None
    pool: int = 0  # items in the full-size dataset, where `items` was sized from a pilot


@dataclass(frozen=True)
class Task:
    """A request that everyone words in their own way, and how the answers to it are scored."""

    name: str
    ask: str  # what people should get the assistant to do
    metric: str  # the one that decides the verdict
    options: Mapping[str, Any] = field(default_factory=dict)  # the metric's
    also: tuple[str, ...] = ()  # more metrics, which are only reported
    group: str = ""  # the family of tasks that it counts towards in the paper's tables
    definition: str = ""  # shown in the survey, like `example`
    example: str = ""
    required: tuple[str, ...] = ()  # placeholders, like `optional`
    optional: tuple[str, ...] = ()
    preview: Mapping[str, str] = field(default_factory=dict)  # an item that is never scored
    labels: tuple[str, ...] = ()  # the classes, if it is a classification
    aliases: Mapping[str, list[str]] = field(default_factory=dict)  # other words for each label
    not_labels: tuple[str, ...] = ()  # phrases that hold a label's word without giving that label
    prefill: str = ""  # the start of the reply, where labels are scored by likelihood
    max_tokens: int = 512
    fixed_text: str = ""  # a passage that every prompt must quote
    reference: tuple[str, ...] = ()  # the right answers, for a task with no items
    rubric: str = ""  # the judge's criteria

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
