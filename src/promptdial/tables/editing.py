"""Adding and removing rows in someone's sheet, and leaving the rest as it is."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import write_whole
from promptdial.tables.decoding import decode, read_bytes
from promptdial.tables.delimited import choose_punctuation
from promptdial.tables.reading import read_table
from promptdial.tables.table import fold, tidy
from promptdial.tables.writing import (
    MARK_FOR_EXCEL,
    csv_bytes,
    put_in_sheet,
    workbook_bytes,
)

if TYPE_CHECKING:
    from openpyxl import Workbook
    from openpyxl.worksheet.worksheet import Worksheet

# openpyxl would lose these parts of a workbook, or keep a copy of the rows in them.
_PARTS_WE_CANNOT_SAVE = re.compile(
    r"xl/(drawings/drawing|threadedComments|pivotCache|vbaProject|embeddings)"
)


def remove_rows(path: Path, ids: Set[str]) -> None:
    """Removes each row that has one of the ids, on any tab with a column of ids.

    It is an error if anything else would be lost with them.
    """
    path = path.resolve()  # behind a link, the rows would stay
    content = read_bytes(path)
    if zipfile.is_zipfile(path):
        _remove_from_workbook(path, content, ids)
    else:
        _check_has_ids(path)
        text = decode(content, str(path))
        _remove_from_text(path, text, ids)


def append_rows(path: Path, rows: Sequence[Mapping[str, str]]) -> None:
    """Adds rows, each with an `id`, under the headers that their keys name."""
    path = path.resolve()
    content = read_bytes(path)
    if zipfile.is_zipfile(path):
        _append_to_workbook(path, content, rows)
        return
    text = decode(content, str(path)).rstrip("\r\n")
    separator = choose_punctuation(text, {"id"}).separator
    header = _header_among(csv.reader(io.StringIO(text), delimiter=separator))
    first, *others = _under(header or list(rows[0]), rows)
    added = csv_bytes(first, others, separator).decode()
    write_whole(path, f"{MARK_FOR_EXCEL}{text}\n{added}")


def _header_among(rows: Iterable[Sequence[object]]) -> list[str]:
    """The first row that heads a column of ids, or else none."""
    headers = ([str(cell) for cell in row] for row in rows)
    return next((row for row in headers if "id" in map(fold, row)), [])


def _under(header: list[str], rows: Sequence[Mapping[str, str]]) -> list[list[str]]:
    by_folded_name = ({fold(name): cell for name, cell in row.items()} for row in rows)
    return [[row.get(fold(name), "") for name in header] for row in by_folded_name]


def _append_to_workbook(
    path: Path, content: bytes, rows: Sequence[Mapping[str, str]]
) -> None:
    import openpyxl

    _check_can_be_saved(path, content)
    book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    sheet = next(filter(_has_ids, book.worksheets))
    put_in_sheet(sheet, _under(_header_among(sheet.values), rows), sheet.max_row + 1)
    write_whole(path, workbook_bytes(book))


def _check_has_ids(path: Path) -> None:
    """A file that no longer has a column of ids gets the reader's usual message."""
    read_table(path, ["id"]).need("id")


def _holds_any(cells: Iterable[object], ids: Set[str]) -> bool:
    return any(tidy(str(cell)) in ids for cell in cells)


def _remove_from_text(path: Path, text: str, ids: Set[str]) -> None:
    """Copies the other rows line by line, so that their quotes and spacing stay."""
    lines = io.StringIO(text).readlines()
    punctuation = choose_punctuation(text, {"id"})
    reader = csv.reader(
        lines,
        delimiter=punctuation.separator,
        skipinitialspace=punctuation.padded,
        strict=True,
    )
    kept_lines: list[str] = []
    first_line = 0  # of the row being read, which may take up several
    try:
        for cells in reader:
            if not _holds_any(cells, ids):
                kept_lines += lines[first_line : reader.line_num]
            first_line = reader.line_num
    except csv.Error as error:
        raise PromptDialError(
            f"{path} has a double quote out of place ({error})."
        ) from None
    if len(kept_lines) < len(lines):
        write_whole(path, MARK_FOR_EXCEL + "".join(kept_lines))


def _rows_holding(sheet: "Worksheet", ids: Set[str]) -> list[int]:
    """Only a column headed `id` counts: a note may mention several people's rows."""
    numbers = set()
    for column in sheet.iter_cols(values_only=True):
        cells = [tidy(str(value)) for value in column]
        if "id" in map(fold, cells):
            numbers |= {number for number, cell in enumerate(cells, 1) if cell in ids}
    return sorted(numbers)


def _has_ids(sheet: "Worksheet") -> bool:
    return any(fold(str(value)) == "id" for row in sheet.values for value in row)


def _rows_can_move(sheet: "Worksheet") -> bool:
    """False if the sheet has anything that openpyxl would not move with its row."""
    if sheet.merged_cells.ranges:
        return False
    if any(row.hidden for row in sheet.row_dimensions.values()):
        return False
    return not any(cell.hyperlink for row in sheet.iter_rows() for cell in row)


def _has_formulas(book: "Workbook") -> bool:
    for sheet in book.worksheets:
        for row in sheet.iter_rows():
            if any(cell.data_type == "f" for cell in row):
                return True
    return False


def _check_can_be_saved(path: Path, content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.namelist()
    if any(_PARTS_WE_CANNOT_SAVE.match(part) for part in parts):
        raise PromptDialError(
            f"{path} holds charts, pictures or other parts that "
            "saving it here would lose."
        )


def _remove_from_workbook(path: Path, content: bytes, ids: Set[str]) -> None:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    rows_to_remove = {sheet: _rows_holding(sheet, ids) for sheet in book.worksheets}
    if not any(rows_to_remove.values()):
        # Several tabs may have ids, and the reader would ask which is meant.
        if not any(map(_has_ids, book.worksheets)):
            _check_has_ids(path)
        return
    write_whole(path, workbook_without(path, content, book, rows_to_remove))


def workbook_without(
    path: Path,
    content: bytes,
    book: "Workbook",
    rows_to_remove: Mapping["Worksheet", list[int]],
) -> bytes:
    """The workbook that was loaded from `content`, less some rows, by their numbers."""
    _check_can_be_saved(path, content)
    has_formulas = _has_formulas(book)
    for sheet, numbers in rows_to_remove.items():
        keep_places = has_formulas or not _rows_can_move(sheet)
        for first, count in reversed(_runs(numbers)):
            sheet.delete_rows(first, count)
            if keep_places:  # empty rows hold the others where they were
                sheet.insert_rows(first, count)
    return workbook_bytes(book)


def _runs(numbers: list[int]) -> list[tuple[int, int]]:
    """The first and the length of each run of neighbours, which go in one step."""
    runs = []
    for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        members = [number for _, number in run]
        runs.append((members[0], len(members)))
    return runs
