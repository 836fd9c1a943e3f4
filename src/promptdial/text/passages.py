"""Whether a prompt leaves the passage that it must quote as it was."""

import unicodedata
from collections.abc import Iterable
from itertools import pairwise

import regex

from promptdial.text.words import passage_span, word_spans

# Keyboards differ in these, and phones change them unasked.
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
_NUMBER = regex.compile(r"\d+")
_STOPS = ".!?。"


def quotes_exactly(text: str, passage: str) -> bool:
    """Whether a text has the passage, but for spacing, typography and its last stop."""
    parts = _as_typed(passage).rstrip(_STOPS).split()
    # A digit next to the passage would change its first or last number.
    pattern = r"(?<!\d)" + r"\s+".join(map(regex.escape, parts)) + r"(?!\d)"
    return bool(regex.search(pattern, _as_typed(text)))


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


def _numbers_in(text: str) -> list[str]:
    return list(_NUMBER.findall(_as_typed(text)))


def _word_pairs(text: str) -> set[tuple[str, str]]:
    """Each word with the next, in their own case."""
    return set(pairwise(text[start:end] for start, end in word_spans(text)))
