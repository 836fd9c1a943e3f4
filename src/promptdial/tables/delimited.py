"""CSV files and their relatives: which separator they use, and their rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Set
from itertools import islice
from typing import NamedTuple

from promptdial.core import limits
from promptdial.core.errors import PromptDialError
from promptdial.tables.grid import Grid, count_expected, is_blank
from promptdial.tables.headers import header_index
from promptdial.tables.packed_rows import PackedRows, Row

_SEPARATORS = ",;\t|"  # a tie goes to the earlier one
_SAMPLE_CHARACTERS = 2**17
_SAMPLE_ROWS = 60

# Excel understands a first line such as `sep=;`.
_DECLARED_SEPARATOR = re.compile(rb'"?sep=(.)"?(?=\n)')

# This starts with ''* and not '+, as `re` finds a fixed first character far faster.
_GUARDED_FORMULA = re.compile(r"''*[=+\-@\t\r]")


class Punctuation(NamedTuple):
    """How a file marks off its cells."""

    separator: str = ","
    padded: bool = False  # the spaces after a separator are no part of the next cell
    quoted: bool = True


class _SeparatorFit(NamedTuple):
    """How well a separator suits a file. Fits are compared field by field."""

    expected_headers: int
    even_share: float  # of the rows, those that are as wide as the header
    columns: int


def _lines(utf8: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8", newline="\n")


def _rows_from_header(sample: str, separator: str, expected: Set[str]) -> Grid:
    """The header and the first rows under it, if this is the separator."""
    reader = csv.reader(
        _lines(sample.encode()),
        delimiter=separator,
        skipinitialspace=True,
    )
    first_rows = islice(reader, _SAMPLE_ROWS)
    rows = [cells for cells in first_rows if not is_blank(cells)]
    if not rows:
        return []
    start = header_index(rows, expected)
    return rows[start:]


def _fit(rows: Grid, expected: Set[str]) -> _SeparatorFit:
    header = rows[0]
    even_share = 0.0
    if len(header) > 1:
        rows_by_width = Counter(len(cells) for cells in rows)
        even_share = rows_by_width[len(header)] / len(rows)
    elif set(header[0]) & set(_SEPARATORS):  # such as "person,,,", which is no header
        expected = set()
    return _SeparatorFit(
        expected_headers=count_expected(header, expected),
        even_share=round(even_share, 1),  # so that a stray row decides nothing
        columns=len(header),
    )


def _is_padded(sample: str, header: list[str], separator: str) -> bool:
    """Whether spaces follow the header's first separator."""
    if len(header) == 1:
        return False
    first_cell = re.escape(header[0] + separator)
    return re.search(rf"{first_cell} +\S", sample) is not None


def choose_punctuation(text: str, expected: Set[str]) -> Punctuation:
    """The punctuation that gives the expected headers, or else the most even rows.

    `csv.Sniffer` knows nothing of headers or titles, and is misled by the commas and
    quotes in prompts.
    """
    sample = text[:_SAMPLE_CHARACTERS]
    punctuation = Punctuation()
    best_fit = None
    for separator in _SEPARATORS:
        rows = _rows_from_header(sample, separator, expected)
        if not rows:
            continue
        fit = _fit(rows, expected)
        if best_fit is None or fit > best_fit:
            best_fit = fit
            punctuation = Punctuation(
                separator=separator,
                padded=_is_padded(sample, rows[0], separator),
            )
    return punctuation


def unguarded(cell: str) -> str:
    """Takes off the apostrophe that stands before a cell that looks like a formula."""
    if cell.startswith("'") and _GUARDED_FORMULA.match(cell):
        return cell[1:]
    return cell


def _each_row(utf8: bytes, source: str, punctuation: Punctuation) -> Iterator[Row]:
    reader = csv.reader(
        _lines(utf8),
        delimiter=punctuation.separator,
        skipinitialspace=punctuation.padded,
        quoting=csv.QUOTE_MINIMAL if punctuation.quoted else csv.QUOTE_NONE,
        strict=True,
    )
    has_guards = re.search(_GUARDED_FORMULA.pattern.encode(), utf8)
    rows_read = 0
    try:
        for cells in reader:
            yield list(map(unguarded, cells)) if has_guards else cells
            rows_read += 1
    except csv.Error as error:
        raise PromptDialError(
            f"{source}, row {rows_read + 1}: "
            f"a double quote is out of place or never closed ({error}). "
            "Put the whole cell in double quotes, "
            'and write each quote inside it twice ("").'
        ) from None


def _parse(utf8: bytes, source: str, punctuation: Punctuation) -> PackedRows:
    return PackedRows(_each_row(utf8, source, punctuation))


def _parse_loosely_quoted(
    utf8: bytes, source: str, punctuation: Punctuation
) -> PackedRows:
    """The rows of a file whose quotes break the rules in one of two usual ways."""
    if punctuation.separator == "\t":  # many TSV files have no quoting at all
        unquoted = punctuation._replace(quoted=False)
        return _parse(utf8, source, unquoted)
    # Files that were aligned by hand have spaces after a closing quote.
    end_of_cell = rf"[{re.escape(punctuation.separator)}\n]|\Z"
    tightened = re.sub(rf'" +(?={end_of_cell})', '"', utf8.decode())
    return _parse(tightened.encode(), source, punctuation)


def delimited_rows(utf8: bytes, source: str, expected: Set[str]) -> PackedRows:
    """Every row of a CSV file, or of one with another separator."""
    csv.field_size_limit(limits.FILE_BYTES)
    declaration = _DECLARED_SEPARATOR.match(utf8)
    if declaration:
        punctuation = Punctuation(separator=declaration[1].decode())
        # The line stays, blank, so that rows keep their numbers.
        utf8 = utf8[declaration.end() :]
    else:
        sample = utf8[:_SAMPLE_CHARACTERS].decode(errors="ignore")
        punctuation = choose_punctuation(sample, expected)

    try:
        return _parse(utf8, source, punctuation)
    except PromptDialError:
        return _parse_loosely_quoted(utf8, source, punctuation)
