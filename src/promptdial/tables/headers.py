"""Which rows are a table's header, and what its columns are called."""

import re
from collections.abc import Sequence, Set
from itertools import zip_longest
from typing import NamedTuple

from promptdial.tables.grid import Grid, Rows, count_expected, filled
from promptdial.tables.stacked_headers import Header, stacked_header

HEADER_WITHIN_ROWS = 30
_LEAST_SHARE_OF_USUAL_WIDTH = 0.6  # a row with fewer cells than this is a title

_QUALTRICS_CODE = re.compile(r"Q(ID)?[\d._]+\w*")


class _HeaderCandidate(NamedTuple):
    position: int
    width: int  # in filled cells
    expected_headers: int


def _usual_width(rows: Grid) -> int:
    """The upper quartile of the rows' widths, as titles and gaps make some narrow."""
    widths = sorted(len(filled(cells)) for cells in rows)
    upper_quartile = len(widths) * 3 // 4
    return widths[upper_quartile]


def _header_candidates(
    rows: Grid,
    usual_width: int,
    expected: Set[str],
) -> list[_HeaderCandidate]:
    candidates = []
    for position, cells in enumerate(rows):
        width = len(filled(cells))
        if width == 1 and usual_width > 1:  # a title
            continue
        candidate = _HeaderCandidate(
            position=position,
            width=width,
            expected_headers=count_expected(cells, expected),
        )
        candidates.append(candidate)
    return candidates


def header_index(rows: Sequence[list[str]], expected: Set[str]) -> int:
    """Which of these rows, none of them blank, is the header.

    It is the first that is about as wide as the data, unless another has more of the
    expected headers.
    """
    top_rows = list(rows[:HEADER_WITHIN_ROWS])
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


def _qualtrics_header(rows: Rows, start: int) -> Header | None:
    """Qualtrics writes three rows of headers: codes, questions and import ids.

    A code such as Q7 says nothing by itself, so it is joined to its question.
    """
    end = start + 3
    if len(rows) < end:
        return None
    codes, questions, import_ids = rows.cells[start:end]
    if not any(cell.startswith('{"ImportId"') for cell in import_ids):
        return None
    names = []
    for code, question in zip_longest(codes, questions[: len(codes)], fillvalue=""):
        is_bare_code = _QUALTRICS_CODE.fullmatch(code)
        names.append(f"{code}: {question}" if is_bare_code else code)
    return Header(range(start, end), names)


def find_header(rows: Rows, expected: Set[str]) -> Header:
    """The header of these rows, of which there is at least one."""
    start = header_index(rows.cells, expected)
    return (
        _qualtrics_header(rows, start)
        or stacked_header(rows, start, expected)
        or Header(range(start, start + 1), list(rows.cells[start]))
    )
