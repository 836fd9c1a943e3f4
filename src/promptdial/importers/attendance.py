"""Which rows of an export count: no previews, spam, unfinished or second attempts."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum

from promptdial.core.errors import counted, listed
from promptdial.core.omissions import Omission
from promptdial.importers.platforms import Platform, platform_of
from promptdial.tables import Table, fold
from promptdial.tables.table import parse_number

# Headers and values are given as `fold` leaves them.
_PROLIFIC_ID_HEADERS = {"participantid", "prolificpid"}
_ABSENT_STATUSES = {"returned", "rejected", "timedout", "screenedout"}
_PREVIEW_STATUSES = {"surveypreview", "surveytest"}
_PREVIEW_CHANNELS = {"preview", "test"}
# Qualtrics' numeric status is a sum of flags.
_PREVIEW_FLAGS = 1 | 2
_SPAM_FLAG = 8
_SPAM = re.compile("spam|nodeseado|indésirable|спам|スパム|垃圾|스팸")
# Qualtrics and Excel both translate True and False.
_TRUE = re.compile("1|true|wahr|vrai|verdade?i?ro|vero|waar|sant|prawda|истина|真")
_FALSE = re.compile("0|fals[eoc]h?|faux|onwaar|falskt|fałsz|ложь|假")
_NOT_SUBMITTED = {"", "n"}  # in LimeSurvey's column of dates

# More rows than this with one address or id are several people, as at a lab's computer.
_MOST_ATTEMPTS = 4

_REVOKED = "CONSENT_REVOKED"  # Prolific writes this over such a person's answers
_LONGEST_REVOKED_CELL = 19  # with stray spaces


class _Aside(Enum):
    """Why a row is set aside, and what the user can do about it."""

    REVOKED = "consent was revoked", ""
    PREVIEW = "a preview or a test is no participant", ""
    SPAM = "the platform marked that as spam", "To use such a row, clear its status."
    ABSENT = "the study was returned, rejected, timed out or screened out", ""
    UNFINISHED = (
        "the form was left unfinished",
        "Whoever never finished counts as a dropout of the groups that they gave. "
        "To use such a row, mark it as finished.",
    )
    REPEATED = (
        "the same person answered in another row",
        "The fullest answer is used, or else the first. To use another, delete that.",
    )


@dataclass(frozen=True)
class Attendance:
    """Who in an export took part, and who did not."""

    kept_rows: list[int]
    dropout_rows: list[int]  # one for each person who began, and never finished
    repeated_rows: list[int]
    revoked: set[str]  # they took back their consent
    absent: set[str]  # they returned the study, or were turned away
    vouched_for: set[str]  # Prolific's status says that they took part
    omissions: list[Omission]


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


def _by_status(
    status: str, from_prolific: bool, platform: Platform | None
) -> _Aside | None:
    if from_prolific and status in _ABSENT_STATUSES:
        return _Aside.ABSENT
    if status in _PREVIEW_STATUSES:
        return _Aside.PREVIEW
    if platform is not Platform.QUALTRICS:
        return None
    flags = int(status) if re.fullmatch("[0-9]{1,2}", status) else 0
    if flags & _PREVIEW_FLAGS:
        return _Aside.PREVIEW
    return _Aside.SPAM if flags & _SPAM_FLAG or _SPAM.search(status) else None


def _is_unfinished_in_qualtrics(finished: str, progress: str) -> bool:
    if _TRUE.fullmatch(finished):
        return False
    if _FALSE.fullmatch(finished):
        return True
    percent = parse_number(progress)
    return percent is not None and percent < 100


def _unfinished(table: Table, platform: Platform | None) -> list[bool]:
    """For each row, whether its form was left before the end."""
    if platform is Platform.QUALTRICS:
        column = table.find("Progress")
        progress = table.cells(column) if column else [""] * len(table.rows)
        finished = _folded_cells(table, "Finished")
        return list(map(_is_unfinished_in_qualtrics, finished, progress))
    if platform is Platform.TYPEFORM:
        return [kind == "partial" for kind in _folded_cells(table, "Response Type")]
    if platform is Platform.LIMESURVEY:
        submitted = _folded_cells(table, table.columns[1])
        return [date in _NOT_SUBMITTED for date in submitted]
    return [False] * len(table.rows)


def _marked_rows(
    table: Table, from_prolific: bool, platform: Platform | None
) -> dict[int, _Aside]:
    """The rows that the platform's own records rule out."""
    channels = _folded_cells(table, "DistributionChannel")
    unfinished = _unfinished(table, platform)
    marked = {}
    for index, status in enumerate(_folded_cells(table, "status")):
        if _is_revoked(table.rows[index]):
            marked[index] = _Aside.REVOKED
        elif channels[index] in _PREVIEW_CHANNELS:
            marked[index] = _Aside.PREVIEW
        elif reason := _by_status(status, from_prolific, platform):
            marked[index] = reason
        elif unfinished[index]:
            marked[index] = _Aside.UNFINISHED
    return marked


def _repeated_rows(
    rows: list[int],
    writers: Sequence[Hashable],
    answered: Sequence[set[str]],
) -> list[int]:
    """Those that answer something again. A second sitting for other tasks does not."""
    attempts = Counter(writers[index] for index in rows)
    covered: dict[Hashable, set[str]] = defaultdict(set)
    repeated = []
    for index in sorted(rows, key=lambda index: -len(answered[index])):
        writer = writers[index]
        if attempts[writer] > _MOST_ATTEMPTS:
            continue
        if covered[writer] & answered[index]:
            repeated.append(index)
        else:
            covered[writer] |= answered[index]
    # If most rows look repeated, the ids are something else, such as school subjects.
    return sorted(repeated) if len(repeated) <= len(rows) / 2 else []


def _dropout_rows(
    table: Table,
    aside: dict[int, _Aside],
    writers: Sequence[Hashable],
) -> list[int]:
    """The fullest attempt of each person who has none but unfinished ones."""
    unfinished = [index for index in aside if aside[index] is _Aside.UNFINISHED]
    finishers = {writer for index, writer in enumerate(writers) if index not in aside}
    emptiest_first = sorted(unfinished, key=lambda index: -table.rows[index].count(""))
    fullest = {writers[index]: index for index in emptiest_first}
    return sorted(fullest[writer] for writer in fullest.keys() - finishers)


def _omissions(table: Table, aside: dict[int, _Aside]) -> list[Omission]:
    omissions = []
    for why in _Aside:
        numbers = sorted(table.row_numbers[row] for row in aside if aside[row] is why)
        if numbers:
            what = f"{counted(len(numbers), 'row')} ({listed(numbers)})"
            reason, remedy = why.value
            omissions.append(Omission(table.source, what, reason, remedy))
    return omissions


def attendance(
    table: Table,
    id_column: str | None,
    writers: Sequence[Hashable],
    answered: Sequence[set[str]],
) -> Attendance:
    """Sorts out an export's rows.

    Rows with equal `writers` are one person's. `answered` gives the questions that each
    row answers.
    """
    ids = table.names(id_column) if id_column else [""] * len(table.rows)
    platform = platform_of(table)
    from_prolific = _is_from_prolific(table, id_column)
    aside = _marked_rows(table, from_prolific, platform)
    revoked = {ids[index] for index in aside if aside[index] is _Aside.REVOKED} - {""}
    absent = {ids[index] for index in aside if aside[index] is _Aside.ABSENT}
    for index, person in enumerate(ids):
        if person in revoked:
            aside[index] = _Aside.REVOKED

    rows = [index for index in range(len(ids)) if index not in aside]
    # In a table that was made by hand, a second answer may be a mistyped id.
    repeated_rows = _repeated_rows(rows, writers, answered) if platform else []
    aside |= dict.fromkeys(repeated_rows, _Aside.REPEATED)
    kept_rows = [index for index in rows if index not in aside]

    vouched_for = set()
    if from_prolific:
        statuses = _folded_cells(table, "status")
        vouched_for = {ids[index] for index in kept_rows if statuses[index]}
    return Attendance(
        kept_rows=kept_rows,
        dropout_rows=_dropout_rows(table, aside, writers),
        repeated_rows=repeated_rows,
        revoked=revoked,
        absent=absent - {ids[index] for index in kept_rows},  # those came back
        vouched_for=vouched_for,
        omissions=_omissions(table, aside),
    )
