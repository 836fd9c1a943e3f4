"""Checking settings against a pydantic model, with errors that people can act on."""

import typing
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import pydantic

from promptdial.core.errors import PromptDialError, shorten, suggest

Lines = Mapping[tuple[str | int, ...], int]


class Strict(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, protected_namespaces=())

    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        for key in data:
            if key in ("api_key", "key", "token"):
                raise ValueError(f"unknown key '{key}'. Keep secrets in the environment, named by 'key_env'.", key)
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {suggest(key, cls.model_fields)}", key)
        return {key: value for key, value in data.items() if value is not None}


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Texts = typing.Annotated[list[str], pydantic.BeforeValidator(_as_list)]
Checked = TypeVar("Checked", bound=Strict)


def _prefixes(place: tuple[str | int, ...]) -> Iterator[tuple[str | int, ...]]:
    return (place[:end] for end in range(len(place), 0, -1))


def checked(model: type[Checked], data: object, source: str, lines: Lines | None = None) -> Checked:
    try:
        return model.model_validate(data)
    except pydantic.ValidationError as failure:
        error = failure.errors()[0]
    place = exact = error["loc"]
    if error["type"] == "value_error":
        problem, *key = error["ctx"]["error"].args
        exact = (*place, *key)
    elif error["type"] == "missing":
        place, problem = place[:-1], f"the key '{place[-1]}' is missing. Add it."
    elif error["type"] in ("model_type", "dict_type"):
        problem = "expected keys with values here, such as {key: value}."
    else:
        problem = f"'{shorten(str(error['input']))}' will not do. {error['msg']}."
    line = next((f", line {lines[part]}" for part in _prefixes(exact) if lines and part in lines), "")
    path = ".".join(str(part + 1 if isinstance(part, int) else part) for part in place)
    raise PromptDialError(f"{source}{line}: {path + ': ' if path else ''}{problem}")
