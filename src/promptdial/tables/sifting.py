"""Copying a long table without some people's rows, and with the rest as it is.

The table may have been sorted, added to or saved another way. Text is read row by row,
so it may have any size, and hold any character.
"""

import csv
import io
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol, TextIO

from promptdial.core import limits
from promptdial.core.errors import PromptDialError
from promptdial.tables.decoding import read_bytes, read_text
from promptdial.tables.delimited import choose_punctuation, unguarded
from promptdial.tables.editing import workbook_without
from promptdial.tables.streaming import write_workbook
from promptdial.tables.table import fold, tidy
from promptdial.tables.writing import MARK_FOR_EXCEL

_PERSON = "person"
_SAMPLE_CHARACTERS = 2**17


class Sieve(Protocol):
    """A table with a column headed `person`."""

    people: set[str]

    def copy_without(self, people: Set[str], file: BinaryIO) -> None: ...


def sieve_of(path: Path, is_unedited: bool) -> Sieve:
    """Raises `PromptDialError` unless it can tell whose each row is."""
    try:
        if not zipfile.is_zipfile(path):
            return _TextSieve(path)
        return _OwnWorkbookSieve(path) if is_unedited else _WorkbookSieve(path)
    except (OSError, ValueError, KeyError, csv.Error, zipfile.BadZipFile) as error:
        raise PromptDialError(f"{path} cannot be read as a table: {error}") from error


def _person_in(cell: object) -> str:
    return "" if cell is None else tidy(unguarded(str(cell)))


class _PersonColumn:
    """Follows a table's rows. The first with a cell `person` is its header."""

    def __init__(self) -> None:
        self.place: int | None = None

    def person_in(self, cells: Sequence[object]) -> str:
        if self.place is None:
            headers = [fold(str(cell)) for cell in cells]
            self.place = headers.index(_PERSON) if _PERSON in headers else None
            return ""
        return _person_in(cells[self.place]) if self.place < len(cells) else ""


def _lacks_people() -> ValueError:
    return ValueError(f"it has no column '{_PERSON}'")


class _TextRow(NamedTuple):
    person: str
    text: str  # as it stands in the file


def _delimited_rows(lines: Iterable[str], sample: str) -> Iterator[_TextRow]:
    csv.field_size_limit(limits.FILE_BYTES)
    punctuation = choose_punctuation(sample.replace("\r", "\n"), {_PERSON})
    lines_of_row: list[str] = []

    def noting_lines() -> Iterator[str]:
        for line in lines:
            lines_of_row.append(line)
            yield line

    reader = csv.reader(
        noting_lines(),
        delimiter=punctuation.separator,
        skipinitialspace=punctuation.padded,
        strict=True,
    )
    column = _PersonColumn()
    for cells in reader:
        yield _TextRow(column.person_in(cells), "".join(lines_of_row))
        lines_of_row.clear()
    if column.place is None and sample.strip():
        raise _lacks_people()


def _json_rows(lines: Iterable[str]) -> Iterator[_TextRow]:
    for line in lines:
        record = json.loads(line) if line.strip() else {_PERSON: None}
        if not isinstance(record, dict) or _PERSON not in record:
            raise _lacks_people()
        yield _TextRow(_person_in(record[_PERSON]), line)


class _TextSieve:
    """CSV, its relatives, or JSON Lines."""

    def __init__(self, path: Path) -> None:
        self._open: Callable[[], TextIO]
        self._open = partial(open, path, encoding="utf-8", newline="")
        try:
            self.people = {row.person for row in self._rows()}
        except UnicodeDecodeError:  # it was saved in another encoding
            self._open = partial(io.StringIO, MARK_FOR_EXCEL + read_text(path))
            self.people = {row.person for row in self._rows()}

    def _rows(self) -> Iterator[_TextRow]:
        with self._open() as file:
            start = file.read(_SAMPLE_CHARACTERS)
            sample = start.removeprefix(MARK_FOR_EXCEL)
            file.seek(0)
            yield _TextRow("", file.read(len(start) - len(sample)))
            if sample.lstrip().startswith("{"):
                yield from _json_rows(file)
            else:
                yield from _delimited_rows(file, sample)

    def copy_without(self, people: Set[str], file: BinaryIO) -> None:
        kept = (row for row in self._rows() if row.person not in people)
        file.writelines(row.text.encode() for row in kept)


class _OwnWorkbookSieve:
    """A workbook as `write_workbook` made it, which holds nothing but its cells."""

    def __init__(self, path: Path) -> None:
        self._path = path
        column = _PersonColumn()
        self.people = set(map(column.person_in, self._rows()))

    def _rows(self) -> Iterator[Sequence[object]]:
        import openpyxl

        with closing(openpyxl.load_workbook(self._path, read_only=True)) as book:
            yield from book.worksheets[0].values

    def copy_without(self, people: Set[str], file: BinaryIO) -> None:
        column = _PersonColumn()
        kept = (row for row in self._rows() if column.person_in(row) not in people)
        write_workbook(file, list(map(str, next(kept))), kept)


class _WorkbookSieve:
    """A workbook that someone has worked on. Any tab may have rows of people."""

    def __init__(self, path: Path) -> None:
        import openpyxl

        self._path = path
        self._content = read_bytes(path)
        self._book = openpyxl.load_workbook(io.BytesIO(self._content), rich_text=True)
        self._person_by_row = {}
        for sheet in self._book.worksheets:
            column = _PersonColumn()
            person_by_row = list(map(column.person_in, sheet.values))
            if column.place is not None:
                self._person_by_row[sheet] = person_by_row
        if not self._person_by_row:
            raise _lacks_people()
        self.people = set[str]().union(*self._person_by_row.values())

    def copy_without(self, people: Set[str], file: BinaryIO) -> None:
        numbers = {
            sheet: [number for number, each in enumerate(column, 1) if each in people]
            for sheet, column in self._person_by_row.items()
        }
        file.write(workbook_without(self._path, self._content, self._book, numbers))
