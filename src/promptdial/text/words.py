"""Words in any script, and passages quoted inside a prompt."""

import unicodedata

import regex
from rapidfuzz import fuzz

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(rf"[{_UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+", regex.VERSION1)
_SAME_PASSAGE = 85


def words(text: str) -> list[str]:
    """Lower-cased runs of letters and digits; single characters in scripts that use no spaces."""
    return list(_WORD.findall(unicodedata.normalize("NFKC", text).lower()))


def plain(text: str) -> str:
    return " ".join(words(text))


def passage_span(text: str, passage: str) -> tuple[int, int] | None:
    """Where the text quotes the passage, allowing for retyped punctuation and small slips."""
    if (start := text.find(passage)) >= 0:
        return start, start + len(passage)
    if len(text) < 0.8 * len(passage):
        return None
    found = fuzz.partial_ratio_alignment(passage, text, score_cutoff=_SAME_PASSAGE)
    return (found.dest_start, found.dest_end) if found else None
