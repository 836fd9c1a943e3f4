"""Any table, told apart by its content and not its file name."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from promptdial.core.errors import PromptDialError
from promptdial.tables.decoding import decode, read_bytes
from promptdial.tables.delimited import delimited_rows
from promptdial.tables.json_files import json_table
from promptdial.tables.layout import lay_out, unique_names
from promptdial.tables.table import Table, fold, tidy
from promptdial.tables.workbook import workbook_rows

if TYPE_CHECKING:
    import pandas as pd

TableSource: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"

_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]])')


def read_table(source: TableSource, expected: Iterable[str] = (), name: str = "the DataFrame") -> Table:
    """`expected` holds header names that help to tell the header from a title, and the right sheet from others."""
    if not isinstance(source, str | os.PathLike):
        return _from_frame(source, name)
    path = Path(source)
    content, headers = read_bytes(path), {fold(header) for header in expected}
    if content.startswith(b"PK\x03\x04"):
        return lay_out(str(path), workbook_rows(content, str(path), headers), headers)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise PromptDialError(f"{path} is an old or password-protected Excel file. Save it as xlsx or CSV.")
    text = decode(content, str(path))
    if _JSON_START.match(text) or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return json_table(text, str(path))
    return lay_out(str(path), delimited_rows(text, str(path), headers), headers)


def _from_frame(frame: "pd.DataFrame", name: str) -> Table:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise PromptDialError(f"Expected a path or a DataFrame for {name}, not {type(frame).__name__}.")
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()

    def cell(value: object) -> str:
        return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)

    rows = [[cell(value) for value in row] for row in frame.astype(object).where(frame.notna(), "").to_numpy().tolist()]
    columns = unique_names([tidy(str(column)) for column in frame.columns])
    return Table(name, columns, rows, list(range(1, len(rows) + 1)))
