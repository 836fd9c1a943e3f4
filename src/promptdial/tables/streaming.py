"""Writing a long table row by row, in the format that its file's name asks for."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from promptdial.core.errors import PromptDialError, counted, joined
from promptdial.tables.writing import write_csv

Rows = Iterable[Sequence[object]]
Writer = Callable[[BinaryIO, Sequence[str], Rows], list[str]]
"""Writes a table's columns and rows, and returns a note on anything that it altered."""

_WORKBOOK_ROWS = 1_048_576
_WORKBOOK_CELL_CHARACTERS = 32_767
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# JSON allows these as they are, but some readers end a line there, or cannot decode.
_BETTER_ESCAPED = re.compile(r"[\x85\u2028\u2029\ud800-\udfff]")


def _delimited(
    separator: str, file: BinaryIO, columns: Sequence[str], rows: Rows
) -> list[str]:
    write_csv(file, columns, rows, separator)
    return []


def _or_none(cell: object) -> object:
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def _json_bytes(value: object) -> bytes:
    """JSON on one line, in which any text comes back as it was."""
    text = json.dumps(value, ensure_ascii=False)
    if not text.isascii():
        text = _BETTER_ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode()


def _records(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    for row in rows:
        yield _json_bytes(dict(zip(columns, map(_or_none, row))))


def _json_lines(file: BinaryIO, columns: Sequence[str], rows: Rows) -> list[str]:
    file.writelines(record + b"\n" for record in _records(columns, rows))
    return []


def write_workbook(file: BinaryIO, columns: Sequence[str], rows: Rows) -> list[str]:
    """A `Writer` of xlsx, in which no text can be taken for a formula."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"  # the header stays in view
    altered = 0

    def cell_of(value: object) -> object:
        nonlocal altered
        if not isinstance(value, str) or not value:
            return _or_none(value)
        text = _NOT_IN_XML.sub(" ", value[:_WORKBOOK_CELL_CHARACTERS])
        altered += text != value
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # text, even if it starts with "="
        return cell

    try:
        for row in chain([columns], rows):
            sheet.append([cell_of(value) for value in row])
    finally:
        book.save(file)  # which also deletes openpyxl's temporary copy of the rows
    if not altered:
        return []
    return [
        f"Altered {counted(altered, 'cell')}, as a workbook holds no control "
        f"characters and at most {_WORKBOOK_CELL_CHARACTERS:,} characters in a cell. "
        "A .jsonl or .csv file keeps them whole."
    ]


_WRITERS: dict[str, Writer] = {
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".jsonl": _json_lines,
    ".xlsx": write_workbook,
}


def writer_for(path: Path, most_rows: int = 0) -> Writer:
    """Raises unless the name has a known ending, whose format holds so many rows."""
    writer = _WRITERS.get(path.suffix.lower())
    if writer is None:
        endings = joined(list(_WRITERS), "or")
        raise PromptDialError(f"{path} is no name for a table. End it in {endings}.")
    if writer is write_workbook and most_rows >= _WORKBOOK_ROWS:
        raise PromptDialError(
            f"{path} cannot hold {most_rows:,} rows, as a workbook ends at "
            f"{_WORKBOOK_ROWS:,}. End the name in .csv or .jsonl."
        )
    return writer
