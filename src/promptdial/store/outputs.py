"""Which files were written from the store.

A withdrawal needs to know, to reach the copies of a person's data in them.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from promptdial.store.database import Database

# The kinds of file. They are stored, so they never change. Results can be made again,
# so a withdrawal deletes them. Scores may be someone's baseline, and a sheet holds a
# reviewer's or a marker's work, so from those it takes out only the person's rows.
RESULTS = "results"
SCORES = "scores"
SHEET = "sheet"
ANSWERS = "answers"  # a table of them, which like a sheet loses only the person's rows

_CHECKSUMS_FACT = "checksums of {name}"
_LATEST_FACT = "latest {name}"


class SheetRowOwner(NamedTuple):
    """Whose prompt a row of a sheet is about."""

    row: str  # the value in its `id` column
    person: str


class LatestReport(NamedTuple):
    """Where a verdict's JSON was last written."""

    path: Path
    basis: str  # names the study as it then was; empty if that is not known


class Outputs:
    """The paths of the files that were written for this study, each with its kind."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._study_folder = database.path.parent.resolve()

    def record(self, paths: Iterable[Path], kind: str) -> None:
        """Remembers files, before they are written: a kill may follow at once.

        A file has one kind: the latest that it was recorded with.
        """
        self._database.each(
            "INSERT OR REPLACE INTO outputs VALUES (?, ?)",
            [(self._stored_name(path), kind) for path in paths],
        )

    def _stored_name(self, path: Path) -> str:
        """Makes a path inside the study's folder relative, so the folder can move."""
        absolute = path.parent.resolve() / path.name  # a link there will be replaced
        if absolute.is_relative_to(self._study_folder):
            return str(absolute.relative_to(self._study_folder))
        return str(absolute)

    def checksums(self, path: Path) -> list[str]:
        """What a table of answers may hold, if it is still as it was written."""
        fact = _CHECKSUMS_FACT.format(name=self._stored_name(path))
        return list(self._database.fact(fact, []))

    def note_checksums(self, path: Path, checksums: list[str]) -> None:
        fact = _CHECKSUMS_FACT.format(name=self._stored_name(path))
        self._database.set_fact(fact, checksums)

    def note_latest(self, report: LatestReport) -> None:
        fact = _LATEST_FACT.format(name=report.path.name)
        self._database.set_fact(fact, [self._stored_name(report.path), report.basis])

    def latest(self, name: str) -> LatestReport | None:
        """The report with this file name. Release 1 noted none."""
        noted = self._database.fact(_LATEST_FACT.format(name=name))
        if noted is None:
            return None
        path, basis = noted
        return LatestReport(self._study_folder / path, basis)

    def recorded(self, kind: str) -> list[Path]:
        """The files of one kind, though some may have been moved aside or deleted."""
        names = self._database.column(
            "SELECT path FROM outputs WHERE kind = ? ORDER BY path",
            kind,
        )
        return [self._study_folder / name for name in names]

    def existing(self, kind: str) -> list[Path]:
        """The recorded files of one kind that are still there."""
        return [path for path in self.recorded(kind) if path.is_file()]

    def written(self) -> list[Path]:
        """The recorded files that are still there, of results and of scores."""
        return self.existing(RESULTS) + self.existing(SCORES)

    def record_sheet(self, path: Path, owners: Iterable[SheetRowOwner]) -> None:
        """Remembers a sheet, and whom its rows are about.

        Each owner has the fields of `SheetRowOwner`.
        """
        self.record([path], SHEET)
        self._database.each(
            "INSERT OR IGNORE INTO sheet_rows VALUES (?, ?)",
            owners,
        )

    def all_sheet_rows(self) -> set[str]:
        """The ids of the rows in any sheet, whomever they are about."""
        return set(self._database.column("SELECT row FROM sheet_rows"))

    def owners_of_rows(self) -> dict[str, str]:
        """Whom each row of any sheet is about, by its id."""
        return dict(self._database.rows("SELECT row, person FROM sheet_rows"))

    def sheet_rows(self, person: str) -> set[str]:
        """The ids of the rows about this person, in any sheet."""
        row_ids = self._database.column(
            "SELECT row FROM sheet_rows WHERE person = ?",
            person,
        )
        return set(row_ids)
