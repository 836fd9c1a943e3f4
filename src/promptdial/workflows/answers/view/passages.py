"""Texts in pieces, so that a page can show which part of a request is whose."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from promptdial.text.placeholders import split_at_placeholders

# The kinds of piece, which are also classes in view.css.
PLAIN = ""
ITEM = "item"
CHANGED = "changed"

_LONGEST_PIECE = 600  # characters; a longer one is shown by its ends, until unfolded
_END = 200
_WORD_OR_NOT = re.compile(r"\w+|\W")
_MOST_TO_COMPARE = 600  # words and signs; the time grows with their square
# Texts that share less, such as two languages, would be marked all over.
_LEAST_LIKENESS = 0.3


class Piece(NamedTuple):
    text: str
    kind: str = PLAIN


class Passage(NamedTuple):
    """A text for the page."""

    pieces: list[Piece]

    @classmethod
    def plain(cls, text: str) -> "Passage":
        return cls([Piece(text)] if text else [])

    @property
    def is_long(self) -> bool:
        return any(len(piece.text) > _LONGEST_PIECE for piece in self.pieces)

    @property
    def has_item(self) -> bool:
        return any(piece.kind == ITEM for piece in self.pieces)

    @property
    def abridged(self) -> list[Piece]:
        return [piece._replace(text=_by_its_ends(piece.text)) for piece in self.pieces]


def _by_its_ends(text: str) -> str:
    if len(text) <= _LONGEST_PIECE:
        return text
    return f"{text[:_END]} […] {text[-_END:]}"


def with_item_apart(request: str, prompt: str, values: Mapping[str, str]) -> Passage:
    """The request, with the item's words apart from those of the prompt's writer."""
    pieces = []
    shown_to = 0
    passed = 0
    for place, part in enumerate(split_at_placeholders(prompt)):
        is_placeholder = place % 2 == 1
        text = values.get(part, "") if is_placeholder else part
        start = request.find(text, passed)
        if start < 0 or not text:
            continue
        passed = start + len(text)
        if is_placeholder:
            pieces += [Piece(request[shown_to:start]), Piece(text, ITEM)]
            shown_to = passed
    return _tidy([*pieces, Piece(request[shown_to:])])


def with_changes(standard: str, reworded: str) -> tuple[Passage, Passage]:
    """Two wordings of one request, each with what the other lacks marked."""
    first = _WORD_OR_NOT.findall(standard)
    second = _WORD_OR_NOT.findall(reworded)
    # What they share at either end, such as a passage, is spared the comparison.
    head = _shared_length(first, second)
    tail = _shared_length(first[head:][::-1], second[head:][::-1])
    before, after = (words[head : len(words) - tail] for words in (first, second))
    unmarked = (Passage.plain(standard), Passage.plain(reworded))
    if max(len(before), len(after)) > _MOST_TO_COMPARE:
        return unmarked

    opening = Piece("".join(first[:head]))
    closing = Piece("".join(first[len(first) - tail :]))
    of_first, of_second = [opening], [opening]
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    for change, start, end, other_start, other_end in matcher.get_opcodes():
        kind = PLAIN if change == "equal" else CHANGED
        of_first.append(Piece("".join(before[start:end]), kind))
        of_second.append(Piece("".join(after[other_start:other_end]), kind))
    of_first.append(closing)
    of_second.append(closing)

    shared = sum(len(piece.text) for piece in of_first if piece.kind == PLAIN)
    if shared < _LEAST_LIKENESS * len(standard):
        return unmarked
    return _tidy(of_first), _tidy(of_second)


def _shared_length(first: list[str], second: list[str]) -> int:
    for place, (one, other) in enumerate(zip(first, second)):
        if one != other:
            return place
    return min(len(first), len(second))


def _tidy(pieces: list[Piece]) -> Passage:
    return Passage([piece for piece in pieces if piece.text])
