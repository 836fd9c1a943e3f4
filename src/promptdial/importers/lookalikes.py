"""Labels that may name one group, but not so surely that they could be merged unasked.

Splitting a group cannot hide a gap in the average: if each part is within the margin
of another group, so is the whole. But each part has fewer people, so a gap on one
dataset can go unfound. Labels that are likely to be the same therefore block a pass.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from typing import NamedTuple

from rapidfuzz.distance import OSA

from promptdial.core.errors import shorten
from promptdial.core.omissions import Omission
from promptdial.importers.answers import AttributeAnswers
from promptdial.importers.labels import label_key
from promptdial.importers.numeric import spans_by_label
from promptdial.importers.recoding import country_code
from promptdial.tables.table import parse_number

_ACCENT = re.compile("[\u0300-\u036f]")
_STOP = re.compile(r"(?<=[^\W\d_])[.'’!]")
_WORD = re.compile(r"[^\W\d_]+")
_BETWEEN_CHOICES = re.compile(r"[,;|/&]| \+ | and ")
_SHORTEST_MISTYPED_WORD = 5
_SHORTEST_SHUFFLED_WORD = 4
_LONGEST_ABBREVIATION = 4
_LONGEST_INITIAL = 2
_WHOLE_WORDS = {"no", "low", "man"}  # short, but not short for "not sure" or "lower"
_SYNONYMS = (
    {"male", "man", "men", "males", "m"},
    {"female", "woman", "women", "females", "f"},
    {"yes", "true"},
    {"no", "false"},
)


class _Pair(NamedTuple):
    first: str
    second: str
    is_likely: bool


@dataclass
class Warnings:
    """What to tell the user about an attribute's labels."""

    notes: list[str] = field(default_factory=list)  # fit for a report
    personal_notes: list[str] = field(default_factory=list)  # these name rare labels
    omissions: list[Omission] = field(default_factory=list)


def _bare(label: str) -> str:
    """The label in lower case, without accents, stops or apostrophes."""
    decomposed = unicodedata.normalize("NFKD", label.casefold())
    unaccented = unicodedata.normalize("NFC", _ACCENT.sub("", decomposed))
    return _STOP.sub("", unaccented)


def _choices(label: str) -> frozenset[str]:
    choices = _BETWEEN_CHOICES.split(_bare(label))
    return frozenset(label_key(choice) for choice in choices if choice.strip())


@cache
def _language_codes() -> dict[str, str]:
    """The two-letter code of each language, by its names and codes."""
    from babel import Locale

    codes = {}
    for code, name in Locale("en").languages.items():
        if "_" not in code:
            codes[_bare(name)] = code
        if len(code) == _LONGEST_INITIAL:
            codes[code] = code
    return codes


def _meanings(label: str) -> set[str]:
    """The countries and languages that a label may name."""
    meanings = set()
    country = country_code(label)
    if country:
        meanings.add(f"country {country}")
    language = _language_codes().get(_bare(label))
    if language:
        meanings.add(f"language {language}")
    return meanings


def _is_mistyped(first: str, second: str) -> bool:
    """Whether they differ by one slip of the hand, past a word's first letter."""
    if OSA.distance(first, second) != 1:
        return False
    for one, other in zip(_WORD.findall(first), _WORD.findall(second)):
        if one != other:
            is_shuffled = sorted(one) == sorted(other)
            least = _SHORTEST_SHUFFLED_WORD if is_shuffled else _SHORTEST_MISTYPED_WORD
            return one[0] == other[0] and max(len(one), len(other)) >= least
    return False


def _abbreviates(short: str, full: str) -> bool:
    letters = _bare(short)
    words = _WORD.findall(_bare(full))
    if not letters.isalpha() or letters in _WHOLE_WORDS or not words or full.isupper():
        return False
    if len(letters) > _LONGEST_ABBREVIATION and not short.endswith("."):
        return False
    if len(words) > 1:
        return letters == "".join(word[0] for word in words)
    return words[0].startswith(letters) and len(words[0]) > len(letters) + 1


def _mean_the_same(first: str, second: str) -> bool:
    if parse_number(first) is None and _choices(first) == _choices(second):
        return True
    if _meanings(first) & _meanings(second):
        return True
    return any({_bare(first), _bare(second)} <= words for words in _SYNONYMS)


def _pairs(answers: AttributeAnswers) -> list[_Pair]:
    spans = spans_by_label(answers)
    pairs = []
    by_initials = []
    for short, long in combinations(sorted(sorted(answers.uses), key=len), 2):
        if short in answers.declared and long in answers.declared:
            continue
        if short in spans and long in spans:
            # 1,2 and 2,1 may be two decimals, or the codes of the same two choices.
            is_reordered = _choices(short) == _choices(long)
            if is_reordered or spans[short].overlaps(spans[long]):
                pairs.append(_Pair(short, long, is_likely=False))
        elif _mean_the_same(short, long):
            pairs.append(_Pair(short, long, is_likely=True))
        elif _is_mistyped(_bare(short), _bare(long)):
            if not (_meanings(short) and _meanings(long)):  # as Iceland and Ireland
                pairs.append(_Pair(short, long, is_likely=True))
        elif _abbreviates(short, long):
            if len(_bare(short)) <= _LONGEST_INITIAL:
                by_initials.append((short, long))
            else:  # Java is not short for JavaScript, but who would write "Eng"?
                is_likely = len(short) < _LONGEST_ABBREVIATION or short.endswith(".")
                pairs.append(_Pair(short, long, is_likely))

    # One initial may be chance, as R is beside Rust. Several are a habit.
    is_a_habit = len({short for short, _ in by_initials}) > 1
    return pairs + [_Pair(short, long, is_a_habit) for short, long in by_initials]


def _for_a_report(label: str, answers: AttributeAnswers) -> str:
    if answers.may_be_shown(label):
        return f"'{shorten(label)}'"
    return f"a rare label ({answers.where(label)})"


def warn_of_lookalikes(answers: AttributeAnswers, warnings: Warnings) -> None:
    """Adds a warning for each pair of labels that may be one group."""
    attribute = answers.attribute
    for first, second, is_likely in _pairs(answers):
        names = f"{_for_a_report(first, answers)} and {_for_a_report(second, answers)}"
        remedy = "If they are one, join them with `merge` (--merge)."
        if is_likely:
            omission = Omission(
                source=answers.source,
                what=f"the comparison of '{attribute}' with {names} as one group",
                reason="these labels look alike but are not certainly the same",
                remedy=f"{remedy} If they differ, name each as a group there.",
                could_hide_gap=True,
                attribute=attribute,
            )
            warnings.omissions.append(omission)
        else:
            warnings.notes.append(
                f"Warning: in '{attribute}', {names} are compared as two groups, "
                f"but may overlap or be the same. {remedy}"
            )
        if not answers.may_be_shown(first) or not answers.may_be_shown(second):
            warnings.personal_notes.append(
                f"In '{attribute}', '{shorten(first)}' looks like '{shorten(second)}'."
            )
