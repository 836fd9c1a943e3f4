"""From people's answers to groups.

Ages become bands, countries become continents, and the many ways of saying nothing
become no group.
"""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from promptdial.core.schema import Strict
from promptdial.importers.bands import band
from promptdial.tables import fold
from promptdial.tables.table import parse_number
from promptdial.tables.yaml_files import read_settings
from promptdial.text.words import plain

AGE_BANDS = (30.0, 40.0, 50.0)
_ADULT_AGE = 18
_LEAST_PLAUSIBLE_AGE = 10
_GREATEST_PLAUSIBLE_AGE = 120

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

# The answers in these two tables are given as `fold` leaves them.
_NON_ANSWERS = {
    "",
    "-",
    "–",
    "—",
    "?",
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
    if answer == "NA":  # as likely to be North America or Namibia
        return False
    return fold(answer) in _NON_ANSWERS


def age_band(answer: str, edges: Sequence[float] = AGE_BANDS) -> str | None:
    """The band of an age in years, or None if the answer is not one."""
    years = parse_number(answer)
    if years is None:
        return None
    if not _LEAST_PLAUSIBLE_AGE <= years <= _GREATEST_PLAUSIBLE_AGE:
        return None
    if years < _ADULT_AGE:
        return f"under {_ADULT_AGE}"
    return band(
        math.floor(years),
        edges,
        whole=True,
        first_prefix=f"{_ADULT_AGE}-",
    )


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
def _continents_by_folded_name() -> dict[str, str]:
    path = Path(__file__).with_name("continents.yaml")
    file = read_settings(path, _ContinentsFile)
    by_code = {}
    for continent_name, codes in file.continents.items():
        for code in codes.split():
            by_code[code] = continent_name

    codes_by_name = file.names | _country_codes()
    del codes_by_name["NA"]  # Namibia's code, which more often means North America
    by_name = {}
    for name, code in codes_by_name.items():
        if code in by_code:
            by_name[fold(name)] = by_code[code]
    for continent_name in file.continents:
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
