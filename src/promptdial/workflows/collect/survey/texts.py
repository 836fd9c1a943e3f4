"""Keyed texts: the survey's own, and those that a study shows in their place.

No template engine sees a researcher's text. A field such as `{count}` is replaced in
one literal pass.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import model_validator
from ruamel.yaml import YAML

from promptdial.core.errors import did_you_mean, listed
from promptdial.core.schema import Strict
from promptdial.study.survey_settings import require_plain_texts

_FIELD = re.compile(r"\{([^{}]*)\}")


def _read_catalogue() -> dict[str, str]:
    return dict(YAML(typ="safe").load(Path(__file__).with_name("texts.yaml")))


CATALOGUE = _read_catalogue()


@dataclass(frozen=True)
class Texts:
    """The texts that one survey shows. Templates call it as `t`."""

    by_key: Mapping[str, str]

    def __call__(self, key: str, **values: object) -> str:
        def value_of(field: re.Match[str]) -> str:
            return str(values.get(field[1], field[0]))

        return _FIELD.sub(value_of, self.by_key[key])


def replacements_schema(known_keys: Collection[str]) -> type["Replacements"]:
    """The schema of the texts that may replace those with these keys."""

    class KnownReplacements(Replacements):
        @model_validator(mode="before")
        @classmethod
        def _from_keyed_texts(cls, texts: dict[str, Any]) -> dict[str, Any]:
            require_plain_texts(texts)
            for key, text in texts.items():
                _check_key(key, known_keys)
                _check_fields(key, text)
            return {"by_key": texts}

    return KnownReplacements


class Replacements(Strict):
    """A study's own texts."""

    by_key: dict[str, str]


def _check_key(key: str, known_keys: Collection[str]) -> None:
    if key not in known_keys:
        guess = did_you_mean(key, known_keys) or "Remove it."
        raise ValueError(
            f"this survey has no text '{key}'. {guess} "
            "`promptdial collect --write-texts FILE` lists them all.",
            key,
        )


def _check_fields(key: str, text: str) -> None:
    """A replacement must have the fields of its original, and no others.

    Where the original has none, braces are only text.
    """
    wanted = {field[0] for field in _FIELD.finditer(CATALOGUE.get(key, ""))}
    written = {field[0] for field in _FIELD.finditer(text)}
    if wanted and written != wanted:
        found = listed(sorted(written)) or "none"
        raise ValueError(
            f"'{key}' must have the fields {listed(sorted(wanted))}, and has {found}. "
            "Keep the words in braces as they are in English.",
            key,
        )
