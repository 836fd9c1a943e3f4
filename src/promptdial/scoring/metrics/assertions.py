"""The metric `assertions`, which marks a reply as promptfoo does.

An item's one reference is its test, as the JSON of an `assert-set`.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple

import regex
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from rapidfuzz.distance import Levenshtein

from promptdial.core.errors import PromptDialError, shorten
from promptdial.core.records import Dataset, Item, Task
from promptdial.core.schema import Strict
from promptdial.scoring.metrics.base import MeanMetric

SET = "assert-set"
_USUAL_EDITS = 5
_MOST_OBJECTS_TRIED = 100
_SECONDS_FOR_A_PATTERN = 5
_START_OF_OBJECT = regex.compile(r'\{\s*["}]')
_LISTED_TEXT = regex.compile(r'\s*(?:"([^"]*)"\s*(?=,|$)|([^,]+))')
_PIECE_OF_PATTERN = regex.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\$", regex.DOTALL)
# Where JavaScript's patterns differ from those of Python's ASCII mode.
_AS_IN_JAVASCRIPT = {"$": r"\Z", r"\s": r"(?u:\s)", r"\S": r"(?u:\S)"}


class Assertion(BaseModel):
    """A check of a reply, or a set of them, with the keys that promptfoo gives it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    type: str
    value: Any = None
    weight: float = Field(1, ge=0)
    threshold: float | None = None
    members: tuple["Assertion", ...] = Field((), alias="assert")

    @classmethod
    def checked(cls, fields: object, where: str) -> "Assertion":
        """Refuses a key that we cannot apply, such as `transform`."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            keys = [key for key in first["loc"] if isinstance(key, str)]
            key = keys[-1] if keys else "assert"
            raise PromptDialError(
                f"{where}: `{key}` in a promptfoo assertion cannot be applied "
                f"({first['msg']}). Correct it, or remove it."
            ) from None

    @classmethod
    def from_json(cls, text: str, where: str) -> "Assertion":
        """Reads what `as_json` wrote."""
        try:
            return cls.model_validate_json(text)
        except ValidationError:
            raise PromptDialError(
                f"{where}: '{shorten(text)}' is not one of promptfoo's tests. "
                "Name a file of them as the task's `data`, or use another metric."
            ) from None

    def as_json(self) -> str:
        """The form in which it is an item's reference."""
        return self.model_dump_json(by_alias=True, exclude_defaults=True)

    @property
    def kind(self) -> str:
        """Its type without `not-`."""
        return self.type.removeprefix("not-")

    @property
    def texts(self) -> list[str]:
        """A value that is a list, or a text with commas between its parts."""
        if isinstance(self.value, list):
            return self.value
        parts = _LISTED_TEXT.findall(self.value)
        return [text for quoted, bare in parts if (text := quoted or bare.strip())]

    def __str__(self) -> str:
        if self.value is None:
            return self.type
        if isinstance(self.value, str):
            return f"{self.type}: {self.value}"
        return f"{self.type}: {json.dumps(self.value, ensure_ascii=False)}"


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)


def _comparable(value: Any) -> Any:
    """Users' files are read with numbers as text, so 5 and "5" are alike here."""
    if isinstance(value, dict):
        return {key: _comparable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_comparable(inner) for inner in value]
    if isinstance(value, bool):
        return str(value).lower()
    with suppress(TypeError, ValueError, OverflowError):
        return float(value)
    return value


def _is_json(reply: str, assertion: Assertion) -> bool:
    try:
        _DECODER.decode(reply)
    except (ValueError, RecursionError):
        return False
    return True


def _contains_json(reply: str, assertion: Assertion) -> bool:
    for start in islice(_START_OF_OBJECT.finditer(reply), _MOST_OBJECTS_TRIED):
        with suppress(ValueError, RecursionError):
            _DECODER.raw_decode(reply, start.start())
            return True
    return False


def _equals(reply: str, assertion: Assertion) -> bool:
    if isinstance(assertion.value, str):
        return reply == assertion.value
    try:
        return _comparable(_DECODER.decode(reply)) == _comparable(assertion.value)
    except (ValueError, RecursionError):
        return False


def _pattern(written: str) -> regex.Pattern:
    translated = _PIECE_OF_PATTERN.sub(
        lambda piece: _AS_IN_JAVASCRIPT.get(piece[0], piece[0]), written
    )
    return regex.compile(translated, regex.ASCII)


def _matches(reply: str, assertion: Assertion) -> bool:
    try:
        found = _pattern(assertion.value).search(reply, timeout=_SECONDS_FOR_A_PATTERN)
    except TimeoutError:
        raise PromptDialError(
            f"The promptfoo assertion '{shorten(str(assertion))}' takes too long on a "
            "reply. Simplify its pattern."
        ) from None
    return found is not None


def _is_near(reply: str, assertion: Assertion) -> bool:
    edits = _USUAL_EDITS if assertion.threshold is None else assertion.threshold
    return Levenshtein.distance(reply, assertion.value) <= edits


def _found(reply: str, assertion: Assertion) -> list[bool]:
    """Whether the reply holds each of the texts that an assertion lists."""
    is_list = assertion.kind.endswith(("-any", "-all"))
    texts = assertion.texts if is_list else [assertion.value]
    if assertion.kind.startswith("icontains"):
        reply = reply.lower()
        texts = [text.lower() for text in texts]
    return [text in reply for text in texts]


def _has_any(reply: str, assertion: Assertion) -> bool:
    return any(_found(reply, assertion))


def _has_all(reply: str, assertion: Assertion) -> bool:
    return all(_found(reply, assertion))


def _starts_with(reply: str, assertion: Assertion) -> bool:
    return reply.startswith(assertion.value)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value != ""


def _are_texts(value: object) -> bool:
    values = value if isinstance(value, list) else [value]
    return bool(values) and all(map(_is_text, values))


class _Check(NamedTuple):
    holds: Callable[[str, Assertion], bool]
    takes: Callable[[object], bool]  # whether a value is one that it can apply


_CHECKS = {
    "equals": _Check(_equals, lambda value: isinstance(value, str | list | dict)),
    "contains": _Check(_has_all, _is_text),
    "icontains": _Check(_has_all, _is_text),
    "contains-all": _Check(_has_all, _are_texts),
    "icontains-all": _Check(_has_all, _are_texts),
    "contains-any": _Check(_has_any, _are_texts),
    "icontains-any": _Check(_has_any, _are_texts),
    "starts-with": _Check(_starts_with, _is_text),
    "regex": _Check(_matches, _is_text),
    "levenshtein": _Check(_is_near, _is_text),
    # With a value, these two check a schema.
    "is-json": _Check(_is_json, lambda value: not value),
    "contains-json": _Check(_contains_json, lambda value: not value),
}


def _check_applicable(assertion: Assertion, where: str) -> None:
    if assertion.type == SET:
        if not any(member.weight for member in assertion.members):
            raise PromptDialError(
                f"{where} has no promptfoo assertion with any weight, "
                "so all replies would score alike. Add one."
            )
        for member in assertion.members:
            _check_applicable(member, where)
        return
    check = _CHECKS.get(assertion.kind)
    if check is None or not check.takes(assertion.value):
        raise PromptDialError(
            f"{where}: '{shorten(str(assertion))}' is a promptfoo assertion that "
            "cannot be applied. Correct or remove it, score the task with "
            "`metric: judge` or a function of your own, "
            "or run promptfoo and `analyze` its results."
        )
    if assertion.kind == "regex":
        try:
            _pattern(assertion.value)
        except regex.error as error:
            raise PromptDialError(
                f"{where}: '{shorten(str(assertion))}' is not valid ({error}). "
                "Correct the pattern."
            ) from None


class _Grade(NamedTuple):
    score: float
    passes: bool


def _grade(reply: str, assertion: Assertion) -> _Grade:
    if assertion.type != SET:
        is_negated = assertion.kind != assertion.type
        holds = _CHECKS[assertion.kind].holds(reply, assertion) != is_negated
        return _Grade(float(holds), passes=holds or assertion.weight == 0)

    members = assertion.members
    grades = [_grade(reply, member) for member in members]
    total = sum(grade.score * member.weight for grade, member in zip(grades, members))
    score = total / sum(member.weight for member in members)
    if assertion.threshold:
        return _Grade(score, passes=score >= assertion.threshold)
    return _Grade(score, passes=all(grade.passes for grade in grades))


@lru_cache(maxsize=4096)
def _test_in(reference: str) -> Assertion:
    return Assertion.model_validate_json(reference)


class Assertions(MeanMetric):
    """The weighted share of a test's assertions that hold, or whether it passes."""

    class Options(Strict):
        """`pass` wants every assertion to hold, or the test's `threshold` to be met."""

        by: Literal["score", "pass"] = "score"

    options: Options

    def __init__(self, task: Task, dataset: Dataset) -> None:
        super().__init__(task, dataset)
        for item in dataset.items:  # those of a task that has no `data`, or a benchmark
            self.read_reference(item.references[0], f"Task '{task.name}'")

    @classmethod
    def read_reference(cls, reference: str, where: str) -> Assertion:
        test = Assertion.from_json(reference, where)
        _check_applicable(test, where)
        return test

    def accepts_declining(self, item: Item) -> bool:
        """A test may well expect a refusal, so its assertions alone decide."""
        return True

    def value(self, answer: str, item: Item) -> float:
        grade = _grade(answer, _test_in(item.references[0]))
        return grade.score if self.options.by == "score" else float(grade.passes)
