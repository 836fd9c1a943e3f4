"""Names as a reader meets them. Files for programs keep the ids."""

import re
from collections.abc import Iterable
from functools import partial

import pandas as pd

from promptdial.core.errors import listed
from promptdial.core.records import CROSSED

_BETWEEN_PARTS = re.compile(f"({CROSSED}|/)")
_HEADINGS_OF_IDS = ("attribute", "task", "dataset")

_FEATURES = {
    "n_words": "length in words",
    "exclamation_ratio": "exclamation marks",
    "type_token_ratio": "variety of words",
    "pronoun_ratio": "share of pronouns",
    "adjective_ratio": "share of adjectives",
    "noun_ratio": "share of nouns",
    "capitalized_ratio": "capitalised words",
    "question_ratio": "question marks",
    "grammatical": "correct grammar",
}


def plain_name(name: str) -> str:
    """A user's attribute, task or dataset in words: "review sentiment".

    No two names read alike: one that already reads as an id would is put in quotes.
    """
    return "".join(map(_plain_part, _BETWEEN_PARTS.split(name)))


def _plain_part(name: str) -> str:
    if _is_words_joined_by("_", name):
        return name.replace("_", " ")
    if _is_words_joined_by(" ", name):
        return f"“{name}”"
    return name


def _is_words_joined_by(separator: str, name: str) -> bool:
    words = name.split(separator)
    return len(words) > 1 and name.islower() and all(map(str.isalnum, words))


def plain_names(names: Iterable[str], most: int = 8) -> str:
    """Like `listed`, for attributes, tasks or datasets."""
    return listed(map(plain_name, names), most)


def feature_name(feature: str) -> str:
    """A feature of the wording, such as `n_words`, in words."""
    return _FEATURES.get(feature, feature)


def name_under(heading: str, name: str) -> str:
    """A name in a table's column of that heading. Groups and models keep theirs."""
    if heading == "feature":
        return feature_name(name)
    return plain_name(name) if heading in _HEADINGS_OF_IDS else name


def frame_in_words(frame: pd.DataFrame) -> pd.DataFrame:
    """A table with its ids and features in words, in its cells and its headings."""
    worded = {}
    for heading in frame.columns.intersection(["feature", *_HEADINGS_OF_IDS]):
        worded[heading] = frame[heading].map(partial(name_under, heading))
    return frame.assign(**worded).rename(columns=feature_name)
