"""Writing tables in which users' text stays text when a spreadsheet opens them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from promptdial.core.machine import as_bytes

if TYPE_CHECKING:
    import pandas as pd
    from openpyxl import Workbook

# Without a byte-order mark, Excel does not see that a CSV file is UTF-8.
MARK_FOR_EXCEL = "\ufeff"

# A leading apostrophe stops a formula. The reader takes exactly one off again.
_LOOKS_LIKE_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_WIDEST_COLUMN = 70  # in characters
_COLUMN_MARGIN = 2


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


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table as CSV text, in which no text can be taken for a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in [columns, *rows]:
        writer.writerow([_csv_cell(value) for value in row])
    return text.getvalue()


def frame_as_csv(frame: "pd.DataFrame") -> str:
    """A DataFrame as CSV text, without its index."""
    columns = [str(column) for column in frame.columns]
    is_filled = frame.notna()
    cells = frame.astype(object).where(is_filled, None)
    rows = cells.to_numpy().tolist()
    return csv_text(columns, rows)


def _workbook(rows: Iterable[Sequence[object]]) -> "Workbook":
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment

    book = openpyxl.Workbook()
    sheet = book.active
    sheet.freeze_panes = "A2"  # the header stays in view
    wrapped = Alignment(wrap_text=True, vertical="top")
    for row_number, row in enumerate(rows, 1):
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
    return book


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
    text = csv_text(columns, rows)
    if for_excel:
        text = MARK_FOR_EXCEL + text
    return as_bytes(text)
