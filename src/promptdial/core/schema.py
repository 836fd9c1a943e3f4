"""Checking settings against a pydantic model, with errors that people can act on."""

from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, NamedTuple, TypeVar

import pydantic
from pydantic_core import ErrorDetails

from promptdial.core.errors import PromptDialError, shorten, suggest

Place = tuple[str | int, ...]
"""The way to a value inside nested settings, such as ("models", "small", "url")."""

Lines = Mapping[Place, int]
"""The line of a file on which each value stands."""

_NAMES_OF_SECRETS = ("api_key", "key", "token")


def check_keys(keys: Iterable[str], known: Collection[str]) -> None:
    """For a validator: raises `ValueError(message, key)` at the first unknown key."""
    for key in keys:
        if key in _NAMES_OF_SECRETS:
            raise ValueError(f"unknown key '{key}'. Keep secrets in the environment, named by 'key_env'.", key)
        if key not in known:
            raise ValueError(f"unknown key '{key}'. {suggest(key, known)}", key)


class Strict(pydantic.BaseModel):
    """Settings in which an unknown key is an error, and a key with no value takes its default.

    A validator may raise `ValueError(message, key)`, so that the error names that key's line.
    """

    model_config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, protected_namespaces=())

    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        check_keys(data, cls.model_fields)
        return {key: value for key, value in data.items() if value is not None}


def as_list(value: Any) -> Any:
    """Lets a single value stand for a list of one."""
    return value if isinstance(value, list) else [value]


Texts = Annotated[list[str], pydantic.BeforeValidator(as_list)]
Checked = TypeVar("Checked", bound=Strict)


class _Problem(NamedTuple):
    text: str
    shown_at: Place  # the place that the message names
    stands_at: Place  # the place whose line it gives


def _in_plain_words(error: ErrorDetails) -> _Problem:
    place = error["loc"]
    if error["type"] == "value_error":
        text, *key = error["ctx"]["error"].args
        return _Problem(text, shown_at=place, stands_at=(*place, *key))
    if error["type"] == "missing":
        text = f"the key '{place[-1]}' is missing. Add it."
        return _Problem(text, shown_at=place[:-1], stands_at=place)
    if error["type"] in ("model_type", "dict_type"):
        text = "expected keys with values here, such as {key: value}."
    else:
        text = f"'{shorten(str(error['input']))}' will not do. {error['msg']}."
    return _Problem(text, shown_at=place, stands_at=place)


def _with_line(source: str, place: Place, lines: Lines) -> str:
    """The source, with the line of the value or else of the nearest one that holds it."""
    while place:
        if place in lines:
            return f"{source}, line {lines[place]}"
        place = place[:-1]
    return source


def _dotted(place: Place) -> str:
    """People count the entries of a list from 1."""
    return ".".join(str(part + 1) if isinstance(part, int) else part for part in place)


def checked(model: type[Checked], data: object, source: str, lines: Lines | None = None) -> Checked:
    """The data as settings. Otherwise raises an error that names `source`, the line and the first problem."""
    try:
        return model.model_validate(data)
    except pydantic.ValidationError as failure:
        problem = _in_plain_words(failure.errors()[0])
    parts = [_with_line(source, problem.stands_at, lines or {})]
    if problem.shown_at:
        parts.append(_dotted(problem.shown_at))
    parts.append(problem.text)
    raise PromptDialError(": ".join(parts))
