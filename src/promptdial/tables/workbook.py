"""Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Collection
from typing import Any

from promptdial.core import limits
from promptdial.core.errors import PromptDialError, shorten
from promptdial.tables.layout import Row, expected_in

_NEVER_CALCULATED = re.compile(rb"</f>(<v ?/>|<v></v>)?</c>")


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if float(value).is_integer():
            padding = cell.number_format if re.fullmatch(r"0+", cell.number_format or "") else ""
            return str(int(value)).zfill(len(padding))
        return repr(value)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value).replace("_x000D_", "\r").replace("\r\n", "\n").replace("\r", "\n")


def _sheets(content: bytes, source: str) -> list[list[Row]]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limits.FILE_BYTES:
            raise PromptDialError(
                f"{source} unpacks to over {limits.FILE_BYTES // 2**20} MB. Save it as CSV, in parts."
            )
        names = [name for name in archive.namelist() if name.startswith("xl/worksheets/sheet")]
        # A formula that no spreadsheet has calculated would read as blank; its text loses nothing.
        calculated = not any(_NEVER_CALCULATED.search(archive.read(name)) for name in names)
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=calculated)
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in visible:
            sheet.reset_dimensions()  # many writers record the wrong size
        return [[(n, [_text(cell) for cell in row]) for n, row in enumerate(sheet.iter_rows(), 1)] for sheet in visible]


def workbook_rows(content: bytes, source: str, expected: Collection[str]) -> list[Row]:
    """The rows of the first sheet that has the most of the expected headers."""
    try:
        sheets = _sheets(content, source)
    except PromptDialError:
        raise
    except Exception as error:  # zipfile, the XML parser and openpyxl each raise their own
        raise PromptDialError(
            f"{source} is not a readable xlsx workbook ({shorten(str(error))}). Save it again as xlsx or CSV."
        ) from error

    def merit(rows: list[Row]) -> tuple[int, bool]:
        top = [cells for _, cells in rows[:30]]
        named = max((expected_in(cells, expected) for cells in top), default=0)
        return named, any(sum(map(bool, cells)) > 1 for cells in top)

    rows = max(sheets, key=merit, default=[])
    width = max((place for _, cells in rows for place, cell in enumerate(cells, 1) if cell), default=0)
    if width > limits.COLUMNS:
        raise PromptDialError(f"{source} has over {limits.COLUMNS:,} columns. Remove those that are not needed.")
    return [(number, cells[:width] + [""] * (width - len(cells))) for number, cells in rows]
