"""What Prolific, Qualtrics and Google Forms put in exports besides the answers."""

import re
from dataclasses import dataclass

from promptdial.core.errors import counted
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

_IDENTIFYING_HEADER = re.compile(
    r"""
    (?<![a-z]) (e\ ?-?mail | ip\ ?address | (tele|cell)?phone)
    | ^ location\ ?(lat|long)
    | ^ recipient\ ?(first|last|email)
    | ^ (your\ |full\ |first\ |last\ |user)? name $
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A longer header is a question that merely mentions e-mail or phones.
_LONGEST_IDENTIFYING_HEADER = 39

# From here on, headers and values are given as `fold` leaves them.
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
_MARKS_OF_A_PLATFORM = {"submissionid", "participantid", "prolificpid", "responseid"}
# In a table that is not a platform's export, these may be attributes.
_BOOKKEEPING_ON_A_PLATFORM = {"status", "progress", "finished", "userlanguage"}

_PROLIFIC_ID_HEADERS = {"participantid", "prolificpid"}
_ABSENT_STATUSES = {"returned", "rejected", "timedout", "screenedout"}
_PREVIEW_STATUSES = {"surveypreview", "surveytest"}
_PREVIEW_CHANNELS = {"preview", "test"}

_REVOKED = "CONSENT_REVOKED"  # Prolific writes this over such a person's answers
_LONGEST_REVOKED_CELL = 19  # with stray spaces


def _is_identifying(header: str) -> bool:
    if len(header) > _LONGEST_IDENTIFYING_HEADER:
        return False
    return _IDENTIFYING_HEADER.search(header) is not None


def answer_columns(table: Table) -> list[str]:
    """The columns that neither identify a person nor are a platform's records."""
    bookkeeping = set(_BOOKKEEPING)
    if any(fold(column) in _MARKS_OF_A_PLATFORM for column in table.columns):
        bookkeeping |= _BOOKKEEPING_ON_A_PLATFORM
    columns = []
    for column in table.columns:
        if fold(column) in bookkeeping:
            continue
        if not _is_identifying(column):
            columns.append(column)
    return columns


def named_bookkeeping(table: Table, names: tuple[str, ...]) -> list[str]:
    """Those of a platform's records that the study asks for, such as `session_id`."""
    wanted = set(map(fold, names)) & (_BOOKKEEPING | _BOOKKEEPING_ON_A_PLATFORM)
    wanted -= set(map(fold, answer_columns(table)))
    return [column for column in table.columns if fold(column) in wanted]


def person_column(table: Table) -> str | None:
    """The column of ids.

    A question that asks for the Prolific id is better than Qualtrics' response id, as
    it joins Prolific's export.
    """
    named_column = table.find(*PERSON_NAMES)
    if named_column is not None and fold(named_column) != "responseid":
        return named_column
    questions = filter(_ASKS_FOR_PROLIFIC_ID.search, table.columns)
    question = next(questions, None)
    if question and any(table.cells(question)):
        return question
    return named_column


@dataclass(frozen=True)
class Attendance:
    """Who in a platform's export took part, and who did not."""

    table: Table  # the rows of those who did
    revoked: set[str]  # they took back their consent
    absent: set[str]  # they returned the study, or were turned away
    vouched_for: set[str]  # Prolific's status says that they took part
    notes: list[str]


def _folded_cells(table: Table, header: str) -> list[str]:
    """A column's cells, folded. They are all empty if there is no such column."""
    column = table.find(header)
    if column is None:
        return [""] * len(table.rows)
    return [fold(cell) for cell in table.cells(column)]


def _is_revoked(row: list[str]) -> bool:
    for cell in row:
        if len(cell) > _LONGEST_REVOKED_CELL:
            continue
        if cell.strip().upper() == _REVOKED:
            return True
    return False


def _is_from_prolific(table: Table, id_column: str | None) -> bool:
    if id_column and fold(id_column) in _PROLIFIC_ID_HEADERS:
        return True
    return table.find("submission id") is not None


def _left_out_notes(source: str, rows_by_reason: dict[str, set[int]]) -> list[str]:
    notes = []
    for reason, rows in rows_by_reason.items():
        if rows:
            count = counted(len(rows), "row")
            notes.append(f"{source}: left out {count} {reason}.")
    return notes


def attendance(table: Table, id_column: str | None) -> Attendance:
    """Sets aside previews, and people who revoked consent or did not take part."""
    if id_column:
        ids = table.names(id_column)
    else:
        ids = [""] * len(table.rows)
    statuses = _folded_cells(table, "status")
    channels = _folded_cells(table, "DistributionChannel")
    from_prolific = _is_from_prolific(table, id_column)

    revoked_rows = set()
    absent_rows = set()
    preview_rows = set()
    for index, status in enumerate(statuses):
        if _is_revoked(table.rows[index]):
            revoked_rows.add(index)
        elif from_prolific and status in _ABSENT_STATUSES:
            absent_rows.add(index)
        if status in _PREVIEW_STATUSES or channels[index] in _PREVIEW_CHANNELS:
            preview_rows.add(index)
    left_out_rows = revoked_rows | absent_rows | preview_rows
    revoked = {ids[index] for index in revoked_rows}
    revoked.discard("")
    absent = {ids[index] for index in absent_rows}

    kept_rows = []
    vouched_for = set()
    for index, person in enumerate(ids):
        if index in left_out_rows or person in revoked:
            continue
        kept_rows.append(index)
        absent.discard(person)  # they came back
        if from_prolific and statuses[index]:
            vouched_for.add(person)

    rows_by_reason = {
        "with consent revoked": revoked_rows,
        "from a preview": preview_rows,
        "returned, rejected, timed out or screened out": absent_rows,
    }
    return Attendance(
        table=table.only(kept_rows),
        revoked=revoked,
        absent=absent,
        vouched_for=vouched_for,
        notes=_left_out_notes(table.source, rows_by_reason),
    )
