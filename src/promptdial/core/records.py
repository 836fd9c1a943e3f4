"""Prompts, tasks and items: the nouns of a study."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from promptdial.core.omissions import InputAccount

# Joins the names of two attributes that are intersected, and the names of their groups.
CROSSED = " × "

# The `scale` of our own scores.
POINTS = "0-100"
FULL_POINTS = 100

# The reference of a question that its passage does not answer.
UNANSWERABLE = "NA"
# Parts the wordings of one fact in a reference: "30 days / a month".
BETWEEN_WORDINGS = " / "

_DIGEST_CHARACTERS = 16


def digest(*parts: object) -> str:
    """A short stable name for some values. Stored rows depend on this exact form."""
    text = "\0".join(map(str, parts))
    checksum = hashlib.sha256(text.encode("utf-8", "replace"))
    return checksum.hexdigest()[:_DIGEST_CHARACTERS]


def names_a_judge(metric: str) -> bool:
    """Whether a table's name for a metric means a judge's mark.

    Other tools write `llm_judge` or `Judge score`.
    """
    return "judge" in metric.casefold()


@dataclass(frozen=True)
class Prompt:
    """How one person worded one task, with placeholders where an item's values go."""

    person: str
    task: str
    text: str
    source: str = field(default="", compare=False)  # its file and row

    @property
    def id(self) -> str:
        """What reviews and flags are stored under. An edited prompt gets a new one."""
        return digest(self.person, self.task, self.text)


class Membership(NamedTuple):
    """The group that one person is in, for one attribute."""

    person: str
    attribute: str
    value: str  # the group's name, or empty if they are in none
    source: str = ""  # its file and row


@dataclass(frozen=True)
class Excluded:
    """A prompt that is not run.

    Either it is held until someone mends or accepts it, or a reviewer rejected it.
    """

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
    # Further values, which a person gives only in a task's `follow_up`.
    details: Mapping[str, str] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """A short name, which changes whenever the item's content does."""
        values = sorted(self.values.items())
        return digest(*values, *self.references)


def item_names(items: Sequence[Item]) -> list[str]:
    """Each item's id. Where several items share one, the second ends in `-2`."""
    seen: Counter[str] = Counter()
    names = []
    for item in items:
        name = item.id
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}-{seen[name]}")
    return names


@dataclass(frozen=True)
class Dataset:
    """The items that everyone's prompt for a task is filled with.

    A task may have several datasets, such as one for each language.
    """

    name: str
    items: tuple[Item, ...]
    language: str | None = None
    # How many items there were in all, if a pilot decided how many of them to use.
    pool: int = 0
    # Of the user's tables that the items came from.
    account: InputAccount = field(default_factory=InputAccount, compare=False)


@dataclass(frozen=True)
class Task:
    """A request that everyone words in their own way, and how answers are scored."""

    name: str
    ask: str  # what people should get the assistant to do
    metric: str  # the one that decides the verdict
    options: Mapping[str, Any] = field(default_factory=dict)  # the metric's
    also: tuple[str, ...] = ()  # more metrics, which are only reported
    group: str = ""  # the family of tasks that it counts towards in the paper's tables
    definition: str = ""  # shown in the survey
    example: str = ""  # shown in the survey
    required: tuple[str, ...] = ()  # the placeholders that a prompt must have
    optional: tuple[str, ...] = ()  # those that it may have
    # The values of an item that the survey shows, and that is never scored.
    preview: Mapping[str, str] = field(default_factory=dict)
    labels: tuple[str, ...] = ()  # the classes, if it is a classification
    # Other words for each label.
    aliases: Mapping[str, list[str]] = field(default_factory=dict)
    # Phrases that hold a label's word without giving that label.
    not_labels: tuple[str, ...] = ()
    prefill: str = ""  # the start of the reply, where labels are scored by likelihood
    max_tokens: int = 512
    fixed_text: str = ""  # a passage that every prompt must quote
    reference: tuple[str, ...] = ()  # the right answers, for a task with no items
    rubric: str = ""  # the judge's criteria
    follow_up: str = ""  # what everyone says when the assistant asks a question back
    turns: int = 0  # how often they say it, at most

    @property
    def placeholders(self) -> tuple[str, ...]:
        return self.required + self.optional

    @property
    def description(self) -> str:
        """The task in neutral words: no participant wrote any of it."""
        paragraphs = [text for text in (self.ask, self.fixed_text) if text]
        return "\n\n".join(paragraphs)


class Outcome(StrEnum):
    """What became of one answer.

    Each outcome but `SCORED` is counted in a column of scores.csv of the same name.
    """

    SCORED = "scored"
    UNREADABLE = "unreadable"
    REFUSED = "refused"
    TRUNCATED = "truncated"
    TOO_LONG = "too_long"
    FAILED = "failed"
    UNJUDGED = "unjudged"


# The outcomes that score zero for the person. A judge's failure is not the model's, so
# an unjudged answer has no score instead.
FAILURES = (
    Outcome.UNREADABLE,
    Outcome.REFUSED,
    Outcome.TRUNCATED,
    Outcome.TOO_LONG,
    Outcome.FAILED,
)
