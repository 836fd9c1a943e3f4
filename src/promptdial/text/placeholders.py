"""Checking, repairing and filling placeholders such as [TEXT]. No template engine ever sees people's text."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from promptdial.core.records import Task

_PLACEHOLDER = re.compile(r"\[([A-Z][A-Z0-9_]*)\]")

# The brackets that people put around a placeholder's name. Doubled ones come first, so that they match whole.
_CLOSING_BRACKETS = {
    "[[": "]]",
    "{{": "}}",
    "[": "]",
    "{": "}",
    "<": ">",
    "［": "］",
    "【": "】",
    "｛": "｝",
    "＜": "＞",
}
_SQUARE_BRACKETS = ("[", "［", "【")
_INSIDE_BRACKETS = r"([^\[\]{}<>［］【】｛｝＜＞\n]{1,60})"
_IN_EACH_KIND_OF_BRACKET = [
    re.escape(opening) + _INSIDE_BRACKETS + re.escape(closing) for opening, closing in _CLOSING_BRACKETS.items()
]
_BRACKETED = re.compile("|".join(_IN_EACH_KIND_OF_BRACKET))
_CLOSING_TAG = re.compile(r"</([^<>\n]{1,60})>")
_SEPARATORS = re.compile(r"[\s_-]+")

# Signs that something in brackets was meant as a placeholder.
_FAMILIAR_NAMES = {"TEXT", "LANGUAGE", "LANGUAGE1", "LANGUAGE2", "QUESTION", "OPTIONS", "PASSAGE", "REQUIREMENT"}
_IN_CAPITALS = re.compile(r"[A-Z][A-Z_ ]+[A-Z0-9]\d*")
_FILL_ME_IN = re.compile(r"^(insert|paste|enter|put)\b|\bhere$", re.IGNORECASE)
_LETTERS_TO_ALLOW_TWO_SLIPS = 7


class Repair(NamedTuple):
    """A placeholder whose syntax was put right, such as `{text}` to `[TEXT]`."""

    written: str
    repaired: str


class PlaceholderCheck(NamedTuple):
    """How a prompt's placeholders compare with those of its task."""

    text: str  # with placeholder syntax repaired, and nothing else changed
    repairs: list[Repair]
    missing: list[str]  # required by the task, and not in the text
    strays: list[str]  # meant as placeholders, and not known to the task


def named_in(text: str) -> tuple[str, ...]:
    """Lists the names of a text's placeholders, once each and in order."""
    names = _PLACEHOLDER.findall(text)
    return tuple(dict.fromkeys(names))


def without_placeholders(text: str) -> str:
    return _PLACEHOLDER.sub(" ", text)


def stem(text: str, varying: Collection[str]) -> str:
    """Returns the text before the first placeholder that changes from item to item, or "" if none does."""
    for placeholder in _PLACEHOLDER.finditer(text):
        if placeholder[1] in varying:
            return text[: placeholder.start()]
    return ""


@lru_cache(maxsize=8192)
def _pieces(text: str) -> list[str]:
    """Splits a text into literal pieces, at the even places, and placeholders' names, at the odd ones."""
    return _PLACEHOLDER.split(text)


def fill(text: str, values: Mapping[str, str], quoted: Collection[str] = ()) -> str:
    """Puts values in the place of their placeholders, with quotation marks around those named in `quoted`.

    It makes a single pass, so a value that itself holds a placeholder is left as it is.
    """
    pieces = _pieces(text).copy()
    for place in range(1, len(pieces), 2):
        name = pieces[place]
        if name not in values:
            pieces[place] = f"[{name}]"
        elif name in quoted:
            pieces[place] = f'"{values[name]}"'
        else:
            pieces[place] = values[name]
    return "".join(pieces)


def check(text: str, task: Task) -> PlaceholderCheck:
    """Repairs the syntax of a prompt's placeholders, and lists any that are missing or unknown.

    Brackets, case and spacing are repaired. Spelling never is, as that would be a guess.
    """
    placeholders = {_squeezed(name): f"[{name}]" for name in task.placeholders}
    closed_tags = {_squeezed(tag) for tag in _CLOSING_TAG.findall(text)}
    written_properly = {_squeezed(name) for name in named_in(text)}
    repairs = []
    strays = []

    def repair(bracketed: re.Match[str]) -> str:
        token = bracketed[0]
        inside = bracketed[bracketed.lastindex or 0]  # each kind of bracket has its own group
        name = _squeezed(inside)
        is_tag = token.startswith("<")
        if is_tag and name in closed_tags:
            return token
        if name not in placeholders:
            if _is_stray(token, inside, task):
                strays.append(token)
            return token
        # Beside a proper [TEXT], a `<text>` is more likely the layout asked of the reply.
        if is_tag and name in written_properly:
            return token
        placeholder = placeholders[name]
        if token != placeholder:
            repairs.append(Repair(written=token, repaired=placeholder))
        return placeholder

    repaired_text = _BRACKETED.sub(repair, text)
    required = [f"[{name}]" for name in task.required]
    missing = [placeholder for placeholder in required if placeholder not in repaired_text]
    distinct_strays = list(dict.fromkeys(strays))
    return PlaceholderCheck(text=repaired_text, repairs=repairs, missing=missing, strays=distinct_strays)


def _squeezed(name: str) -> str:
    """Sets case, width and separators aside: "language 2" gives "LANGUAGE2"."""
    normalised = unicodedata.normalize("NFKC", name)
    return _SEPARATORS.sub("", normalised).upper()


def _is_stray(token: str, inside: str, task: Task) -> bool:
    """Says whether a bracketed token, which is none of the task's placeholders, was meant as a placeholder."""
    name = _squeezed(inside)
    if name in map(_squeezed, task.labels):
        return False
    if f"[{inside}]" in task.fixed_text:
        return False
    if not token.startswith(_SQUARE_BRACKETS):
        # Braces and angle brackets are mostly JSON and markup.
        return inside.isupper() and name in _FAMILIAR_NAMES
    if name in _FAMILIAR_NAMES or _IN_CAPITALS.fullmatch(inside.strip()):
        return True
    if task.placeholders and _FILL_ME_IN.search(inside.strip()):
        return True
    return any(_is_misspelling(name, placeholder) for placeholder in task.placeholders)


def _is_misspelling(name: str, placeholder: str) -> bool:
    slips_allowed = 2 if len(placeholder) >= _LETTERS_TO_ALLOW_TWO_SLIPS else 1
    return OSA.distance(name, placeholder) <= slips_allowed
