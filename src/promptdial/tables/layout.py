"""Finding a sheet's header and data among titles, blank rows, totals and footnotes."""

import re
from collections.abc import Set
from typing import NamedTuple

from promptdial.core.errors import PromptDialError
from promptdial.tables.table import (
    Table,
    check_column_count,
    fold,
    parse_number,
    tidy,
    unique_names,
)

Grid = list[list[str]]
"""Every row of a file or a sheet, blank ones too, before the header is known."""

HEADER_WITHIN_ROWS = 30
_LONGEST_HEADER = 200
_LEAST_SHARE_OF_USUAL_WIDTH = 0.6  # a row with fewer cells than this is a title

_NAME_OF_TOTALS = re.compile(
    r"""
    (grand\ |sub)? totals? (\ \(.*\))? :?
    | (sum|average|mean) :?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_QUALTRICS_CODE = re.compile(r"Q(ID)?[\d._]+\w*")


class _Row(NamedTuple):
    number: int  # as the user sees it in the file
    cells: list[str]


def is_blank(cells: list[str]) -> bool:
    """Whether these cells hold nothing but spaces."""
    text = "".join(cells)
    return not text.strip()


def _filled(cells: list[str]) -> list[str]:
    """The cells that hold anything, without the spaces around them."""
    return [cell.strip() for cell in cells if cell.strip()]


def count_expected(cells: list[str], expected: Set[str]) -> int:
    """How many of the expected headers, which are folded, stand in a row."""
    names = set()
    for cell in cells:
        if len(cell) < _LONGEST_HEADER:
            names.add(fold(cell))
    return len(names & expected)


class _HeaderCandidate(NamedTuple):
    position: int
    width: int  # in filled cells
    expected_headers: int


def _usual_width(rows: Grid) -> int:
    """The upper quartile of the rows' widths, as titles and gaps make some narrow."""
    widths = sorted(len(_filled(cells)) for cells in rows)
    upper_quartile = len(widths) * 3 // 4
    return widths[upper_quartile]


def _header_candidates(
    rows: Grid,
    usual_width: int,
    expected: Set[str],
) -> list[_HeaderCandidate]:
    candidates = []
    for position, cells in enumerate(rows):
        width = len(_filled(cells))
        if width == 1 and usual_width > 1:  # a title
            continue
        candidate = _HeaderCandidate(
            position=position,
            width=width,
            expected_headers=count_expected(cells, expected),
        )
        candidates.append(candidate)
    return candidates


def header_index(rows: Grid, expected: Set[str]) -> int:
    """Which of these rows, none of them blank, is the header.

    It is the first that is about as wide as the data, unless another has more of the
    expected headers.
    """
    top_rows = rows[:HEADER_WITHIN_ROWS]
    usual_width = _usual_width(top_rows)
    candidates = _header_candidates(top_rows, usual_width, expected)

    least_width = _LEAST_SHARE_OF_USUAL_WIDTH * usual_width
    first_wide = next(row for row in candidates if row.width >= least_width)
    best_named = max(candidates, key=lambda row: row.expected_headers)
    if best_named.expected_headers > 1:
        return best_named.position

    # A single expected word may stand in a title by chance.
    is_as_wide = best_named.width >= first_wide.width
    if best_named.expected_headers == 1 and is_as_wide:
        return best_named.position
    return first_wide.position


def _is_from_qualtrics(body: list[_Row]) -> bool:
    """Qualtrics writes three rows of headers: codes, questions and import ids."""
    if len(body) < 2:
        return False
    import_ids = body[1].cells
    return any(cell.startswith('{"ImportId"') for cell in import_ids)


def _qualtrics_header(codes: list[str], questions: list[str]) -> list[str]:
    """Joins each code such as Q7, which says nothing by itself, to its question."""
    padded_questions = questions + [""] * len(codes)
    header = []
    for code, question in zip(codes, padded_questions):
        if _QUALTRICS_CODE.fullmatch(code):
            header.append(f"{code}: {question}")
        else:
            header.append(code)
    return header


def _without_footnotes(body: list[_Row]) -> list[_Row]:
    """Drops the lone cells at the end, from a sentence that follows a blank row."""
    end = len(body)
    for position in reversed(range(1, len(body))):
        row = body[position]
        if len(_filled(row.cells)) > 1:
            break
        previous_row = body[position - 1]
        follows_blank_row = row.number > previous_row.number + 1
        has_several_words = " " in "".join(row.cells)
        if follows_blank_row and has_several_words:
            end = position
    return body[:end]


def _is_figure(cell: str) -> bool:
    """Whether a cell is a number or a formula."""
    if cell.startswith("="):
        return True
    digits = re.sub(r"[ ,]", "", cell)
    return parse_number(digits) is not None


def _is_totals(cells: list[str]) -> bool:
    """Whether a row is a word such as "Total", followed by nothing but figures."""
    first_filled = next(filter(str.strip, cells))
    if not _NAME_OF_TOTALS.fullmatch(first_filled.strip()):
        return False
    figures = _filled(cells)[1:]
    return all(_is_figure(cell) for cell in figures)


def _is_comment(cells: list[str]) -> bool:
    if not cells[0].startswith("# "):
        return False
    return is_blank(cells[1:])


def _without_remarks(body: list[_Row]) -> list[_Row]:
    """Drops footnotes, totals and comments."""
    kept = []
    for row in _without_footnotes(body):
        if _is_totals(row.cells) or _is_comment(row.cells):
            continue
        kept.append(row)
    return kept


def _fit_to_header(row: _Row, width: int, source: str) -> None:
    """Gives a row exactly `width` cells. Only blank ones may be cut off."""
    cells = row.cells
    count = len(cells)
    if count < width:
        cells += [""] * (width - count)
    elif count > width:
        if not is_blank(cells[width:]):
            raise PromptDialError(
                f"{source}, row {row.number} has {count} cells but "
                f"the header has {width}. "
                "Put double quotes around a cell that holds the separator."
            )
        del cells[width:]


def _is_empty_column(rows: Grid, position: int) -> bool:
    return not any(cells[position].strip() for cells in rows)


def _remove_empty_columns(header: list[str], rows: Grid) -> None:
    """Removes the columns that have neither a header nor any data."""
    used = []
    for position, name in enumerate(header):
        if name.strip() or not _is_empty_column(rows, position):
            used.append(position)
    if len(used) == len(header):
        return
    for cells in [header, *rows]:
        cells[:] = [cells[position] for position in used]


def _rows_not_blank(grid: Grid) -> list[_Row]:
    rows = []
    for number, cells in enumerate(grid, 1):
        if not is_blank(cells):
            rows.append(_Row(number, cells))
    return rows


def _as_table(source: str, header: list[str], body: list[_Row]) -> Table:
    """The body's rows under the header, all made equally wide."""
    rows = []
    row_numbers = []
    for row in body:
        if row.cells == header:  # files that were joined repeat it
            continue
        _fit_to_header(row, len(header), source)
        rows.append(row.cells)
        row_numbers.append(row.number)
    _remove_empty_columns(header, rows)
    return Table(
        source=source,
        columns=unique_names(map(tidy, header)),
        rows=rows,
        row_numbers=row_numbers,
    )


def lay_out(source: str, grid: Grid, expected: Set[str]) -> Table:
    """The table that a grid holds.

    To save memory, the grid's rows are changed and reused.
    """
    rows = _rows_not_blank(grid)
    if not rows:
        raise PromptDialError(
            f"{source} is empty. It needs a header row and some data."
        )
    top_rows = [row.cells for row in rows[:HEADER_WITHIN_ROWS]]
    start = header_index(top_rows, expected)
    header = top_rows[start]
    body = rows[start + 1 :]
    check_column_count(len(_filled(header)), source)
    has_several_columns = not is_blank(header[1:])

    if _is_from_qualtrics(body):
        header = _qualtrics_header(header, questions=body[0].cells)
        body = body[2:]
    if has_several_columns:  # in a single column, a remark looks like any other row
        body = _without_remarks(body)
    return _as_table(source, header, body)
