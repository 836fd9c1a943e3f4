"""The columns that survey and recruitment platforms add to people's answers."""

import re
from collections.abc import Collection, Iterable
from enum import Enum

from promptdial.importers.column_kinds import is_date, is_moment
from promptdial.tables import Table, fold

# The headers of a column of ids. Where a table has several, the earliest counts.
PERSON_NAMES = (
    "person",
    "person id",
    "annotator",
    "annotator id",
    "participant id",
    "PROLIFIC_PID",
    "prolific id",
    "participant",
    "user id",
    "user",
    "author",
    "writer",
    "respondent",
    "respondent id",
    "worker id",
    "subject",
    "id",
    "ResponseId",
)
_ASKS_FOR_PROLIFIC_ID = re.compile(r"prolific.{0,15}id\b", re.IGNORECASE)

_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[\w-]+)?")
_WORD_FOR_PAGE = re.compile(
    r"p[aá]g|seite|sid[ae]|sivu|str[oaá]n|sayfa|oldal|halaman|стр|стор|صفحة|[页頁]|ページ|페이지",
    re.IGNORECASE,
)
_ROW_NUMBER = re.compile(r"[0-9]{1,20}")
_ROWS_EXAMINED = 50
_FEWEST_ROWS_NUMBERED = 10

# From here on, headers are given as `fold` leaves them.
# Ids that are made from answers depend on the next four sets, so they never change.
UNNAMED_INDEX = {"column1", "unnamed0"}  # the row numbers that pandas writes
_BOOKKEEPING = UNNAMED_INDEX | {
    # Prolific
    "submissionid",
    "studyid",
    "sessionid",
    "customstudytncsacceptedat",
    "startedat",
    "completedat",
    "reviewedat",
    "archivedat",
    "timetaken",
    "completioncode",
    "totalapprovals",
    # Qualtrics
    "startdate",
    "enddate",
    "durationinseconds",
    "recordeddate",
    "responseid",
    "externalreference",
    "distributionchannel",
    # Google Forms
    "timestamp",
    # Potato
    "displayedtext",
    # Our own export
    "promptastyped",
    # Any table
    "index",
    "note",
    "notes",
    "comment",
    "comments",
}
# What databases, pandas, R and people call a column that counts the rows.
_ROW_NUMBERS = {
    *("id", "index", "level0", "x", "v1", "1", "row", "rowid", "rownames", "rownumber"),
    *("#", "no", "nr", "sno", "number"),
}
_MARKS_OF_A_PLATFORM = {"submissionid", "participantid", "prolificpid", "responseid"}
# In a table that is not a platform's export, these may be attributes.
_BOOKKEEPING_ON_A_PLATFORM = {"status", "progress", "finished", "userlanguage"}


class Platform(Enum):
    """A tool whose exports have a row for each attempt at a form."""

    QUALTRICS = "Qualtrics"
    TYPEFORM = "Typeform"
    LIMESURVEY = "LimeSurvey"
    SURVEYMONKEY = "SurveyMonkey"
    FORMS = "Google Forms or Microsoft Forms"


_RECORDS = {
    Platform.QUALTRICS: _BOOKKEEPING_ON_A_PLATFORM
    | {
        "externaldatareference",
        "qrecaptchascore",
        "qrelevantidduplicate",
        "qrelevantidduplicatescore",
        "qrelevantidfraudscore",
        "qballotboxstuffing",
        "qduplicaterespondent",
    },
    Platform.TYPEFORM: {"#", "responsetype", "networkid", "tags", "ending"},
    Platform.LIMESURVEY: {"seed", "token", "refurl", "interviewtime", "totaltime"},
    Platform.SURVEYMONKEY: set(),
    Platform.FORMS: set(),
}
# How many columns come before the questions. Their headers may be translated.
_LEADING_RECORDS = {Platform.LIMESURVEY: 4, Platform.SURVEYMONKEY: 4, Platform.FORMS: 1}


def _form_of(cell: str) -> str:
    if is_date(cell):
        return "date"
    if cell[0].isdigit():
        return "number"
    return "language" if _LANGUAGE_CODE.fullmatch(cell) else "text"


def _leading_forms(table: Table) -> list[str]:
    """What each of the first four columns holds, or "" if it is empty or mixed."""
    forms = []
    for column in table.columns[:4]:
        cells = filter(None, table.names(column)[:_ROWS_EXAMINED])
        found = set(map(_form_of, cells))
        forms.append(found.pop() if len(found) == 1 else "")
    return forms


def _has_moments(table: Table) -> bool:
    """A hand-made table may start with dates too, but has no times of day."""
    first_rows = table.rows[:_ROWS_EXAMINED]
    return any(is_moment(cell) for row in first_rows for cell in row[:2])


def _is_last_page(header: str) -> bool:
    return _WORD_FOR_PAGE.search(header) is not None


def platform_of(table: Table) -> Platform | None:
    """The tool that wrote a table.

    Qualtrics and Typeform never translate their headers. The others are told by what
    their first columns hold.
    """
    headers = set(map(fold, table.columns))
    has_qualtrics_records = bool(headers & {"responseid", "startdate"})
    if has_qualtrics_records and headers & {"finished", "distributionchannel"}:
        return Platform.QUALTRICS
    if headers & {"networkid", "submitdateutc"}:
        return Platform.TYPEFORM
    match _leading_forms(table):
        case ["number", "date", "number", "language"] if len(table.columns) > 4:
            # A hand-made table of id, date, age and language looks the same.
            return Platform.LIMESURVEY if _is_last_page(table.columns[2]) else None
        case ["number", "number", "date", "date"] if table.header_levels:
            return Platform.SURVEYMONKEY
        case ["date", *_] | ["number", "date", "date", *_] if _has_moments(table):
            return Platform.FORMS
    return Platform.QUALTRICS if "responseid" in headers else None


def bookkeeping_columns(table: Table) -> list[str]:
    """The columns whose headers, in English, say that they hold no answers."""
    headers = set(_BOOKKEEPING)
    if any(fold(column) in _MARKS_OF_A_PLATFORM for column in table.columns):
        headers |= _BOOKKEEPING_ON_A_PLATFORM
    return [column for column in table.columns if fold(column) in headers]


def record_columns(table: Table) -> set[str]:
    """The columns that hold a tool's own records, and not what people answered."""
    columns = set(bookkeeping_columns(table))
    platform = platform_of(table)
    if platform is None:
        return columns
    headers = _RECORDS[platform]
    columns.update(column for column in table.columns if fold(column) in headers)
    leading = table.columns[: _LEADING_RECORDS.get(platform, 0)]
    return columns.union(leading)


def numbers_the_rows(header: str, cells: Iterable[str]) -> bool:
    """Whether a column is headed like the rows' numbers, and no number recurs in it."""
    if fold(header) not in _ROW_NUMBERS:
        return False
    numbers = [cell.strip() for cell in cells]
    are_distinct = len(set(numbers)) == len(numbers) >= _FEWEST_ROWS_NUMBERED
    if not are_distinct or not all(map(_ROW_NUMBER.fullmatch, numbers)):
        return False
    starts_low = min(map(int, numbers)) <= len(numbers)
    return starts_low or fold(header) == "id"


def person_column(table: Table, attributes: Collection[str] = ()) -> str | None:
    """The column of ids. One of the `attributes`, such as `subject`, is a last resort.

    A question that asks for the Prolific id is better than Qualtrics' response id, as
    it joins Prolific's export.
    """
    taken = set(map(fold, attributes))
    names = sorted(PERSON_NAMES, key=lambda name: fold(name) in taken)
    named_column = table.find(*names)
    if named_column is not None and fold(named_column) != "responseid":
        return named_column
    questions = filter(_ASKS_FOR_PROLIFIC_ID.search, table.columns)
    question = next(questions, None)
    if question and any(table.cells(question)):
        return question
    return named_column
