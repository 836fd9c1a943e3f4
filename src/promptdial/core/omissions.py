"""The record of a part of the user's input that was not used."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import PurePath
from typing import Any, Protocol


def file_name(source: str) -> str:
    """A source as reports give it. They may be shared, and a path says too much."""
    return PurePath(source).name or source


@dataclass(frozen=True)
class Omission:
    """Sheets, rows or columns that were left out, and why.

    It is shown in reports, which may be shared. So it gives counts, row numbers and
    headers, but never a person's id or words.
    """

    source: str  # the file, or what messages call a DataFrame
    what: str  # such as "the sheet 'notes'" or "2 rows (41 and 42)"
    reason: str  # such as "they hold totals"
    # A sentence on how to have it used, or to confirm that it is not wanted.
    remedy: str = ""
    # Whether the groups might differ in what was left out. If so, nothing passes.
    could_hide_gap: bool = False
    # If it bears on one attribute alone, its name. The others' verdicts then stand,
    # but `check` does not pass.
    attribute: str = ""

    def __str__(self) -> str:
        sentence = f"{file_name(self.source)}: left out {self.what}, as {self.reason}."
        return f"{sentence} {self.remedy}".strip()

    def as_record(self) -> dict[str, Any]:
        """The fields that every omission has."""
        return {each.name: getattr(self, each.name) for each in fields(Omission)}


@dataclass(frozen=True)
class PassedOver(Omission):
    """A sheet that one reader left out. Another may read it for its own table."""

    # The sheets that were read in its place, named as in `what`.
    instead: frozenset[str] = frozenset()


class _Read(Protocol):
    @property
    def omissions(self) -> Sequence[Omission]: ...

    @property
    def notes(self) -> Sequence[str]: ...


@dataclass(frozen=True)
class InputAccount:
    """What was left out of some input, and how the rest was read. Fit for a report.

    A sum of accounts has nothing twice, as one file may be read for several purposes.
    """

    omissions: tuple[Omission, ...] = ()
    notes: tuple[str, ...] = ()
    # By their source, the sheets that are known to have been read.
    sheets_read: frozenset[tuple[str, str]] = field(default=frozenset(), compare=False)

    @classmethod
    def of(cls, read: _Read) -> "InputAccount":
        """The account of a table, or of what was made from one."""
        return cls(tuple(read.omissions), tuple(read.notes))

    def __add__(self, other: "InputAccount") -> "InputAccount":
        omissions = self.omissions + other.omissions
        sheets_read = self.sheets_read | other.sheets_read
        for part in omissions:
            if isinstance(part, PassedOver):
                sheets_read |= {(part.source, sheet) for sheet in part.instead}

        by_sentence: dict[str, Omission] = {}
        for omission in omissions:
            if (omission.source, omission.what) in sheets_read:
                continue
            if omission.could_hide_gap or str(omission) not in by_sentence:
                by_sentence[str(omission)] = omission
        return InputAccount(
            omissions=tuple(by_sentence.values()),
            notes=tuple(dict.fromkeys(self.notes + other.notes)),
            sheets_read=sheets_read,
        )

    def harmless(self) -> "InputAccount":
        """The same account, for a table in which nothing could hide a gap."""
        omissions = [replace(part, could_hide_gap=False) for part in self.omissions]
        return replace(self, omissions=tuple(omissions))

    def lines(self) -> list[str]:
        """Everything, as the terminal shows it."""
        return [*self.notes, *map(str, self.omissions)]
