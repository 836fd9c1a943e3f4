"""The cells of one sheet of a workbook, as text."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING

from promptdial.core.errors import counted
from promptdial.core.omissions import file_name
from promptdial.tables.grid import Grid
from promptdial.tables.table import check_column_count, parse_number

if TYPE_CHECKING:
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

_ZERO_PADDED_FORMAT = re.compile(r"0+")
_PERCENT_FORMAT = re.compile(r"[0#] ?%")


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


def _rows(sheet: "ReadOnlyWorksheet") -> Iterator[tuple["ReadOnlyCell", ...]]:
    sheet.reset_dimensions()  # many writers record the wrong size
    return sheet.iter_rows()


def rows_as_text(sheet: "ReadOnlyWorksheet") -> Iterator[list[str]]:
    """Each row in turn, so that a sheet's start can be read without the rest."""
    for row in _rows(sheet):
        yield [_as_text(cell) for cell in row]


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


def _is_shown_in_percent(cell: "ReadOnlyCell") -> bool:
    if cell.value is None or cell.data_type != "n":
        return False
    return _PERCENT_FORMAT.search(cell.number_format or "") is not None


def _is_no_fraction(cell: str) -> bool:
    return cell.endswith("%") or (parse_number(cell) or 0) > 1


def _write_out_percentages(grid: Grid, rows_by_column: dict[int, list[int]]) -> None:
    """A cell that shows 85% holds 0.85, which beside a plain 90 would pass for 0.85%.

    In a column of nothing but fractions, it is read as it is held.
    """
    for column, rows in rows_by_column.items():
        if not any(_is_no_fraction(cells[column]) for cells in grid):
            continue
        for row in rows:
            percent = Decimal(grid[row][column]).scaleb(2)
            grid[row][column] = f"{percent:f}%"


def whole_sheet(sheet: "ReadOnlyWorksheet", source: str, notes: list[str]) -> Grid:
    """All rows, equally wide. Cells that hold an error are remarked on in `notes`."""
    grid: Grid = []
    percentages = defaultdict(list)
    errors = []
    for row in _rows(sheet):
        for column, cell in enumerate(row):
            if cell.data_type == "e":
                errors.append(cell)
            elif _is_shown_in_percent(cell):
                percentages[column].append(len(grid))
        grid.append([_as_text(cell) for cell in row])

    width = _used_width(grid)
    check_column_count(width, source)
    for cells in grid:
        del cells[width:]
        cells += [""] * (width - len(cells))
    _write_out_percentages(grid, percentages)
    if errors:
        notes.append(
            f"{file_name(source)} shows an error in {counted(len(errors), 'cell')}, "
            f"such as {errors[0].value} in {errors[0].coordinate}."
        )
    return grid
