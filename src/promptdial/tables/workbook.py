"""Reading the table in an Excel workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Set
from dataclasses import replace
from itertools import filterfalse, islice
from typing import TYPE_CHECKING

from promptdial.core import limits
from promptdial.core.errors import PromptDialError, counted, shorten
from promptdial.tables.formats import check_is_workbook
from promptdial.tables.grid import Merge, is_blank
from promptdial.tables.headers import HEADER_WITHIN_ROWS
from promptdial.tables.layout import lay_out
from promptdial.tables.sheet_cells import rows_as_text, whole_sheet
from promptdial.tables.sheet_choice import Sheet, table_of_sheets
from promptdial.tables.table import Table

if TYPE_CHECKING:
    from openpyxl.reader.excel import ExcelReader

# What openpyxl does not tell of a sheet, unless it holds all the cells in memory.
_MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row [^>]*hidden="(?:1|true)"')
_HIDDEN_COLUMN = re.compile(rb'<(?:\w+:)?col [^>]*hidden="(?:1|true)"')

# A formula of the type "str" has a value even so: the empty text.
_FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>'
)
_FORMULA_NOT_AT_ZERO = re.compile(rb"</f><v>(?!0</v>)")
_ASKS_TO_BE_CALCULATED = re.compile(rb'fullCalcOnLoad="(?:1|true)"')


def _check_unpacked_size(archive: zipfile.ZipFile, source: str) -> None:
    size = sum(part.file_size for part in archive.infolist())
    if size > limits.FILE_BYTES:
        megabytes = limits.FILE_BYTES // 2**20
        raise PromptDialError(
            f"{source} unpacks to over {megabytes} MB. Save it as CSV, in parts."
        )


def _opened(content: bytes, formulas_as_text: bool = False) -> "ExcelReader":
    from openpyxl.reader.excel import ExcelReader

    file = io.BytesIO(content)
    reader = ExcelReader(file, read_only=True, data_only=not formulas_as_text)
    reader.read()
    return reader


def _merges_in(sheet_xml: bytes) -> list[Merge]:
    from openpyxl.utils import range_boundaries

    merges = []
    for reference in _MERGED_RANGE.findall(sheet_xml):
        left, top, right, bottom = range_boundaries(reference.decode())
        merges.append(Merge(range(top, bottom + 1), range(left - 1, right)))
    return merges


def _notes_on_hidden_cells(sheet_xml: bytes, source: str) -> list[str]:
    """They are read, as they would be from the sheet saved as CSV."""
    hidden = []
    hidden_rows = len(_HIDDEN_ROW.findall(sheet_xml))
    if hidden_rows:
        hidden.append(counted(hidden_rows, "hidden or filtered row"))
    if _HIDDEN_COLUMN.search(sheet_xml):
        hidden.append("hidden columns")
    return [f"Read {source} with its {what}. Delete any unwanted." for what in hidden]


class _Workbook:
    """An open workbook, whose sheets are read whole only when they are chosen."""

    def __init__(self, content: bytes, expected: Set[str]) -> None:
        self._content = content
        self._expected = expected
        self._reader = _opened(content)

    def sheets(self) -> list[Sheet]:
        sheets = []
        for sheet in self._reader.wb.worksheets:
            rows = filterfalse(is_blank, rows_as_text(sheet))
            top_rows = list(islice(rows, HEADER_WITHIN_ROWS))
            is_hidden = sheet.sheet_state != "visible"
            sheets.append(Sheet(sheet.title, top_rows, is_hidden))
        return sheets

    def _xml_of(self, name: str) -> bytes:
        parts = self._reader.parser.find_sheets()
        path = next(link.target for sheet, link in parts if sheet.name == name)
        return self._reader.archive.read(path)

    def _is_calculated(self, sheet_xml: bytes) -> bool:
        """A spreadsheet saves its formulas' values. A script leaves none, or zeros."""
        if b"</f>" not in sheet_xml:
            return True
        if _FORMULA_WITHOUT_VALUE.search(sheet_xml):
            return False
        if _FORMULA_NOT_AT_ZERO.search(sheet_xml):
            return True
        book_xml = self._reader.archive.read(self._reader.parser.workbook_part_name)
        return not _ASKS_TO_BE_CALCULATED.search(book_xml)

    def table(self, name: str, source: str) -> Table:
        sheet_xml = self._xml_of(name)
        merges = _merges_in(sheet_xml)
        notes = _notes_on_hidden_cells(sheet_xml, source)
        reader = self._reader
        if not self._is_calculated(sheet_xml):
            # A formula with no value would read as blank, but its text loses nothing.
            reader = _opened(self._content, formulas_as_text=True)
        del sheet_xml

        grid = whole_sheet(reader.wb[name], source, notes)
        table = lay_out(source, grid, self._expected, merges)
        return replace(table, notes=(*notes, *table.notes))


def workbook_table(
    content: bytes,
    source: str,
    sheet_names: str,
    expected: Set[str],
) -> Table:
    """The table in the named sheets, or else in the only sheet that fits."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_is_workbook(archive.namelist(), source)
            _check_unpacked_size(archive, source)
        with warnings.catch_warnings(action="ignore"):
            book = _Workbook(content, expected)
            sheets = book.sheets()
            return table_of_sheets(source, sheets, sheet_names, expected, book.table)
    except PromptDialError:
        raise
    except Exception as error:
        # zipfile, the XML parser and openpyxl each raise errors of their own.
        reason = shorten(str(error))
        raise PromptDialError(
            f"{source} is not a readable xlsx workbook ({reason}). "
            "Save it again as xlsx or CSV."
        ) from error
