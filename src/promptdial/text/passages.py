"""Whether a prompt leaves the passage that it must quote as it was."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise

import regex

from promptdial.text.words import Span, passage_span, word_spans

# Keyboards differ in these, and phones change them unasked.
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
_NUMBER = regex.compile(r"\d+")
_STOPS = ".!?。"
# Such as the marks of direction that right-to-left keyboards add.
_INVISIBLE = regex.compile(r"\p{Cf}")
# A space between words, or in "3, 4", changes what a passage says. Others do not.
_SPACE_BY_PUNCTUATION = regex.compile(r"(?<!\d[.,](?= \d))(?:(?<=\W) | (?=\W))")
_WORDS_BEFORE_A_CHANGE = 3
_WORDS_AFTER_A_CHANGE = 1


def quotes_exactly(text: str, passage: str) -> bool:
    """Whether a text has the passage, but for spacing, typography and its last stop."""
    wanted = _tightened(passage).rstrip(_STOPS)
    # Someone who carries their own sentence on into the passage drops its capital.
    opening = f"(?:{regex.escape(wanted[:1])}|{regex.escape(wanted[:1].lower())})"
    # A digit next to the passage would change its first or last number.
    before = r"(?<!\d)" if wanted[:1].isdecimal() else ""
    after = r"(?!\d)" if wanted[-1:].isdecimal() else ""
    pattern = before + opening + regex.escape(wanted[1:]) + after
    return bool(regex.search(pattern, _tightened(text)))


def words_at_first_change(text: str, passage: str) -> str:
    """The passage's own words around the place where a quotation first departs from it.

    They are empty if the text does not seem to quote the passage at all.
    """
    spans = word_spans(passage)
    if not spans or passage_span(text, passage) is None:
        return ""

    def differs_by(word: Span) -> bool:
        return not quotes_exactly(text, passage[: word.end])

    changed = bisect_left(spans, True, key=differs_by)
    first = max(0, changed - _WORDS_BEFORE_A_CHANGE)
    shown = spans[first : changed + 1 + _WORDS_AFTER_A_CHANGE]
    return passage[shown[0].start : shown[-1].end]


def keeps_numbers(text: str, passage: str) -> bool:
    """Whether the passage's numbers follow one another in the text."""
    wanted = _numbers_in(passage)
    written = _numbers_in(text)
    starts = range(len(written) - len(wanted) + 1)
    return any(written[start : start + len(wanted)] == wanted for start in starts)


def is_corrected(text: str, passage: str, references: Iterable[str]) -> bool:
    """Whether the quoted passage has wording that only a right answer should have.

    A slip in retyping does not: it is in neither the passage nor a reference.
    """
    span = passage_span(text, passage)
    if span is None:
        return False
    new_pairs = _word_pairs(text[span.start : span.end]) - _word_pairs(passage)
    return any(new_pairs & _word_pairs(reference) for reference in references)


def _as_typed(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).strip()


def _tightened(text: str) -> str:
    """The text as typed, with only the spaces that tell words and numbers apart."""
    visible = _INVISIBLE.sub("", _as_typed(text))
    return str(_SPACE_BY_PUNCTUATION.sub("", " ".join(visible.split())))


def _numbers_in(text: str) -> list[str]:
    return list(_NUMBER.findall(_as_typed(text)))


def _word_pairs(text: str) -> set[tuple[str, str]]:
    """Each word with the next, in their own case."""
    return set(pairwise(text[start:end] for start, end in word_spans(text)))
