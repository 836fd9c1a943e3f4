"""Whether a text, or a language, is written from left to right or right to left."""

import unicodedata
from collections import Counter

from babel import Locale, UnknownLocaleError

from promptdial.text.placeholders import without_placeholders


def direction_of_text(text: str) -> str:
    """The value of a text's `dir` attribute, by most of its letters.

    A browser would go by the first, and an Arabic sentence may open with "Prolific".
    """
    kinds = Counter(map(unicodedata.bidirectional, without_placeholders(text)))
    right_to_left = kinds["R"] + kinds["AL"]
    if right_to_left == kinds["L"]:
        return "auto"
    return "rtl" if right_to_left > kinds["L"] else "ltr"


def direction_of_language(tag: str, sample: str) -> str:
    """A language's direction; or that of a sample of it, if Babel does not know it."""
    try:
        return Locale.parse(tag, sep="-").text_direction
    except (UnknownLocaleError, ValueError):
        return direction_of_text(sample)
