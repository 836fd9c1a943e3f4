"""Tables on disk, in which users' text stays text when a spreadsheet opens them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from promptdial.core.machine import write_whole

if TYPE_CHECKING:
    import pandas as pd

# A leading apostrophe stops a formula. The reader takes exactly one off again.
_LOOKS_LIKE_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        return "'" + value if _LOOKS_LIKE_FORMULA.match(value) else value
    if isinstance(value, float):
        return "" if math.isnan(value) else int(value) if value.is_integer() else float(value)
    return value


def _workbook(rows: list[Sequence[object]]) -> bytes:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment

    book = openpyxl.Workbook()
    sheet = book.active
    wrapped = Alignment(wrap_text=True, vertical="top")
    for row_number, row in enumerate(rows, 1):
        for column_number, value in enumerate(row, 1):
            cell = sheet.cell(row_number, column_number)
            cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value) if isinstance(value, str) else value
            if isinstance(value, str) and value:
                cell.data_type, cell.alignment = "s", wrapped
                column = sheet.column_dimensions[cell.column_letter]
                column.width = max(column.width, min(len(value) + 2, 70))
    sheet.freeze_panes = "A2"
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]], for_excel: bool = False) -> Path:
    """An xlsx workbook or a CSV file, by the path's ending. Excel needs a byte-order mark to see UTF-8."""
    if path.suffix.lower() == ".xlsx":
        return write_whole(path, _workbook([columns, *rows]))
    return write_whole(path, ("\ufeff" if for_excel else "") + csv_text(columns, rows))


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_csv_cell(value) for value in row] for row in [columns, *rows])
    return text.getvalue()


def frame_as_csv(frame: "pd.DataFrame") -> str:
    cells = frame.astype(object).where(frame.notna(), None)
    return csv_text([str(column) for column in frame.columns], cells.to_numpy().tolist())
