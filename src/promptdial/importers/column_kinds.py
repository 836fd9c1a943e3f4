"""Telling a column of groups from one of names, contact details, times or free text.

Neither the header nor the content is enough. "Phone" may hold `Android`, and "Q3" may
hold names.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from statistics import median

import regex

from promptdial.core import limits
from promptdial.importers import recoding
from promptdial.importers.header_words import Hint, has_given_name, hint_of
from promptdial.tables import fold
from promptdial.tables.table import has_digit

# What a column may hold instead of groups. Messages use these words.
NAMES = "names"
E_MAILS = "e-mail addresses"
ADDRESSES = "addresses"
IP_ADDRESSES = "IP addresses"
TIMES = "times"
COMMENTS = "comments"
LONG_NUMBERS = "phone numbers or serial numbers"
FREE_TEXT = "free text"
OWN_ANSWERS = "answers that few people share"

# These are told only by how much the answers vary, so the user may know better.
UNCERTAIN = (FREE_TEXT, OWN_ANSWERS)

_E_MAIL = regex.compile(r"[^\s@]@[^\s@]+\.\w")
_IP_ADDRESS = regex.compile(r"(\d{1,3}\.){3}[\d*]{1,3}|([\da-fA-F]{0,4}:){3,7}[\w.]*")
_DATE = regex.compile(
    r"""
    (?<!\d) \d{1,4} \s?[-/.年년]\s? (\d{1,2}|\p{L}{3}) \s?[-/.月월]\s? \d{1,4} (?!\d)
    | \b\p{L}{3,9}\.? \s (\d{1,2},?\s)? (19|20)\d\d \b
    """,
    regex.VERBOSE,
)
# A workbook gives a bare date the time 00:00.
_TIME_OF_DAY = regex.compile(r"(?<![\d:.])(?!00:00(:00)?$)\d{1,2}[:.h]\d\d")
_LONGEST_TIME = 45
_LONG_NUMBER = regex.compile(r"(?!\d+[.,]\d+$)'?\+?(?:[ ()./-]*\d){9,}")
_AMOUNT = regex.compile(r"[<>~≤≥\p{Sc}]?\s?[-+]?\d[\d\s.,+%–\p{Sc}-]*(\p{L}+|e-?\d+)?")
_NAME = regex.compile(r"[\p{L}\p{M}.,'’-]+( [\p{L}\p{M}.,'’-]+){0,5}")
_IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(rf"[{_IDEOGRAPHS}]{{1,2}}|\p{{Thai}}{{1,4}}|[^\s{_IDEOGRAPHS}]+")

_LONGEST_GROUP_NAME = 100
_WORDS_IN_A_SENTENCE = 5
_WORDS_IN_A_DESCRIPTION = 10  # more than the option of any menu usually has
_FEWEST_TO_JUDGE_BY_VARIETY = 5  # people
_FEWEST_TO_JUDGE_AS_FULL_NAMES = 3
_MANY_VALUES = 12
_PEOPLE_IN_A_GROUP = 5
# Shares of the people.
_FEW, _SOME, _MOST, _NEARLY_ALL = 0.1, 0.25, 0.5, 0.8


class ColumnAnswers:
    """The answers in a column, one for each person who gave any."""

    def __init__(self, answers: Iterable[str]) -> None:
        self._people_by_answer = Counter(answers)
        for answer in list(self._people_by_answer):
            if recoding.is_no_group(answer):
                del self._people_by_answer[answer]
        self.people = self._people_by_answer.total()
        self.distinct = list(self._people_by_answer)
        # Those that only one person gave.
        self.own = [text for text in self.distinct if self._people_by_answer[text] == 1]
        self.own_share = len(self.own) / max(self.people, 1)
        commonest = max(self._people_by_answer.values(), default=0)
        self.commonest_share = commonest / max(self.people, 1)

    def mostly(self, test: Callable[[str], object]) -> bool:
        """Whether over half of the people gave an answer that passes a test."""
        counts = self._people_by_answer
        passing = sum(people for answer, people in counts.items() if test(answer))
        return passing > self.people / 2

    def look_like_groups(self) -> bool:
        """Whether most people fall into two or more groups of some size."""
        counts = self._people_by_answer.values()
        sizes = [people for people in counts if people >= _PEOPLE_IN_A_GROUP]
        return len(sizes) > 1 and sum(sizes) > self.people / 2

    def are_a_few_groups(self) -> bool:
        """Whether they look like groups, and are too few for a crowd's first names."""
        return self.look_like_groups() and len(self.distinct) <= _MANY_VALUES

    def strays(self) -> set[str]:
        """The answers that could identify someone in a column that is otherwise fit."""
        strays = {answer for answer in self.own if len(answer) > _LONGEST_GROUP_NAME}
        return strays | set(filter(_is_e_mail, self.distinct))


def _is_e_mail(answer: str) -> bool:
    return len(answer) <= _LONGEST_GROUP_NAME and _E_MAIL.search(answer) is not None


def is_date(answer: str) -> bool:
    """Whether a cell is a date, with or without a time, as any locale writes it."""
    if len(answer) > _LONGEST_TIME or _IP_ADDRESS.fullmatch(answer):
        return False
    return _DATE.search(answer) is not None


def is_moment(answer: str) -> bool:
    """Whether a cell is a date with a time of day."""
    if not is_date(answer):
        return False
    rest = _DATE.sub(" ", answer, count=1)
    return _TIME_OF_DAY.search(rest) is not None


def _word_count(answer: str) -> int:
    return len(_WORD.findall(answer))


def _is_name(answer: str) -> bool:
    return _NAME.fullmatch(answer) is not None and has_given_name(answer)


def _is_shaped_like_a_full_name(answer: str) -> bool:
    words = answer.split()
    if len(words) < 2 or not _NAME.fullmatch(answer):
        return False
    return words[0][0].isupper() and words[-1][0].isupper()


@cache
def _language_names() -> set[str]:
    import pycountry

    names = set()
    for language in pycountry.languages:
        if hasattr(language, "alpha_2"):  # the widely spoken ones
            names |= {language.alpha_2, language.name.split()[0].casefold()}
    return names


def _is_place_or_language(answer: str) -> bool:
    return bool(recoding.continent(answer)) or answer.casefold() in _language_names()


def _kind_by_form(answers: ColumnAnswers) -> str | None:
    """The kinds whose form gives them away, whatever the header says."""
    if answers.mostly(_is_e_mail):
        return E_MAILS
    if answers.mostly(is_moment):
        return TIMES
    if answers.mostly(_IP_ADDRESS.fullmatch):
        return IP_ADDRESSES
    return None


def _kind_by_header(hint: Hint, answers: ColumnAnswers) -> str | None:
    """The kind that a header suggests, if the answers bear it out."""
    if hint.kind is None or hint.has_topic:
        return None
    if hint.kind in (NAMES, COMMENTS):
        if answers.mostly(_AMOUNT.fullmatch):  # in French, "nombre" and "note" are so
            return None
        return hint.kind if hint.is_plain or answers.own_share > _SOME else None
    if hint.kind == E_MAILS:  # where it has none, Microsoft Forms writes "anonymous"
        words = {fold(answer) for answer in answers.distinct if "@" not in answer}
        return E_MAILS if hint.is_plain and len(words) <= 1 else None
    if not hint.is_plain:  # "Hours on the phone" is an amount
        return None
    if answers.mostly(has_digit) or answers.own_share > _MOST:
        return hint.kind
    return None


def _holds_names(answers: ColumnAnswers) -> bool:
    known_names = list(filter(_is_name, answers.distinct))
    if len(known_names) >= len(answers.distinct) / 3:
        return True
    if answers.people < _FEWEST_TO_JUDGE_AS_FULL_NAMES or answers.own_share <= _MOST:
        return False
    return answers.mostly(_is_shaped_like_a_full_name)


def _holds_free_text(hint: Hint, answers: ColumnAnswers) -> bool:
    if answers.own_share <= _SOME:
        return False
    usual_words = median(map(_word_count, answers.own))
    if usual_words >= _WORDS_IN_A_DESCRIPTION:
        return True
    if hint.has_topic or usual_words < _WORDS_IN_A_SENTENCE:
        return False
    return answers.own_share > _MOST or len(answers.own) > _MANY_VALUES


def _few_share_an_answer(answers: ColumnAnswers) -> bool:
    if answers.people < _FEWEST_TO_JUDGE_BY_VARIETY:
        return False
    if len(answers.distinct) > limits.GROUPS_PER_ATTRIBUTE:
        # In a crowd, most first names recur, but none is common.
        return answers.own_share > _SOME or answers.commonest_share < _FEW
    if len(answers.distinct) > _MANY_VALUES:
        return answers.own_share > _SOME
    return answers.own_share > _NEARLY_ALL


def _kind_by_variety(hint: Hint, answers: ColumnAnswers) -> str | None:
    """The kinds that show in how the people's answers differ."""
    if _holds_free_text(hint, answers):
        return FREE_TEXT
    if hint.has_topic:
        return None
    if answers.own_share > _MOST and answers.mostly(is_date):
        return TIMES
    if answers.own_share > _MOST and answers.mostly(_LONG_NUMBER.fullmatch):
        return LONG_NUMBERS
    if answers.mostly(_AMOUNT.fullmatch):  # they can be banded, even with a stray `20+`
        return None
    kind = None
    if _holds_names(answers):
        kind = NAMES
    elif _few_share_an_answer(answers):
        kind = OWN_ANSWERS
    return None if kind and answers.mostly(_is_place_or_language) else kind


def _is_topic_an_aside(hint: Hint, answers: ColumnAnswers) -> bool:
    """Whether a header only mentions a topic, as "Name, in your own language" does."""
    if answers.own_share <= _MOST or answers.mostly(_is_place_or_language):
        return False
    return hint.kind is not None or answers.mostly(_is_name)


def kind_of(header: str, answers: ColumnAnswers) -> str | None:
    """What a column holds, such as `NAMES`, or None if it could be groups."""
    hint = hint_of(header)
    if not answers.people:
        return hint.kind if hint.is_plain else None
    if hint.has_topic and _is_topic_an_aside(hint, answers):
        hint = hint._replace(has_topic=False)
    return (
        _kind_by_form(answers)
        or _kind_by_header(hint, answers)
        or _kind_by_variety(hint, answers)
    )


def are_personal_ids(ids: Iterable[str]) -> bool:
    """Whether a column that is headed as ids holds full names or e-mail addresses."""
    distinct = ColumnAnswers(set(ids))
    if distinct.mostly(_is_e_mail):
        return True
    if not distinct.mostly(_is_shaped_like_a_full_name):
        return False
    return any(map(_is_name, distinct.distinct))
