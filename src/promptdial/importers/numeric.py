"""The groups of an attribute whose labels are mostly numbers or ranges.

A label of another form goes in its band where that is certain, and is otherwise an
error. It never costs the whole attribute.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from promptdial.core.errors import counted, listed
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.importers.answers import AttributeAnswers
from promptdial.importers.bands import band_of_span, thirds
from promptdial.importers.mapping import MOST_GROUPS
from promptdial.importers.recoding import GREATEST_PLAUSIBLE_AGE, standard_name
from promptdial.importers.spans import (
    YEARS,
    Span,
    codes_among,
    is_date,
    is_missing,
    span_in_words,
    span_of,
)
from promptdial.tables.table import parse_number

_MOST_NUMBERS_AS_GROUPS = 6
_SHORTER_THAN_YEARS = re.compile(r"month|week|day|hour|minute", re.IGNORECASE)
_HUNDREDS = re.compile(r"[1-9]\d\d")

_A_CODE = "lies far from the other numbers, and may be a code for no answer, or a date"
_A_DATE = "is a date, such as a spreadsheet makes of a range like 3-5"


def spans_by_label(answers: AttributeAnswers) -> dict[str, Span]:
    """The numbers that the labels give, of those that are in the attribute's unit."""
    spans = {}
    people_by_unit: Counter[str] = Counter()
    for label, text in _without_thousands_marks(answers.uses).items():
        span = span_of(text)
        if span:
            spans[label] = span
            people_by_unit[span.unit] += answers.uses[label]
    if not spans:
        return {}

    usual_unit = max(sorted(people_by_unit), key=people_by_unit.__getitem__)
    units = {"", usual_unit}
    if not usual_unit:
        header_words = re.findall(r"[^\W\d_]+", answers.attribute.casefold())
        units.update(word.removesuffix("s") for word in header_words)
        if not _SHORTER_THAN_YEARS.search(answers.attribute):
            units.add(YEARS)
    return {label: span for label, span in spans.items() if span.unit in units}


def _without_thousands_marks(labels: Collection[str]) -> dict[str, str]:
    """`1,200` is twelve hundred, unless another label shows a decimal comma.

    So is `1.200`, beside plain hundreds and no other decimal point.
    """
    marks = [",", "'", " "]
    if any(map(_HUNDREDS.fullmatch, labels)):
        marks.append(".")
    texts = {label: label for label in labels}
    for mark in marks:
        unmarked = {label: _without_mark(mark, text) for label, text in texts.items()}
        between_digits = re.compile(rf"\d[{mark}]\d")
        if not any(map(between_digits.search, unmarked.values())):
            texts = unmarked
    return texts


def _without_mark(mark: str, text: str) -> str:
    if mark not in text:
        return text
    in_thousands = rf"(?<![\d,.])[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?!\d)"
    return re.sub(in_thousands, lambda number: number[0].replace(mark, ""), text)


def _most_people_have(labels: Iterable[str], answers: AttributeAnswers) -> bool:
    missing = sum(uses for label, uses in answers.uses.items() if is_missing(label))
    people = sum(answers.uses[label] for label in labels)
    return people > (answers.uses.total() - missing) / 2


def _refuse_codes_and_dates(
    answers: AttributeAnswers, spans: Mapping[str, Span]
) -> None:
    codes = codes_among({end for span in spans.values() for end in span.ends})
    for label in answers.uses:
        if label in answers.declared:
            continue
        if is_date(label):
            raise answers.refusal(label, _A_DATE)
        span = spans.get(label)
        if span and span.is_single and span.low in codes:
            raise answers.refusal(label, _A_CODE)


def _noting_placed(
    answers: AttributeAnswers, labels: Iterable[str], what: str
) -> AttributeAnswers:
    people = sum(answers.uses[label] for label in labels)
    if not people:
        return answers
    count = counted(people, "cell")
    return answers.noting(f"'{answers.attribute}' has {count} {what}.")


def in_own_ranges(answers: AttributeAnswers) -> AttributeAnswers:
    """Where most labels are ranges, puts each stray number in the one that holds it."""
    spans = spans_by_label(answers)
    ranges = [label for label, span in spans.items() if not span.is_single]
    dates = list(filter(is_date, answers.uses))
    if not ranges or not _most_people_have(ranges + dates, answers):
        return answers
    _refuse_codes_and_dates(answers, spans)
    if standard_name(answers.attribute) == "age":
        _refuse_impossible_ages(answers, spans)

    def precedence(label: str) -> tuple[bool, bool, int, str]:
        is_stray = label not in answers.declared
        return is_stray, spans[label].is_single, -answers.uses[label], label

    bands: list[str] = []
    placed = {}
    for label in sorted(spans, key=precedence):
        met = [band for band in bands if spans[band].overlaps(spans[label])]
        is_a_group = label in answers.declared or answers.uses[label] >= SMALLEST_GROUP
        is_inside = len(met) == 1 and spans[met[0]].holds(spans[label])
        is_the_same = is_inside and spans[label].holds(spans[met[0]])
        if not met or label in answers.declared:
            bands.append(label)
        elif is_the_same or (is_inside and not is_a_group):
            placed[label] = met[0]
        elif not is_a_group:
            raise answers.refusal(label, f"overlaps {listed(met)}, but is not the same")
    noted = _noting_placed(answers, placed, "of another form, put in the right range")
    return noted.relabelled(placed)


def _refuse_impossible_ages(
    answers: AttributeAnswers, spans: Mapping[str, Span]
) -> None:
    for label, span in spans.items():
        is_too_old = span.is_single and span.low > GREATEST_PLAUSIBLE_AGE
        if is_too_old and label not in answers.declared:
            raise answers.refusal(label, "is not an age")


def needs_bands(answers: AttributeAnswers, has_edges: bool) -> bool:
    """Whether most labels are numbers, and either many or with edges given for them."""
    spans = spans_by_label(answers)
    singles = [span for span in spans.values() if span.is_single]
    if not singles or not _most_people_have(spans, answers):
        return False
    if has_edges:
        return True
    if len(answers.uses) <= MOST_GROUPS and _has_worded_options(answers):
        return False
    return len({span.low for span in singles}) > _MOST_NUMBERS_AS_GROUPS


def _has_worded_options(answers: AttributeAnswers) -> bool:
    """Whether labels such as `K` or `10 - agree` are too usual to be stray cells.

    The labels are then a list of options, and each is a group.
    """
    worded = [label for label in answers.uses if parse_number(label) is None]
    people = sum(answers.uses[label] for label in worded if not is_date(label))
    return people >= SMALLEST_GROUP


def in_bands(answers: AttributeAnswers, edges: list[float] | None) -> AttributeAnswers:
    """The numbers cut at the given edges, or else into thirds."""
    spans = spans_by_label(answers)
    _refuse_codes_and_dates(answers, spans)
    numbers = []
    for label, span in spans.items():
        if span.is_single:
            numbers += [span.low] * answers.uses[label]
    cuts = sorted(set(edges or thirds(numbers)))
    whole = all(float(number).is_integer() for number in numbers + cuts)

    bands = {}
    unusual = []
    for label in answers.uses:
        if is_missing(label):
            bands[label] = ""
            continue
        given = spans.get(label) or span_in_words(label)
        band = band_of_span(given, cuts, whole) if given else None
        if given and band:
            bands[label] = band
            if label not in spans or not given.is_single:
                unusual.append(label)
        elif label not in answers.declared:
            raise answers.refusal(label, _why_in_no_band(given, cuts))

    noted = answers.noting(
        f"'{answers.attribute}' is numeric, so it was cut into bands. "
        "Set `bands` to choose their edges."
    )
    noted = _noting_placed(noted, unusual, "of another form, put in the right band")
    return noted.relabelled(bands)


def _why_in_no_band(span: Span | None, cuts: list[float]) -> str:
    if span is None:
        return "is not a number like the others there"
    tops = listed(f"{cut:g}" for cut in cuts)
    return f"could be in more than one band, as they end at {tops} (see `bands`)"
