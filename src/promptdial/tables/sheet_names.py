"""Naming a workbook's sheets after its file, as in `book.xlsx#final`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from promptdial.core.errors import PromptDialError, listed
from promptdial.tables.table import tidy

ALL_THAT_FIT = "*"  # no spreadsheet allows this in a sheet's name
MOST_SHEETS_LISTED = 30

_BETWEEN_NAMES = re.compile(r"([,#])")


def file_and_sheets(path: Path) -> tuple[Path, str]:
    """The file that a table's name stands for, and what follows its `#`, if anything.

    A file's own name may hold a `#` too, so the longest name that exists counts.
    """
    name = path.name
    if "#" not in name or os.path.exists(path):
        return path, ""
    for end in reversed(range(1, len(name))):
        file = path.parent / name[:end]
        if name[end] == "#" and os.path.isfile(file):
            return file, name[end + 1 :]
    return path, ""


def file_of(path: Path) -> Path:
    """The file that a table's name stands for: `book.xlsx` for `book.xlsx#final`."""
    file, _ = file_and_sheets(path)
    return file


def _sheet_called(name: str, sheets: Sequence[str]) -> str | None:
    if name in sheets:
        return name
    wanted = tidy(name).casefold()
    return next((sheet for sheet in sheets if tidy(sheet).casefold() == wanted), None)


def sheets_named(names: str, sheets: Sequence[str], source: str) -> list[str]:
    """The sheets in a list such as `a,b` or `a#b`, each once.

    A sheet's own name may hold those marks too, so the longest name that exists counts.
    """
    pieces = _BETWEEN_NAMES.split(names)  # with the marks at the odd places
    found = []
    while pieces:
        for end in reversed(range(1, len(pieces) + 1, 2)):
            sheet = _sheet_called("".join(pieces[:end]), sheets)
            if sheet is not None:
                break
        if sheet is None:
            raise PromptDialError(
                f"{source} has no sheet '{pieces[0].strip()}'. "
                f"Its sheets are: {listed(sheets, MOST_SHEETS_LISTED)}."
            )
        found.append(sheet)
        del pieces[: end + 1]
    return list(dict.fromkeys(found))


def check_no_sheets_named(names: str, source: str) -> None:
    """Refuses the names of sheets for a file that is a single table."""
    if names and names != ALL_THAT_FIT:
        raise PromptDialError(f"{source} has no sheets. Leave '#{names}' off its name.")
