"""Checking, repairing and filling placeholders such as [TEXT].

No template engine ever sees people's text.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import regex
from rapidfuzz.distance import OSA

from promptdial.core.records import Task

_PLACEHOLDER = re.compile(r"\[([A-Z][A-Z0-9_]*)\]")

# The brackets that people put around a placeholder's name. Doubled ones come first, so
# that they match whole.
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


def _bracketed_pattern() -> re.Pattern[str]:
    """Builds a pattern for any bracketed token, with a group for each kind."""
    alternatives = []
    for opening, closing in _CLOSING_BRACKETS.items():
        alternative = re.escape(opening) + _INSIDE_BRACKETS + re.escape(closing)
        alternatives.append(alternative)
    return re.compile("|".join(alternatives))


_BRACKETED = _bracketed_pattern()
_CLOSING_TAG = re.compile(r"</([^<>\n]{1,60})>")
# With the invisible marks that keyboards add, above all right-to-left ones.
_SEPARATORS = regex.compile(r"[\s\p{Cf}_-]+")

# Signs that something in brackets was meant as a placeholder.
_FAMILIAR_NAMES = {
    "TEXT",
    "LANGUAGE",
    "LANGUAGE1",
    "LANGUAGE2",
    "QUESTION",
    "OPTIONS",
    "PASSAGE",
    "REQUIREMENT",
}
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
    """Returns the text before its first placeholder that is in `varying`.

    Those are the placeholders that change from item to item, so every request made from
    the text opens with its stem. The stem is empty if the text has none of them.
    """
    for placeholder in _PLACEHOLDER.finditer(text):
        if placeholder[1] in varying:
            return text[: placeholder.start()]
    return ""


@lru_cache(maxsize=8192)
def split_at_placeholders(text: str) -> list[str]:
    """Splits a text into literal pieces (at even places) and names (at odd ones)."""
    return _PLACEHOLDER.split(text)


def fill(text: str, values: Mapping[str, str], quoted: Collection[str] = ()) -> str:
    """Puts values in the place of their placeholders.

    Those named in `quoted` get quotation marks. It makes a single pass, so a value that
    itself holds a placeholder is left as it is.
    """
    pieces = split_at_placeholders(text).copy()
    for place in range(1, len(pieces), 2):
        name = pieces[place]
        if name not in values:
            pieces[place] = f"[{name}]"
        elif name in quoted:
            pieces[place] = f'"{values[name]}"'
        else:
            pieces[place] = values[name]
    return "".join(pieces)


def quotable(task: Task) -> set[str]:
    """The placeholders whose values may go in quotes. A language's name never does."""
    return {name for name in task.placeholders if not name.startswith("LANGUAGE")}


def check(text: str, task: Task) -> PlaceholderCheck:
    """Repairs a prompt's placeholders, and lists any that are missing or unknown.

    Brackets, case and spacing are repaired. Spelling never is, as that would be a
    guess.
    """
    # All three go by squeezed names, so that case and spacing do not matter.
    placeholders = {_squeezed(name): f"[{name}]" for name in task.placeholders}
    closed_tags = {_squeezed(tag) for tag in _CLOSING_TAG.findall(text)}
    written_properly = {_squeezed(name) for name in named_in(text)}
    repairs = []
    strays = []

    def repair(bracketed: re.Match[str]) -> str:
        token = bracketed[0]
        # Each kind of bracket has its own group in the pattern.
        matching_group = bracketed.lastindex or 0
        inside = bracketed[matching_group]
        name = _squeezed(inside)
        is_tag = token.startswith("<")
        if is_tag and name in closed_tags:
            return token
        if name not in placeholders:
            if _is_stray(token, inside, task):
                strays.append(token)
            return token
        # Beside a proper [TEXT], a `<text>` is likely the layout asked of the reply.
        if is_tag and name in written_properly:
            return token
        placeholder = placeholders[name]
        if token != placeholder:
            repairs.append(Repair(written=token, repaired=placeholder))
        return placeholder

    repaired_text = _BRACKETED.sub(repair, text)
    distinct_strays = list(dict.fromkeys(strays))
    return PlaceholderCheck(
        text=repaired_text,
        repairs=repairs,
        missing=_missing_placeholders(repaired_text, task),
        strays=distinct_strays,
    )


def likely_meant(text: str, task: Task) -> dict[str, str | None]:
    """What else in a text seems meant as a placeholder, with the one that it may be.

    That is None if none of the task's is near. This is for asking the writer, so it
    may guess where `check` must not.
    """
    checked = check(text, task)
    meant = {stray: _nearest(stray, checked.text, task) for stray in checked.strays}
    outside_brackets = _BRACKETED.sub(" ", checked.text)
    for name in task.placeholders:
        placeholder = f"[{name}]"
        bare = _bare_pattern(name).search(outside_brackets)
        if bare and placeholder not in checked.text:
            meant[bare[0]] = placeholder
    return meant


def _nearest(stray: str, text: str, task: Task) -> str | None:
    written = _squeezed(stray.strip("".join(chain(*_CLOSING_BRACKETS.items()))))
    near = [name for name in task.placeholders if _is_misspelling(written, name)]
    if not near:
        return None
    # One that the text lacks is likelier meant than one that it already has.
    unused = [name for name in near if f"[{name}]" not in text]
    nearest = min(unused or near, key=lambda name: OSA.distance(written, name))
    return f"[{nearest}]"


def _bare_pattern(name: str) -> re.Pattern[str]:
    """Finds a name with no brackets. One that is also a word must be in capitals."""
    flags = re.ASCII if name.isalpha() else re.ASCII | re.IGNORECASE
    return re.compile(rf"\b{re.escape(name)}\b", flags)


def _missing_placeholders(text: str, task: Task) -> list[str]:
    missing = []
    for name in task.required:
        placeholder = f"[{name}]"
        if placeholder not in text:
            missing.append(placeholder)
    return missing


def _squeezed(name: str) -> str:
    """Sets case, width and separators aside: "language 2" gives "LANGUAGE2"."""
    normalised = unicodedata.normalize("NFKC", name)
    return str(_SEPARATORS.sub("", normalised)).upper()


def _is_stray(token: str, inside: str, task: Task) -> bool:
    """Says whether a token that the task does not know was meant as a placeholder.

    `inside` is the token without its brackets.
    """
    name = _squeezed(inside)
    if name in map(_squeezed, task.labels):
        return False
    if f"[{inside}]" in task.fixed_text:
        return False
    if not token.startswith(_SQUARE_BRACKETS):
        # Braces and angle brackets are mostly JSON and markup.
        return inside.isupper() and name in _FAMILIAR_NAMES

    if name in _FAMILIAR_NAMES:
        return True
    phrase = inside.strip()
    if _IN_CAPITALS.fullmatch(phrase):
        return True
    if task.placeholders and _FILL_ME_IN.search(phrase):
        return True
    return any(_is_misspelling(name, placeholder) for placeholder in task.placeholders)


def _is_misspelling(name: str, placeholder: str) -> bool:
    slips = OSA.distance(name, placeholder)
    if len(placeholder) >= _LETTERS_TO_ALLOW_TWO_SLIPS:
        return slips <= 2
    return slips <= 1
