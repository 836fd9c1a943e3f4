"""What Prolific, Qualtrics and Google Forms put in their exports, besides the answers."""

import re
from dataclasses import dataclass, field

from promptdial.core.errors import counted
from promptdial.tables import Table, fold

PERSON_NAMES = (
    *("person", "person id", "annotator", "annotator id"),
    *("participant id", "PROLIFIC_PID", "prolific id", "participant"),
    *("user id", "user", "author", "writer", "respondent", "respondent id", "worker id", "subject", "id", "ResponseId"),
)
_NOT_TAKING_PART = {"returned", "rejected", "timedout", "screenedout"}
_IDENTIFYING = re.compile(
    r"(?<![a-z])(e ?-?mail|ip ?address|(tele|cell)?phone)|^(location ?(lat|long)|recipient ?(first|last|email))"
    r"|^(your |full |first |last |user)?name$",
    re.I,
)
_BOOKKEEPING = {
    *("submissionid", "customstudytncsacceptedat", "startedat", "completedat", "reviewedat", "archivedat"),
    *("timetaken", "completioncode", "totalapprovals", "timestamp", "startdate", "enddate"),
    *("durationinseconds", "recordeddate", "responseid", "externalreference", "distributionchannel"),
    *("studyid", "sessionid", "notes", "note", "comment", "comments", "index", "column1", "unnamed0", "displayedtext"),
}
# In anyone else's table these may well be groups.
_ON_A_PLATFORM = {"status", "progress", "finished", "userlanguage"}
_MARKS_A_PLATFORM = {"submissionid", "participantid", "prolificpid", "responseid"}


def answer_columns(table: Table) -> list[str]:
    """Those that neither identify a person nor are a platform's own records."""
    records = _BOOKKEEPING | (_ON_A_PLATFORM if _MARKS_A_PLATFORM & set(map(fold, table.columns)) else set())
    return [
        column
        for column in table.columns
        if fold(column) not in records and not (_IDENTIFYING.search(column) and len(column) < 40)
    ]


def person_column(table: Table) -> str | None:
    named = table.find(*PERSON_NAMES)
    asked = next((column for column in table.columns if re.search(r"prolific.{0,15}id\b", column, re.I)), None)
    if asked and (named is None or fold(named) == "responseid") and any(table.cells(asked)):
        return asked
    return named


@dataclass
class Attendance:
    table: Table  # the rows of people who took part
    revoked: set[str] = field(default_factory=set)
    absent: set[str] = field(default_factory=set)
    vouched_for: set[str] = field(default_factory=set)  # the platform's own status says that they took part
    notes: list[str] = field(default_factory=list)


def attendance(table: Table, person: str | None) -> Attendance:
    blank = [""] * len(table.rows)
    ids = table.names(person) if person else blank
    status, channel = (
        [fold(cell) for cell in table.cells(column)] if (column := table.find(name)) else blank
        for name in ("status", "DistributionChannel")
    )
    revoked = {
        i
        for i, row in enumerate(table.rows)
        if any(len(cell) < 20 and cell.strip().upper() == "CONSENT_REVOKED" for cell in row)
    }
    previews = {
        i for i in range(len(ids)) if status[i] in ("surveypreview", "surveytest") or channel[i] in ("preview", "test")
    }
    from_prolific = fold(person or "") in ("participantid", "prolificpid") or table.find("submission id")
    absent = {i for i in range(len(ids)) if from_prolific and status[i] in _NOT_TAKING_PART} - revoked
    gone = {ids[i] for i in revoked} - {""}
    kept = [
        i for i in range(len(ids)) if i not in revoked and i not in previews and i not in absent and ids[i] not in gone
    ]
    reasons = {
        "with consent revoked": revoked,
        "from a preview": previews,
        "returned, rejected, timed out or screened out": absent,
    }
    notes = [f"{table.source}: left out {counted(len(rows), 'row')} {why}." for why, rows in reasons.items() if rows]
    vouched_for = {ids[i] for i in kept if from_prolific and status[i]}
    return Attendance(table.only(kept), gone, {ids[i] for i in absent} - {ids[i] for i in kept}, vouched_for, notes)
