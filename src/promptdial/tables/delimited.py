"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import Any

from promptdial.core import limits
from promptdial.core.errors import PromptDialError
from promptdial.tables.layout import Row, expected_in, header_index

_GUARDED_FORMULA = re.compile(r"'+[=+\-@\t\r]")


def _separator(text: str, expected: Collection[str]) -> tuple[str, bool]:
    """The separator that gives the expected header, or else the most even rows; and whether spaces follow it."""
    best, choice = (-1, 0.0, 0), (",", False)
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text[: 2**17]), delimiter=separator, skipinitialspace=True)
        rows = [(0, cells) for cells in islice(reader, 60) if any(map(str.strip, cells))]
        if not rows:
            continue
        start = header_index(rows, expected)
        header = rows[start][1]
        widths = Counter(len(cells) for _, cells in rows[start:])
        evenness = widths[len(header)] / (len(rows) - start) if len(header) > 1 else 0
        merit = (expected_in(header, expected), round(evenness, 1), len(header))
        if merit > best:
            padded = len(header) > 1 and re.search(rf"{re.escape(header[0] + separator)} +\S", text[: 2**17])
            best, choice = merit, (separator, bool(padded))
    return choice


def _parse(text: str, source: str, separator: str, padded: bool, quoted: bool) -> list[Row]:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=padded, quoting=quoting, strict=True)
    rows: list[Row] = []
    try:
        for cells in reader:
            rows.append((len(rows) + 1, cells))
    except csv.Error as error:
        raise PromptDialError(
            f"{source}, row {len(rows) + 1}: a double quote is out of place or never closed ({error}). "
            'Put the whole cell in double quotes, and write each quote inside it twice ("").'
        ) from None
    return rows


def csv_reader_for(text: str, expected: Collection[str]) -> Any:
    """A `csv.reader` over the text, for a caller that needs to know which lines each row takes up."""
    separator, padded = _separator(text, expected)
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=padded, strict=True)


def delimited_rows(text: str, source: str, expected: Collection[str]) -> list[Row]:
    csv.field_size_limit(limits.FILE_BYTES)
    if declared := re.match(r'"?sep=(.)"?\n', text):
        text, separator, padded = text[declared.end() - 1 :], declared[1], False
    else:
        separator, padded = _separator(text, expected)
    try:
        rows = _parse(text, source, separator, padded, quoted=True)
    except PromptDialError:
        if separator == "\t":  # many TSV files have no quoting at all
            rows = _parse(text, source, separator, padded, quoted=False)
        else:  # hand-aligned files have spaces after a closing quote
            rows = _parse(re.sub(rf'" +(?=[{re.escape(separator)}\n]|\Z)', '"', text), source, separator, padded, True)
    if _GUARDED_FORMULA.search(text):
        rows = [(n, [cell[1:] if _GUARDED_FORMULA.match(cell) else cell for cell in cells]) for n, cells in rows]
    return rows
