"""The record of a part of the user's input that was not used."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Protocol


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
        sentence = f"{self.source}: left out {self.what}, as {self.reason}."
        return f"{sentence} {self.remedy}".strip()

    def without_folders(self) -> "Omission":
        """For a page that may be shared, where a whole path says too much."""
        return replace(self, source=PurePath(self.source).name or self.source)


class _Read(Protocol):
    @property
    def omissions(self) -> Sequence[Omission]: ...

    @property
    def notes(self) -> Sequence[str]: ...


@dataclass(frozen=True)
class Account:
    """What was left out of some input, and how the rest was read. Fit for a report.

    A sum of accounts has nothing twice, as one file may be read for several purposes.
    """

    omissions: tuple[Omission, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, read: _Read) -> "Account":
        """The account of a table, or of what was made from one."""
        return cls(tuple(read.omissions), tuple(read.notes))

    def __add__(self, other: "Account") -> "Account":
        by_sentence: dict[str, Omission] = {}
        for omission in self.omissions + other.omissions:
            if omission.could_hide_gap or str(omission) not in by_sentence:
                by_sentence[str(omission)] = omission
        return Account(
            omissions=tuple(by_sentence.values()),
            notes=tuple(dict.fromkeys(self.notes + other.notes)),
        )

    def harmless(self) -> "Account":
        """The same account, for a table in which nothing could hide a gap."""
        omissions = [replace(part, could_hide_gap=False) for part in self.omissions]
        return replace(self, omissions=tuple(omissions))

    def lines(self) -> list[str]:
        """Everything, as the terminal shows it."""
        return [*self.notes, *map(str, self.omissions)]
