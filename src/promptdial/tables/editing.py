"""Taking rows out of a sheet that someone has worked on, and leaving the rest of their work as it is."""

import csv
import io
import re
import zipfile
from collections.abc import Set
from pathlib import Path

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import write_whole
from promptdial.tables.decoding import decode, read_bytes
from promptdial.tables.delimited import csv_reader_for
from promptdial.tables.reading import read_table
from promptdial.tables.table import tidy

# openpyxl would lose these parts of a workbook, or keep a copy of the rows in them.
_PARTS_WE_CANNOT_SAVE = re.compile(r"xl/(drawings/drawing|threadedComments|pivotCache|vbaProject|embeddings)")


def remove_rows(path: Path, ids: Set[str]) -> None:
    """Removes each row that has one of the ids in a cell, on any tab. Raises if that would lose anything else."""
    read_table(path, ["id"]).need("id")  # a file that is no longer such a sheet gets its usual message
    content = read_bytes(path)
    if zipfile.is_zipfile(path):
        _remove_from_workbook(path, content, ids)
    else:
        _remove_from_text(path, decode(content, str(path)), ids)


def _remove_from_text(path: Path, text: str, ids: Set[str]) -> None:
    lines = io.StringIO(text).readlines()
    reader = csv_reader_for(text, ["id"])
    kept: list[str] = []
    first_line = 0
    try:
        for cells in reader:
            if ids.isdisjoint(map(tidy, cells)):
                kept += lines[first_line : reader.line_num]
            first_line = reader.line_num
    except csv.Error as error:
        raise PromptDialError(f"{path} has a double quote out of place ({error}).") from None
    if len(kept) < len(lines):
        write_whole(path, "\ufeff" + "".join(kept))  # Excel needs the mark to see UTF-8


def _remove_from_workbook(path: Path, content: bytes, ids: Set[str]) -> None:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    doomed = []
    has_formulas = False
    for sheet in book.worksheets:
        for row in sheet.iter_rows():
            has_formulas = has_formulas or any(cell.data_type == "f" for cell in row)
            if not ids.isdisjoint(tidy(str(cell.value)) for cell in row):
                doomed.append((sheet, row))
    if not doomed:
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if any(_PARTS_WE_CANNOT_SAVE.match(part) for part in archive.namelist()):
            raise PromptDialError(f"{path} holds charts, pictures or other parts that saving it here would lose.")

    for sheet, row in reversed(doomed):
        number = row[0].row
        sheet.delete_rows(number)
        # openpyxl adjusts neither formulas nor merged cells, so an empty row must keep the others in their places.
        if has_formulas or sheet.merged_cells.ranges:
            sheet.insert_rows(number)
    saved = io.BytesIO()
    book.save(saved)
    write_whole(path, saved.getvalue())
