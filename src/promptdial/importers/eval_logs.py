"""What all evaluation tools' logs give: a sample's author, and its score."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from promptdial.core.errors import PromptDialError, shorten
from promptdial.tables.json_files import as_cell
from promptdial.tables.table import parse_number, tidy

_PATTERN_FIELD = re.compile(r"(\{(?:person|task|dataset|model)\})")
_EXAMPLE_PATTERN = "{task}_{person}"
_GRADES = {
    "c": 1.0,  # Inspect's correct
    "p": 0.5,  # partly correct
    "i": 0.0,  # incorrect
    "n": 0.0,  # no answer
    "true": 1.0,
    "false": 0.0,
    "yes": 1.0,
    "no": 0.0,
}


class SampleSource(NamedTuple):
    """Whose prompt a sample had, and what it was run on."""

    person: str
    model: str
    task: str
    dataset: str = ""
    repeat: str = ""


class LoggedScore(NamedTuple):
    """A score in a log. It is for one item, or for `n` of them together."""

    origin: SampleSource
    metric: str
    score: float
    where: str
    item: str = ""
    scale: str = ""  # if the log settles it
    n: float = math.nan
    problem: str = ""  # why it is no number, which is an error if its metric decides


class Loss(NamedTuple):
    """Why samples have no score, and how to get one, in the words of an `Omission`."""

    reason: str
    remedy: str


Answer = tuple[SampleSource, str]  # with its item


@dataclass
class Log:
    """What one file holds."""

    path: Path
    scores: list[LoggedScore] = field(default_factory=list)
    unscored: dict[Answer, Loss] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    default_metric: str = ""  # it decides among several, unless the user chooses
    absent: int = 0  # how many samples the run had besides, that were not logged
    same_items_for_all: bool = False  # whether the tool gives everyone every item
    run: str = ""  # a run and its retries have the same
    unfinished: str = ""  # how the run ended, if not at its end

    def answers(self) -> set[Answer]:
        """Those that the log has a record of, whether or not they have a score."""
        scored = {(score.origin, score.item) for score in self.scores}
        return scored | set(self.unscored)


def _template_as_regex(template: str) -> str:
    """The regular expression for a pattern such as "{task}_{person}"."""
    regex = ""
    for piece in _PATTERN_FIELD.split(template):
        if piece == "{person}":
            # Ids hold the separator less often than task names do, so they take as
            # little as they can.
            regex += "(?P<person>.+?)"
        elif _PATTERN_FIELD.fullmatch(piece):
            name = piece.strip("{}")
            regex += f"(?P<{name}>.+)"
        else:
            regex += re.escape(piece)
    return f"^{regex}$"


def _compiled(pattern: str) -> re.Pattern[str]:
    regex = pattern
    if "{person}" in pattern:
        regex = _template_as_regex(pattern)
    try:
        compiled = re.compile(regex)
    except re.error as error:
        raise PromptDialError(
            f"--task-pattern '{pattern}' is not valid ({error}). "
            f"Try '{_EXAMPLE_PATTERN}'."
        ) from None
    if not compiled.groups:
        raise PromptDialError(
            f"--task-pattern '{pattern}' does not mark the person. "
            f"Try '{_EXAMPLE_PATTERN}'."
        )
    return compiled


def _from_task_name(logged: SampleSource, pattern: str, where: str) -> SampleSource:
    """Finds the person in a task's name, by the user's pattern.

    The person is the pattern's group of that name, or else its first group. Unless the
    pattern marks the task too, the task is all the rest of the name.
    """
    name = logged.task
    match = _compiled(pattern).search(name)
    if not match:
        raise PromptDialError(
            f"{where}: the task name '{name}' does not fit --task-pattern '{pattern}'. "
            "Adjust it."
        )
    named_parts = match.groupdict()
    person_part = "person" if "person" in named_parts else 1
    start, end = match.span(person_part)
    rest = name[:start] + name[end:]

    fields = logged._asdict()
    fields["person"] = match[person_part]
    fields["task"] = rest.strip("_- ") or "task"
    for part in SampleSource._fields:
        if named_parts.get(part):
            fields[part] = named_parts[part]
    return SampleSource(**fields)


def _look_up(value: object, dotted_path: str) -> object:
    for key in dotted_path.split("."):
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def _from_field(
    logged: SampleSource, name: str, places: list[object], where: str
) -> SampleSource:
    for place in places:
        value = _look_up(place, name)
        person = tidy(as_cell(value))
        if person:
            return logged._replace(person=person)
    raise PromptDialError(
        f"{where} has nothing in the field '{name}'. "
        "Fill it, or name the one that holds the author in --person-field."
    )


@dataclass(frozen=True)
class Authorship:
    """Where a log says who wrote each prompt.

    No tool has a place for that, so the user tells us.
    """

    field: str | None = None  # its name, with dots for a nested one
    # Of the task's name: a template such as "{task}_{person}", or a regular expression.
    pattern: str | None = None

    def identify(
        self, logged: SampleSource, places: list[object], where: str
    ) -> SampleSource:
        """Adds the person to what the tool logged.

        The field is sought in each of the JSON `places` in turn.
        """
        if self.field:
            return _from_field(logged, self.field, places, where)
        if self.pattern:
            return _from_task_name(logged, self.pattern, where)
        raise PromptDialError(
            f"{where}: this log does not say who wrote the prompt. "
            "Name the field that does (--person-field author), "
            f"or the part of the task name '{logged.task}' that does "
            f"(--task-pattern '{_EXAMPLE_PATTERN}')."
        )


def logged_score(answer: Answer, metric: str, value: object, where: str) -> LoggedScore:
    """The score that a number, a grade or a truth value stands for."""
    text = as_cell(value)
    lowered = text.strip().casefold()
    number = _GRADES.get(lowered, parse_number(lowered))
    origin, item = answer
    if number is None:
        problem = f"the score '{shorten(text)}' is not a number"
        return LoggedScore(origin, metric, math.nan, where, item, problem=problem)
    return LoggedScore(origin, metric, number, where, item)
