"""Which of a table's columns hold scores, with an account of those that do not."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import Enum, auto

from promptdial.core.errors import counted, listed
from promptdial.core.omissions import Omission
from promptdial.importers.platforms import UNNAMED_INDEX
from promptdial.importers.recoding import standard_name
from promptdial.tables import Table, fold
from promptdial.tables.table import parse_number

MOST_COLUMNS_LISTED = 12

# Yes and no are not among these, since a column of them is more often a group.
_OUTCOMES = {"true", "false", "pass", "fail", "correct", "incorrect", "right", "wrong"}


class _Holds(Enum):
    SCORES = auto()
    PERHAPS_SCORES = auto()
    SOMETHING_ELSE = auto()


def _columns_besides(table: Table, taken_headers: Sequence[str]) -> list[str]:
    taken = {fold(header) for header in taken_headers}
    taken.update(UNNAMED_INDEX)
    return [column for column in table.columns if fold(column) not in taken]


def _named(columns: list[str]) -> str:
    headers = listed(columns, MOST_COLUMNS_LISTED)
    return f"{counted(len(columns), 'column')} ({headers})"


def unused_beside(table: Table, score_column: str, used: list[str]) -> list[Omission]:
    """The account of a table that has one column of scores."""
    unused = _columns_besides(table, [score_column, *used])
    if not unused:
        return []
    reason = f"the scores are those under '{score_column}'"
    return [Omission(table.source, _named(unused), reason)]


def _kind_of_cell(cell: str) -> str:
    number = parse_number(cell)
    if number is None:
        return "outcome" if cell.strip().casefold() in _OUTCOMES else "text"
    if math.isnan(number):
        return "missing"
    return "whole" if number.is_integer() else "fraction"


def _what_it_holds(table: Table, column: str) -> _Holds:
    kinds = Counter(map(_kind_of_cell, filter(str.strip, table.each_cell(column))))
    numbers = kinds["whole"] + kinds["fraction"]
    attribute = standard_name(column)
    if column in table.header_levels:
        _, lower_name = table.header_levels[column]
        if fold(lower_name) == "n":  # each model's number of items
            return _Holds.SOMETHING_ELSE
        attribute = standard_name(lower_name)
    if attribute and (not numbers or fold(attribute) == fold(column)):
        return _Holds.SOMETHING_ELSE
    # A header such as `old` may be a model's name, or may ask for people's ages.
    if attribute and not kinds["fraction"]:
        return _Holds.PERHAPS_SCORES
    if numbers + kinds["missing"] > kinds.total() / 2:
        return _Holds.SCORES
    # A model may have given errors for the most part.
    if numbers or kinds["outcome"] > kinds["text"]:
        return _Holds.PERHAPS_SCORES
    return _Holds.SOMETHING_ELSE


def wide_score_columns(
    table: Table,
    taken_headers: list[str],
    omissions: list[Omission],
) -> list[str]:
    """The columns of numbers that have no other meaning.

    The rest are added to `omissions`.
    """
    columns = defaultdict(list)
    for column in _columns_besides(table, taken_headers):
        columns[_what_it_holds(table, column)].append(column)

    if others := columns[_Holds.SOMETHING_ELSE]:
        omissions.append(Omission(table.source, _named(others), "no scores are there"))
    if doubtful := columns[_Holds.PERHAPS_SCORES]:
        omission = Omission(
            source=table.source,
            what=_named(doubtful),
            reason="it is not clear whether scores are there",
            remedy="Scores must be numbers, under a header that is not like an "
            "attribute's. Remove a column that holds none.",
            could_hide_gap=True,
        )
        omissions.append(omission)
    return columns[_Holds.SCORES]
