"""Which rows are a table's header, and what its columns are called."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from promptdial.tables.form_headers import qualtrics_header, surveymonkey_header
from promptdial.tables.grid import Grid, Rows, count_expected, filled
from promptdial.tables.stacked_headers import Header, pivoted_header, stacked_header

HEADER_WITHIN_ROWS = 30
_LEAST_SHARE_OF_USUAL_WIDTH = 0.6  # a row with fewer cells than this is a title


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


def find_header(rows: Rows, expected: Set[str]) -> Header:
    """The header of these rows, of which there is at least one."""
    start = header_index(rows.cells, expected)
    return (
        qualtrics_header(rows, start)
        or qualtrics_header(rows, max(start - 1, 0))
        or surveymonkey_header(rows)
        or stacked_header(rows, start, expected)
        or pivoted_header(rows, expected)
        or Header(range(start, start + 1), list(rows.cells[start]))
    )
