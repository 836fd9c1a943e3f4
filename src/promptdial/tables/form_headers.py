"""The headers of several rows that Qualtrics and SurveyMonkey write."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from promptdial.tables.grid import Rows, cell_at, is_blank
from promptdial.tables.stacked_headers import Header
from promptdial.tables.table import has_digit, tidy

_QUALTRICS_CODE = re.compile(r"Q(ID)?[\d._]+\w*")
_QUALTRICS_RECORDS = {"StartDate", "EndDate", "RecordedDate", "Progress"}
# SurveyMonkey starts with two ids and two times, whose headers it may translate.
_SURVEYMONKEY_ID = re.compile(r"\d{4,}|\d[.,]\d+E\+\d+")
_SURVEYMONKEY_RECORDS = 4
_DATE = re.compile(r"\d+[-/.]\s?\d+[-/.]\s?\d+")


def _has_qualtrics_questions(codes: Sequence[str], below: Sequence[str]) -> bool:
    """Whether there are words where a response would have its dates and progress."""
    records = [cell for code, cell in zip(codes, below) if code in _QUALTRICS_RECORDS]
    has_words = all(cell.strip() and not has_digit(cell) for cell in records)
    return len(records) > 1 and has_words


def qualtrics_header(rows: Rows, start: int) -> Header | None:
    """Qualtrics writes rows of codes, of questions and, but not in xlsx, of import ids.

    A code such as Q7 says nothing by itself, so it is joined to its question.
    """
    if len(rows) < start + 2:
        return None
    codes, questions, *third = rows.cells[start : start + 3]
    if any(cell.startswith('{"ImportId"') for cells in third for cell in cells):
        end = start + 3
    elif _has_qualtrics_questions(codes, questions):
        end = start + 2
    else:
        return None
    names = []
    for code, question in zip_longest(codes, questions[: len(codes)], fillvalue=""):
        is_bare_code = _QUALTRICS_CODE.fullmatch(code)
        names.append(f"{code}: {question}" if is_bare_code else code)
    return Header(range(start, end), names)


def _is_surveymonkey_response(cells: Sequence[str]) -> bool:
    has_id = _SURVEYMONKEY_ID.fullmatch(cell_at(cells, 0))
    return bool(has_id and _DATE.match(cell_at(cells, 2)))


def surveymonkey_header(rows: Rows) -> Header | None:
    """SurveyMonkey writes each question once, over a row of its parts or choices."""
    if len(rows) < 3 or not _is_surveymonkey_response(rows.cells[2]):
        return None
    upper, lower = rows.cells[:2]
    if not is_blank(lower[:_SURVEYMONKEY_RECORDS]):
        return None

    names = []
    levels = {}
    question = ""
    for column, (above, below) in enumerate(zip_longest(upper, lower, fillvalue="")):
        question = tidy(above) or question
        part = tidy(below)
        spreads_on = cell_at(lower, column + 1) and not cell_at(upper, column + 1)
        # Under a plain question stands only its kind, such as "Open-Ended Response".
        is_a_part = part and (not above or spreads_on) and not part.endswith("Response")
        names.append(f"{question}: {part}" if is_a_part else above)
        if part:
            levels[column] = (question, part)
    return Header(range(2), names, levels)
