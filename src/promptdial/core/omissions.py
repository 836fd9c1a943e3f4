"""The record of a part of the user's input that was not used."""

from dataclasses import dataclass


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

    def __str__(self) -> str:
        sentence = f"{self.source}: left out {self.what}, as {self.reason}."
        return f"{sentence} {self.remedy}".strip()
