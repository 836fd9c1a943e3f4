"""From people's answers to groups.

Ages become bands, countries become continents, and the many ways of saying nothing
become no group.
"""

import math
from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path

from promptdial.core.schema import Strict
from promptdial.importers.bands import band
from promptdial.importers.spans import (
    YEARS,
    is_missing,
    span_in_words,
    span_of,
)
from promptdial.tables import fold
from promptdial.tables.yaml_files import read_settings
from promptdial.text.words import plain

NA = "NA"  # North America, Namibia, or no answer
_DATABASES_NULL = "\\N"  # folded, it would be the answer N
AGE_BANDS = (30.0, 40.0, 50.0)
_FEWEST_OPTIONS = 2
_ADULT_AGE = 18
_LEAST_PLAUSIBLE_AGE = 10
GREATEST_PLAUSIBLE_AGE = 120

# The paper's attributes, and the headers that they go by elsewhere.
_ATTRIBUTE_HEADERS = {
    "employment_sector": ("employment sector", "sector", "industry"),
    "race": ("race", "ethnicity simplified", "ethnicity"),
    "education": ("education", "highest education level completed"),
    "sex": ("sex",),
    "age": ("age", "old"),
    "language": ("language",),
    "nationality_group": ("nationality group", "nationality"),
}
USUAL_ATTRIBUTES = tuple(_ATTRIBUTE_HEADERS)

# The answers in these two tables are given as `fold` leaves them.
_NON_ANSWERS = {
    "",
    "-",
    "–",
    "—",
    "?",
    ".",
    "na",
    "nan",
    "null",
    "unknown",
    "missing",
    "dataexpired",
    "consentrevoked",
    "notapplicable",
    "dontknownotapplicable",
    "prefernottosay",
    "prefernottoanswer",
    "prefernottodisclose",
    "iprefernottosay",
    "rathernotsay",
    "idrathernotsay",
    "declinetoanswer",
}
_PROLIFIC_DEGREES = {
    "undergraduatedegree": "Graduate",
    "graduatedegree": "Postgraduate",
    "doctoratedegree": "Postgraduate",
    "highschooldiploma": "Highschool",
    "secondaryeducation": "Highschool",
}

_REGIONS = {
    *("eu", "as", "af", "sa", "oc", "uk", "row", "eur", "emea", "mena", "apac", "apj"),
    *("anz", "sea", "latam", "europe", "asia", "africa", "oceania", "southamerica"),
}

# The fields in which pycountry keeps a country's codes and names.
_COUNTRY_NAME_FIELDS = ("alpha_2", "alpha_3", "name", "official_name", "common_name")


def standard_name(header: str) -> str | None:
    """The paper's name for the attribute that a header names or asks about."""
    folded = fold(header)
    question = ""
    if "?" in header or ":" in header:
        question = f" {plain(header)} "  # the spaces let only whole words match
    for attribute, usual_headers in _ATTRIBUTE_HEADERS.items():
        for usual_header in usual_headers:
            if folded == fold(usual_header):
                return attribute
            if f" {usual_header} " in question:
                return attribute
    return None


def is_no_group(answer: str) -> bool:
    """Whether an answer, such as "Prefer not to say", puts a person in no group."""
    if answer == NA:  # only the other answers can tell: see `na_is_a_place`
        return False
    return answer == _DATABASES_NULL or fold(answer) in _NON_ANSWERS


def _is_plausible_age(years: float) -> bool:
    return _LEAST_PLAUSIBLE_AGE <= years <= GREATEST_PLAUSIBLE_AGE


def holds_ages(answers: Collection[str]) -> bool:
    """Whether the answers are mainly ages in years, and not ranges to choose from."""
    ages = []
    ranges = []
    for span in filter(None, map(span_of, answers)):
        if not span.is_single:
            ranges.append(span)
        elif span.unit in ("", YEARS) and _is_plausible_age(span.low):
            ages.append(span)
    if len(ranges) < _FEWEST_OPTIONS:
        return bool(ages)
    outside = [age for age in ages if not any(span.holds(age) for span in ranges)]
    return len(outside) >= len(ranges)


def _band_of_years(years: float, edges: Sequence[float]) -> str:
    if years < _ADULT_AGE:
        return f"under {_ADULT_AGE}"
    whole_years = math.floor(min(years, GREATEST_PLAUSIBLE_AGE))
    return band(whole_years, edges, whole=True, first_prefix=f"{_ADULT_AGE}-")


def age_band(answer: str, edges: Sequence[float] = AGE_BANDS) -> str | None:
    """The band of an age such as `25`, `twenty` or `over 65`.

    It is empty for a missing age, and None if the band is not certain.
    """
    if is_missing(answer):
        return ""
    span = span_of(answer) or span_in_words(answer)
    if span is None or span.unit not in ("", YEARS):
        return None
    if not all(map(_is_plausible_age, span.ends)):
        return None
    youngest = span.low
    if not span.is_single and math.isfinite(youngest):
        youngest = math.ceil(youngest)  # "over 50" starts at 51
    name = _band_of_years(youngest, edges)
    return name if name == _band_of_years(span.high, edges) else None


def degree(answer: str) -> str | None:
    """The paper's level of education for one of Prolific's answers."""
    folded = fold(answer)
    for start, level in _PROLIFIC_DEGREES.items():
        if folded.startswith(start):
            return level
    return None


class _ContinentsFile(Strict):
    # Each continent's two-letter country codes, with spaces between them.
    continents: dict[str, str]
    # More names for countries, each with its code.
    names: dict[str, str]


def _country_codes() -> dict[str, str]:
    """The two-letter code for each name and code that ISO 3166 gives a country."""
    import pycountry

    codes = {}
    for country in pycountry.countries:
        names = dict(country)
        for field in _COUNTRY_NAME_FIELDS:
            if field in names:
                codes[names[field]] = country.alpha_2
    return codes


@cache
def _continents_file() -> _ContinentsFile:
    return read_settings(Path(__file__).with_name("continents.yaml"), _ContinentsFile)


@cache
def _codes_by_folded_name() -> dict[str, str]:
    codes_by_name = _continents_file().names | _country_codes()
    del codes_by_name[NA]
    return {fold(name): code for name, code in codes_by_name.items()}


@cache
def _continents_by_folded_name() -> dict[str, str]:
    continents = _continents_file().continents
    by_code = {}
    for continent_name, codes in continents.items():
        for code in codes.split():
            by_code[code] = continent_name

    by_name = {}
    for name, code in _codes_by_folded_name().items():
        if code in by_code:
            by_name[name] = by_code[code]
    for continent_name in continents:
        by_name[fold(continent_name)] = continent_name
    return by_name


def continent(answer: str) -> str | None:
    """The continent of a country, even one written "The Gambia" or "Korea, South"."""
    continents = _continents_by_folded_name()
    before_comma = answer.partition(",")[0]
    for name in (answer, before_comma.removeprefix("The ")):
        folded = fold(name)
        if folded in continents:
            return continents[folded]
    return None


def country_code(name: str) -> str | None:
    """The two-letter code of a country that is given by any of its names or codes."""
    return _codes_by_folded_name().get(fold(name))


def _most_are(kind: Callable[[str], bool], answers: Collection[str]) -> bool:
    others = [answer for answer in answers if answer != NA]
    return sum(map(kind, others)) > len(others) / 2


def _is_country_code(answer: str) -> bool:
    return len(answer) == len(NA) and answer.isupper() and bool(country_code(answer))


def _is_place(answer: str) -> bool:
    return fold(answer) in _REGIONS or _is_country_code(answer)


def na_is_a_place(answers: Collection[str]) -> bool:
    """Whether `NA` stands among regions or countries' codes, and so is one too."""
    return _most_are(_is_place, answers)


def continent_among(answer: str, answers: Collection[str]) -> str | None:
    """Like `continent`, but it lets the column's other answers tell what `NA` is."""
    if answer != NA:
        return continent(answer)
    if _most_are(lambda other: fold(other) in _REGIONS, answers):
        return "North America"
    if _most_are(_is_country_code, answers):
        return continent("Namibia")
    return ""
