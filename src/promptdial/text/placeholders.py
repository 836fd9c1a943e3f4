"""Checking, repairing and filling placeholders. No template engine ever sees people's text."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from promptdial.core.records import Task

_PLACEHOLDER = re.compile(r"\[([A-Z][A-Z0-9_]*)\]")
_INSIDE = r"([^\[\]{}<>［］【】｛｝＜＞\n]{1,60})"
_PAIRS = (
    ("[[", "]]"),
    ("{{", "}}"),
    ("[", "]"),
    ("{", "}"),
    ("<", ">"),
    ("［", "］"),
    ("【", "】"),
    ("｛", "｝"),
    ("＜", "＞"),
)
_BRACKETED = re.compile("|".join(re.escape(left) + _INSIDE + re.escape(right) for left, right in _PAIRS))
_FAMILIAR = {"TEXT", "LANGUAGE", "LANGUAGE1", "LANGUAGE2", "QUESTION", "OPTIONS", "PASSAGE", "REQUIREMENT"}
_FILL_ME_IN = re.compile(r"^(insert|paste|enter|put)\b|\bhere$", re.IGNORECASE)


class Checked(NamedTuple):
    text: str  # with placeholder syntax repaired, and nothing else changed
    repairs: list[tuple[str, str]]
    missing: list[str]
    strays: list[str]


def named_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_PLACEHOLDER.findall(text)))


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name)).upper()


def _is_stray(inside: str, square: bool, task: Task) -> bool:
    name = _squeezed(inside)
    if name in map(_squeezed, task.labels) or f"[{inside}]" in task.fixed_text:
        return False
    if not square:  # braces and angle brackets are mostly JSON and markup
        return inside.isupper() and name in _FAMILIAR
    if re.fullmatch(r"[A-Z][A-Z_ ]+[A-Z0-9]\d*", inside.strip()) or name in _FAMILIAR:
        return True
    near = any(OSA.distance(name, own) <= (1 if len(own) < 7 else 2) for own in task.placeholders)
    return near or bool(task.placeholders and _FILL_ME_IN.search(inside.strip()))


def check(text: str, task: Task) -> Checked:
    own = {_squeezed(name): f"[{name}]" for name in task.placeholders}
    closed_tags = {_squeezed(tag) for tag in re.findall(r"</([^<>\n]{1,60})>", text)}
    written_properly = {_squeezed(name) for name in named_in(text)}
    repairs, strays = [], []

    def repair(match: re.Match[str]) -> str:
        token, inside = match[0], match[match.lastindex or 0]
        name, square = _squeezed(inside), token[0] in "[［【"
        if token[0] == "<" and name in closed_tags:
            return token
        if name not in own:
            if _is_stray(inside, square, task):
                strays.append(token)
            return token
        # Beside a proper [TEXT], a `<text>` is more likely the layout asked of the reply.
        if token == own[name] or (token[0] == "<" and name in written_properly):
            return token
        repairs.append((token, own[name]))
        return own[name]

    repaired = _BRACKETED.sub(repair, text)
    missing = [f"[{name}]" for name in task.required if f"[{name}]" not in repaired]
    return Checked(repaired, repairs, missing, list(dict.fromkeys(strays)))


@lru_cache(maxsize=8192)
def _pieces(text: str) -> list[str]:
    return _PLACEHOLDER.split(text)


def fill(text: str, values: Mapping[str, str], quoted: Collection[str] = ()) -> str:
    """One pass: an item that itself holds a placeholder is left as it is."""
    pieces = _pieces(text).copy()
    for place in range(1, len(pieces), 2):
        name = pieces[place]
        pieces[place] = f"[{name}]" if name not in values else f'"{values[name]}"' if name in quoted else values[name]
    return "".join(pieces)


def stem(text: str, varying: Collection[str]) -> str:
    """The text up to the first placeholder that changes from item to item."""
    return next((text[: found.start()] for found in _PLACEHOLDER.finditer(text) if found[1] in varying), "")


def without_placeholders(text: str) -> str:
    return _PLACEHOLDER.sub(" ", text)
