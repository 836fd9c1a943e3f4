"""Writing tables in which users' text stays text when a spreadsheet opens them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    import pandas as pd
    from openpyxl import Workbook
    from openpyxl.worksheet.worksheet import Worksheet

# Without a byte-order mark, Excel does not see that a CSV file is UTF-8.
MARK_FOR_EXCEL = "\ufeff"

# A leading apostrophe stops a formula. The reader takes exactly one off again.
_LOOKS_LIKE_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# Older Pythons quote a cell for a line break only if the rows end in that character.
_BOTH_BREAKS = "\r\n"
_WIDEST_COLUMN = 70  # in characters
_COLUMN_MARGIN = 2
_ROWS_AT_ONCE = 10_000


class _Lines:
    """Takes rows that end in `_BOTH_BREAKS`, and writes them with a line feed alone."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write(self, row: str) -> None:
        line = row.removesuffix(_BOTH_BREAKS) + "\n"
        self._file.write(line.encode("utf-8", "replace"))


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        if _LOOKS_LIKE_FORMULA.match(value):
            return "'" + value
        return value
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        if value.is_integer():
            return int(value)
        return float(value)  # numpy's floats would be written with their type's name
    return value


def csv_bytes(
    columns: Sequence[str], rows: Iterable[Sequence[object]], separator: str = ","
) -> bytes:
    """A table as CSV in UTF-8, in which no text can be taken for a formula."""
    content = io.BytesIO()
    write_csv(content, columns, rows, separator)
    return content.getvalue()


def write_csv(
    file: BinaryIO,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    separator: str = ",",
) -> None:
    """Like `csv_bytes`, but it writes each row to the file as it comes."""
    writer = csv.writer(_Lines(file), delimiter=separator, lineterminator=_BOTH_BREAKS)
    for row in chain([columns], rows):
        writer.writerow([_csv_cell(value) for value in row])


def _rows_of(frame: "pd.DataFrame") -> Iterator[list[object]]:
    """With None for what is missing. Millions would not fit in memory as lists."""
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        part = frame.iloc[start : start + _ROWS_AT_ONCE]
        yield from part.to_numpy(dtype=object, na_value=None).tolist()


def frame_as_csv(frame: "pd.DataFrame") -> bytes:
    """A DataFrame as CSV, without its index."""
    columns = [str(column) for column in frame.columns]
    return csv_bytes(columns, _rows_of(frame))


def _workbook(rows: Iterable[Sequence[object]]) -> "Workbook":
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.active
    sheet.freeze_panes = "A2"  # the header stays in view
    put_in_sheet(sheet, rows, first_row=1)
    return book


def put_in_sheet(
    sheet: "Worksheet", rows: Iterable[Sequence[object]], first_row: int
) -> None:
    """Writes rows in which no text can be taken for a formula."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment

    wrapped = Alignment(wrap_text=True, vertical="top")
    for row_number, row in enumerate(rows, first_row):
        for column_number, value in enumerate(row, 1):
            cell = sheet.cell(row_number, column_number)
            if not isinstance(value, str) or not value:
                cell.value = value
                continue
            cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value)
            cell.data_type = "s"  # text, even if it starts with "="
            cell.alignment = wrapped
            needed_width = min(len(value) + _COLUMN_MARGIN, _WIDEST_COLUMN)
            column = sheet.column_dimensions[cell.column_letter]
            column.width = max(column.width, needed_width)


def workbook_bytes(book: "Workbook") -> bytes:
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def table_bytes(
    path: Path,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    for_excel: bool = False,
) -> bytes:
    """The content of an xlsx workbook or a CSV file, by the path's ending."""
    if path.suffix.lower() == ".xlsx":
        return workbook_bytes(_workbook([columns, *rows]))
    mark = MARK_FOR_EXCEL.encode() if for_excel else b""
    return mark + csv_bytes(columns, rows)
