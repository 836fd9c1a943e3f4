"""Telling a file's name from a text, in a setting that may hold either."""

import re

LONGEST_FILE_NAME = 200

_UNSPACED_NAME = re.compile(r"\S+\.\w{1,8}")
_DOCUMENT_NAME = re.compile(r".+\.(txt|text|md|html?|rtf|docx?|odt|pdf)", re.IGNORECASE)
# An address, or a sentence's punctuation. Chinese has no spaces to give a text away.
_SIGN_OF_A_TEXT = re.compile(r"@|://|www\.|[，。：；！？、]")


def is_like_a_file_name(value: str, spaced: bool) -> bool:
    """Whether a value was meant as a file's name. With `spaced`, it may have spaces."""
    if len(value) >= LONGEST_FILE_NAME or _SIGN_OF_A_TEXT.search(value):
        return False
    if spaced and _DOCUMENT_NAME.fullmatch(value):
        return True
    return bool(_UNSPACED_NAME.fullmatch(value))
