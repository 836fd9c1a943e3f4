"""Reading Excel workbooks: which sheet holds the table, and its cells as text."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Set
from typing import TYPE_CHECKING, NamedTuple

from promptdial.core import limits
from promptdial.core.errors import PromptDialError, shorten
from promptdial.tables.layout import HEADER_WITHIN_ROWS, Grid, count_expected
from promptdial.tables.table import check_column_count

if TYPE_CHECKING:
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

_FORMULA_WITHOUT_VALUE = re.compile(rb"</f>(<v ?/>|<v></v>)?</c>")
_ZERO_PADDED_FORMAT = re.compile(r"0+")


class _SheetFit(NamedTuple):
    """How likely a sheet is to hold the table. Fits are compared field by field."""

    expected_headers: int
    has_several_columns: bool


def _number_as_text(number: float, number_format: str) -> str:
    if not float(number).is_integer():
        return repr(number)
    digits = str(int(number))
    # The id 007 is stored as 7, with the format 000.
    if _ZERO_PADDED_FORMAT.fullmatch(number_format):
        return digits.zfill(len(number_format))
    return digits


def _as_text(cell: "ReadOnlyCell") -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number_as_text(value, cell.number_format or "")
    if isinstance(value, datetime.datetime):
        moment = value.isoformat(" ")
        return moment.removesuffix(" 00:00:00")
    text = str(value).replace("_x000D_", "\r")  # Excel's escape for a carriage return
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _check_unpacked_size(archive: zipfile.ZipFile, source: str) -> None:
    size = sum(part.file_size for part in archive.infolist())
    if size > limits.FILE_BYTES:
        megabytes = limits.FILE_BYTES // 2**20
        raise PromptDialError(
            f"{source} unpacks to over {megabytes} MB. Save it as CSV, in parts."
        )


def _formulas_have_values(archive: zipfile.ZipFile) -> bool:
    """Whether the formulas have been calculated.

    A spreadsheet calculates them as it saves, but a script does not.
    """
    for name in archive.namelist():
        if not name.startswith("xl/worksheets/sheet"):
            continue
        sheet_xml = archive.read(name)
        if _FORMULA_WITHOUT_VALUE.search(sheet_xml):
            return False
    return True


def _cells_of_sheet(sheet: "ReadOnlyWorksheet") -> Grid:
    sheet.reset_dimensions()  # many writers record the wrong size
    grid = []
    for row in sheet.iter_rows():
        grid.append([_as_text(cell) for cell in row])
    return grid


def _visible_sheets(content: bytes, source: str) -> list[Grid]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        _check_unpacked_size(archive, source)
        # A formula with no value would read as blank, whereas its text loses nothing.
        read_values = _formulas_have_values(archive)

    grids = []
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(
            io.BytesIO(content),
            read_only=True,
            data_only=read_values,
        )
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                grids.append(_cells_of_sheet(sheet))
    return grids


def _fit(grid: Grid, expected: Set[str]) -> _SheetFit:
    expected_headers = 0
    has_several_columns = False
    for cells in grid[:HEADER_WITHIN_ROWS]:
        expected_in_row = count_expected(cells, expected)
        expected_headers = max(expected_headers, expected_in_row)
        filled = len(cells) - cells.count("")
        if filled > 1:
            has_several_columns = True
    return _SheetFit(expected_headers, has_several_columns)


def _used_width(grid: Grid) -> int:
    """The number of columns up to the last that holds anything.

    Formatting alone can make a sheet far wider.
    """
    width = 0
    for cells in grid:
        for position in range(width, len(cells)):
            if cells[position]:
                width = position + 1
    return width


def workbook_rows(content: bytes, source: str, expected: Set[str]) -> Grid:
    """Every row of the first sheet that has the most of the expected headers."""
    try:
        sheets = _visible_sheets(content, source)
    except PromptDialError:
        raise
    except Exception as error:
        # zipfile, the XML parser and openpyxl each raise errors of their own.
        reason = shorten(str(error))
        raise PromptDialError(
            f"{source} is not a readable xlsx workbook ({reason}). "
            "Save it again as xlsx or CSV."
        ) from error

    grid = max(sheets, key=lambda sheet: _fit(sheet, expected), default=[])
    width = _used_width(grid)
    check_column_count(width, source)
    for cells in grid:
        del cells[width:]
        cells += [""] * (width - len(cells))
    return grid
