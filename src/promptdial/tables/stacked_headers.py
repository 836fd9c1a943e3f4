"""Headers of two rows, such as models over tasks.

A spreadsheet merges the upper name over its columns, which leaves blanks after it.
pandas may repeat the name, and gives the index's name a third row of its own.
"""

import re
from collections import Counter
from collections.abc import Sequence, Set
from typing import NamedTuple

from promptdial.core.errors import PromptDialError
from promptdial.tables.grid import (
    Rows,
    cell_at,
    count_expected,
    filled,
    is_blank,
    is_figure,
    is_under_line,
)
from promptdial.tables.table import fold, tidy, unique_names

_BLANK_FROM_PANDAS = re.compile(r"Unnamed: \d+_level_\d+")


class Header(NamedTuple):
    """The rows that name a table's columns."""

    positions: range
    names: list[str]
    # By a column's position, its upper and its lower name.
    levels: dict[int, tuple[str, str]] | None = None
    level_names: tuple[str, str] = ("", "")

    def naming(
        self, columns: Sequence[int]
    ) -> tuple[list[str], dict[str, tuple[str, str]]]:
        """A table's `columns` and `header_levels`, if it keeps these columns."""
        names = unique_names(tidy(self.names[column]) for column in columns)
        levels = self.levels or {}
        named = zip(names, columns)
        return names, {name: levels[place] for name, place in named if place in levels}


def _names(cells: Sequence[str], width: int) -> list[str]:
    names = [tidy(cell_at(cells, column)) for column in range(width)]
    return ["" if _BLANK_FROM_PANDAS.fullmatch(name) else name for name in names]


def _filled_across(upper: list[str], lower: list[str]) -> list[str]:
    """The upper name over each column, or "" if the column has a single name."""
    groups = []
    current = ""
    for above, below in zip(upper, lower):
        current = above or current
        if not below or below == above:  # as when the two cells are merged
            current = ""
        groups.append(current)
    return groups


def _repeated(names: Sequence[str]) -> set[str]:
    uses = Counter(fold(name) for name in names if name)
    return {name for name, count in uses.items() if count > 1}


def two_level_header(
    positions: range,
    upper: Sequence[str],
    lower: Sequence[str],
) -> Header:
    """The header with these two rows. A lower name that recurs gains its upper one."""
    width = max(len(upper), len(lower))
    upper = _names(upper, width)
    lower = _names(lower, width)
    repeated = _repeated(lower)
    names = []
    levels = {}
    for column, group in enumerate(_filled_across(upper, lower)):
        name = lower[column] or upper[column]
        if group:
            levels[column] = (group, name)
        if group and fold(name) in repeated:
            name = f"{group} {name}"
        names.append(name)
    return Header(positions, names, levels)


class _TwoRows:
    """Two neighbouring rows, which may or may not be a header."""

    def __init__(self, upper: Sequence[str], lower: Sequence[str]) -> None:
        width = max(len(upper), len(lower))
        self.upper = _names(upper, width)
        self.lower = _names(lower, width)
        self.groups = _filled_across(self.upper, self.lower)

        repeated = _repeated(self.lower)
        self.recurring = [
            column for column, name in enumerate(self.lower) if fold(name) in repeated
        ]
        self.spans = _repeated(self.groups)  # upper names over several columns

    @property
    def groups_recurring_names(self) -> bool:
        """Whether the lower names recur under upper ones, to the right of the ids."""
        if not self.recurring or self.recurring[0] == 0:
            return False
        return all(self.groups[column] for column in self.recurring)

    @property
    def tells_columns_apart(self) -> bool:
        pairs = {(self.groups[column], self.lower[column]) for column in self.recurring}
        return len(pairs) == len(self.recurring)

    def share_the_names(self, expected: Set[str]) -> bool:
        """Whether some columns are named above, and the others under a heading."""
        only_above = [up for up, low in zip(self.upper, self.lower) if up and not low]
        if not only_above or not self.spans:
            return False
        return len(self.spans) > 1 or count_expected(only_above, expected) > 0

    def lower_could_be_data(self) -> bool:
        """A row of data has an id of its own, or figures."""
        first_above, first_below = self.upper[0], self.lower[0]
        if first_above and first_below not in ("", first_above):
            return True
        # Tasks may be numbered, but then each number recurs.
        return any(
            is_figure(name) and column not in self.recurring
            for column, name in enumerate(self.lower)
        )

    def is_index_row(self, cells: Sequence[str], expected: Set[str]) -> bool:
        """Whether the next row names pandas' index, and is no person without scores."""
        if not self.recurring or not is_blank(cells[self.recurring[0] :]):
            return False
        if count_expected(cells, expected):
            return True
        last = len(filled(cells)) - 1  # the two rows' own names stand in this column
        above, below = cell_at(self.upper, last), cell_at(self.lower, last)
        return above != below if above and below else not (above or below)


def _with_index_names(header: Header, pair: _TwoRows, cells: Sequence[str]) -> Header:
    index_names = filled(cells)
    last = len(index_names) - 1
    levels = header.levels or {}
    return Header(
        positions=range(header.positions.start, header.positions.stop + 1),
        names=index_names + header.names[last + 1 :],
        levels={column: names for column, names in levels.items() if column > last},
        level_names=(pair.upper[last], pair.lower[last]),
    )


def _check_no_third_row(rows: Rows, lower: int, pair: _TwoRows) -> None:
    if lower < 2 or rows.follows_blank_row(lower - 1):
        return
    top = _TwoRows(rows.cells[lower - 2], rows.cells[lower])
    if top.groups_recurring_names and len(top.spans) > 1 and len(pair.spans) > 1:
        raise PromptDialError(
            f"{rows.source}, rows {rows.numbers[lower - 2]} to {rows.numbers[lower]} "
            "are a header of three rows. Keep two at most, or give each value a row, "
            "with a column for each of the three."
        )


def _header_ending_at(
    rows: Rows,
    lower: int,
    likeliest: int,
    expected: Set[str],
) -> Header | None:
    if not 0 < lower < len(rows) or rows.follows_blank_row(lower):
        return None
    if is_under_line(rows.cells[lower]):
        return None
    pair = _TwoRows(rows.cells[lower - 1], rows.cells[lower])
    next_row = rows.cells[lower + 1] if lower + 1 < len(rows) else None
    index_row = next_row if next_row and pair.is_index_row(next_row, expected) else None

    if index_row is None and lower != likeliest:
        if lower < likeliest or pair.lower_could_be_data():
            return None
        # Further down, only recurring names are sure enough.
        if lower > likeliest + 1 and not pair.groups_recurring_names:
            return None
    if pair.groups_recurring_names and not pair.tells_columns_apart:
        _check_no_third_row(rows, lower, pair)
        return None
    if not pair.groups_recurring_names and not pair.share_the_names(expected):
        return None

    header = two_level_header(range(lower - 1, lower + 1), pair.upper, pair.lower)
    return _with_index_names(header, pair, index_row) if index_row else header


def pivoted_header(rows: Rows, expected: Set[str]) -> Header | None:
    """What pandas saves of one pivoted column: its name, the columns', the index's."""
    if len(rows) < 4:
        return None
    values, columns, index, first_row = rows.cells[:4]
    names_one_column = not cell_at(values, 0) and len(set(filled(values))) == 1
    names_the_index = is_blank(index[1:]) and count_expected(index, expected)
    if names_one_column and names_the_index and any(map(is_figure, first_row[1:])):
        return Header(range(3), [index[0], *columns[1:]])
    return None


def stacked_header(rows: Rows, likeliest: int, expected: Set[str]) -> Header | None:
    """The header of two rows, if the row that is likeliest to be one is part of it.

    Headings over a row that names every column by itself are merely a title.
    """
    for lower in (likeliest, likeliest + 1, likeliest + 2, likeliest - 1):
        header = _header_ending_at(rows, lower, likeliest, expected)
        if header:
            return header
    return None
