"""The numbers that a label stands for: `25`, `25 years`, `20-25`, `<18` or `65+`."""

import math
import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from promptdial.tables.table import parse_number

YEARS = "year"

_NUMBER = r"\d+(?:[.,]\d+)?"
_UNIT = r"[^\W\d_]+(?:[./][^\W\d_]*)*(?: old)?"
_LOW = rf"(?P<low>{_NUMBER})"
_HIGH = rf"(?P<high>{_NUMBER})"
_ABOVE = rf"(?P<above>{_NUMBER})"
_BELOW = rf"(?P<below>{_NUMBER})"
_IN_UNIT = rf"(?: ?(?P<unit>{_UNIT}))?"
_UPWARDS = "older|over|more|above|up|higher"
_DOWNWARDS = "younger|under|less|fewer|below|lower"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_LOW} ?(?:\+|plus){_IN_UNIT}",
        rf"{_LOW}{_IN_UNIT} ?\+",
        rf"{_LOW}{_IN_UNIT} (?:or|and|&) (?:{_UPWARDS})",
        rf"{_HIGH}{_IN_UNIT} (?:or|and|&) (?:{_DOWNWARDS})",
        rf"(?:>=|≥|at least) ?{_LOW}{_IN_UNIT}",
        rf"(?:<=|≤|at most|up to) ?{_HIGH}{_IN_UNIT}",
        rf"(?:>|over|above|(?:more|older) than) ?{_ABOVE}{_IN_UNIT}",
        rf"(?:<|under|below|(?:less|fewer|younger) than) ?{_BELOW}{_IN_UNIT}",
        rf"over {_ABOVE} to {_HIGH}{_IN_UNIT}",
        rf"{_LOW} ?(?:[-–—~]|to) ?{_HIGH}{_IN_UNIT}",
        rf"(?P<low>(?P<high>{_NUMBER})){_IN_UNIT}",
    )
]
_WORD_FOR_YEARS = re.compile(
    r"(?:years?|yrs?\.?|y[./]?o?\.?)(?: old)?|jahren?|años?|anos?|ans?|anni|jaar|lat"
    r"|лет|года?|[岁歲歳才年세]"
)
_CURRENCY = re.compile("[$€£¥₹]")
_LONGEST_LABEL = 60

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = re.compile(
    rf"""
      \d{{1,4}} ([-/.]) \d{{1,2}} \1 \d{{1,4}} (?:[\ t,].*)?
    | \d{{1,2}} [-/.\ ]+ {_MONTH} (?:[-/.\ ]+ \d{{2,4}})?
    | {_MONTH} [-/.\ ]+ \d{{1,4}}
    """,
    re.VERBOSE | re.IGNORECASE,
)

# What statistics packages put for a missing answer: -1, -9, -99, 98, 888, 999, 9999.
_MISSING_CODE = re.compile(r"-[1789]|-?(?:7{2,}|8{2,}|9+[789])")
_SPREADSHEET_DAYS = range(36_526, 54_789)  # its numbers for the years 2000 to 2049
_CODE_OUTSTRIPS_BY = 2
_DAY_OUTSTRIPS_BY = 100


class Span(NamedTuple):
    """The numbers from `low` to `high`, which are equal for a single number."""

    low: float
    high: float
    unit: str = ""

    @property
    def is_single(self) -> bool:
        return self.low == self.high

    @property
    def ends(self) -> list[float]:
        """Those of its ends that are finite."""
        return [end for end in (self.low, self.high) if math.isfinite(end)]

    def holds(self, other: "Span") -> bool:
        return self.low <= other.low and other.high <= self.high

    def overlaps(self, other: "Span") -> bool:
        """Ranges that merely touch, as 0-5 and 5-10 often do, do not overlap."""
        if self.holds(other) or other.holds(self):
            return True
        return self.low < other.high and other.low < self.high


def is_missing(label: str) -> bool:
    """Whether it is what people put for a missing number, such as `NA` or `.`."""
    number = parse_number(label)
    return number is not None and math.isnan(number)


def is_date(label: str) -> bool:
    """Whether it is a date, such as a spreadsheet makes of the range `3-5`."""
    return _DATE.fullmatch(label) is not None


def span_of(label: str) -> Span | None:
    """The number or the range that a label gives in digits, if it does."""
    number = parse_number(label)
    if number is not None:
        return None if math.isnan(number) else Span(number, number)
    if len(label) > _LONGEST_LABEL or is_date(label):
        return None
    text = unicodedata.normalize("NFKC", label).casefold()
    currency = "".join(sorted(set(_CURRENCY.findall(text))))
    without_currency = _CURRENCY.sub("", text).strip()
    for form in _FORMS:
        match = form.fullmatch(without_currency)
        if match:
            return _span_in(match, currency)
    return None


def _span_in(match: re.Match[str], currency: str) -> Span | None:
    parts = match.groupdict()
    unit = currency + (parts.pop("unit") or "")
    numbers = {name: float(text.replace(",", ".")) for name, text in parts.items()}
    low = numbers.get("low", -math.inf)
    high = numbers.get("high", math.inf)
    if "above" in numbers:
        low = math.nextafter(numbers["above"], math.inf)
    if "below" in numbers:
        high = math.nextafter(numbers["below"], -math.inf)
    if low > high:
        return None
    if _WORD_FOR_YEARS.fullmatch(unit):
        return Span(low, high, YEARS)
    return Span(low, high, unit.removesuffix("s") or unit)


def span_in_words(label: str) -> Span | None:
    """The number that a label spells out in English, if that is all it does."""
    from promptdial.text.numerals import numerals

    if len(label) > _LONGEST_LABEL or any(map(str.isdigit, label)):
        return None
    for numeral in numerals(label, "en"):
        if (numeral.start, numeral.end) == (0, len(label)):
            return Span(float(numeral.value), float(numeral.value))
    return None


def codes_among(numbers: Collection[float]) -> set[float]:
    """Those that are likelier to be a code for "missing", or a date, than a value.

    They look like one, and also lie far outside the rest.
    """
    like_codes = {number for number in numbers if _looks_like_a_code(number)}
    like_days = {number for number in numbers if _looks_like_a_day(number)}
    rest = set(numbers) - like_codes - like_days
    if not rest:
        return set()

    largest = max(map(abs, rest))
    codes = {day for day in like_days if day > _DAY_OUTSTRIPS_BY * largest}
    largest = max([largest, *(like_days - codes)])
    none_is_negative = min(rest) >= 0
    for number in like_codes:
        is_far_out = abs(number) > _CODE_OUTSTRIPS_BY * largest
        if is_far_out or (number < 0 and none_is_negative):
            codes.add(number)
    return codes


def _looks_like_a_day(number: float) -> bool:
    return number.is_integer() and int(number) in _SPREADSHEET_DAYS


def _looks_like_a_code(number: float) -> bool:
    return _MISSING_CODE.fullmatch(f"{number:.15g}") is not None
