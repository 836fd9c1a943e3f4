"""The scores in a table.

It may have a row for each score, or a column for each task, model or metric.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from promptdial.core.errors import PromptDialError, listed, shorten
from promptdial.core.omissions import Omission
from promptdial.core.scores import (
    LANGUAGE_COLUMNS,
    MARK_COLUMNS,
    READING,
    READING_COLUMNS,
    REPLIES_CHECKSUM,
    SCORE_COLUMNS,
    TURN_COLUMNS,
    language_counts,
)
from promptdial.importers.coded_names import coded, joined, renamed, repeated
from promptdial.importers.left_out_column import LEFT_OUT, left_out_before
from promptdial.importers.platforms import PERSON_NAMES
from promptdial.importers.score_columns import (
    PeoplesColumns,
    unused_beside,
    wide_score_columns,
)
from promptdial.importers.score_keys import (
    SCORE_HEADERS,
    column_of_people,
    key_columns_of,
    keys_of_wide_table,
)
from promptdial.importers.score_roles import role_of_sheets, roles_of_headers
from promptdial.importers.score_rows import ScoreRows
from promptdial.importers.score_totals import column_of_best_scores, scales_up_to
from promptdial.importers.spans import is_missing
from promptdial.tables import Table, fold
from promptdial.tables.table import is_percentage, tidy

EXPECTED_HEADERS = (*PERSON_NAMES, "task", "score")

# The numbers that may stand beside a score, such as how many items it is over.
_FIRST_DETAIL = SCORE_COLUMNS.index("n")
DETAIL_COLUMNS = SCORE_COLUMNS[_FIRST_DETAIL : SCORE_COLUMNS.index(TURN_COLUMNS[0])]

_TRUTH_VALUES = {
    **dict.fromkeys(("true", "t", "yes", "pass", "correct"), 1.0),
    **dict.fromkeys(("false", "f", "no", "fail", "incorrect"), 0.0),
}

_Columns = dict[str, Sequence[object] | np.ndarray]  # what a DataFrame is made from


def columns_about_scores(table: Table) -> list[str]:
    """The column of scores and those that go with it, if there is such a column."""
    if not table.find(*SCORE_HEADERS):
        return []
    found = map(table.find, [*SCORE_HEADERS, *SCORE_COLUMNS, *MARK_COLUMNS])
    best = column_of_best_scores(table, table.need(*SCORE_HEADERS))
    return [*filter(None, [*found, best]), *key_columns_of(table).values()]


def _keys(table: Table, key_columns: dict[str, str]) -> _Columns:
    """What each row is about, and where it stands."""
    keys: _Columns = {}
    for key, column in key_columns.items():
        names = renamed(coded(table.each_cell(column)), tidy)
        if key in ("person", "task", "model") and "" in names.categories:
            where = table.where(int(np.argmax(names == "")))
            raise PromptDialError(
                f"{where}: the {key} is empty. Fill it, or remove the row."
            )
        keys[key] = names
    keys["place"] = np.arange(len(table.rows), dtype=np.int32)
    return keys


def _details(table: Table) -> _Columns:
    details: _Columns = {}
    for name in DETAIL_COLUMNS:
        column = table.find(name)
        if column:
            is_count = name == "n"
            details[name] = table.numbers(column, whole=is_count)
    return details


def _mark_columns(table: Table) -> _Columns:
    """What our own scores.csv says about people's marks.

    One such header alone may be another tool's, with another meaning.
    """
    if not all(table.find(name) for name in MARK_COLUMNS):
        return {}
    names = [name for name in [*MARK_COLUMNS, REPLIES_CHECKSUM] if table.find(name)]
    return {name: table.numbers(table.need(name)) for name in names}


def _turn_columns(table: Table) -> _Columns:
    """What our own scores.csv says about conversations."""
    if not all(table.find(name) for name in TURN_COLUMNS):
        return {}
    return {name: table.numbers(table.need(name)) for name in TURN_COLUMNS}


def _reading_columns(table: Table) -> _Columns:
    """What our own scores.csv says about how the replies were read."""
    if not all(table.find(name) for name in READING_COLUMNS):
        return {}
    columns: _Columns = {}
    for name in READING_COLUMNS:
        if name in LANGUAGE_COLUMNS:
            columns[name] = _language_cells(table, table.need(name))
        else:
            columns[name] = table.numbers(table.need(name))
    return columns


def _language_cells(table: Table, column: str) -> list[str]:
    cells = table.cells(column)
    for index, cell in enumerate(cells):
        try:
            language_counts(cell)
        except ValueError:
            raise PromptDialError(
                f"{table.where(index)}: '{column}' holds '{shorten(cell)}'. "
                "Write counts by language, as in 'es:12 en:3', or leave it empty."
            ) from None
    return cells


def _truth_of(cell: str) -> float | None:
    """1 or 0 for a word such as "true", NaN if it is missing, and otherwise None."""
    return math.nan if is_missing(cell) else _TRUTH_VALUES.get(cell.strip().casefold())


def _scores(table: Table, column: str) -> np.ndarray:
    truth_of = cache(_truth_of)
    if any(truth_of(cell) is None for cell in table.each_cell(column)):
        return np.asarray(table.numbers(column))
    return np.fromiter(map(truth_of, table.each_cell(column)), float)


def _with_scores(columns: _Columns, table: Table, score_column: str) -> pd.DataFrame:
    cells = table.each_cell(score_column)
    scores: _Columns = {
        "score": _scores(table, score_column),
        "in_percent": np.fromiter(map(is_percentage, cells), bool),
    }
    return pd.DataFrame(columns | scores, copy=False)


def _stacked(
    keys: _Columns,
    table: Table,
    score_columns: list[str],
    roles: dict[str, list[str]],
) -> pd.DataFrame:
    """The rows of each score column in turn.

    `roles` gives each column's task, model or metric.
    """
    parts = [_with_scores(keys, table, column) for column in score_columns]
    rows = pd.concat(parts, ignore_index=True)
    for role, names in (roles | {"header": score_columns}).items():
        rows[role] = joined([repeated(name, len(table.rows)) for name in names])
    return rows


def _long_rows(
    table: Table,
    key_columns: dict[str, str],
    score_column: str,
    people: PeoplesColumns,
    notes: list[str],
    omissions: list[Omission],
) -> pd.DataFrame:
    """The rows of a table with one column of scores."""
    keys = _keys(table, key_columns)
    keys |= role_of_sheets(table, keys, (), notes)
    details = _details(table)
    details |= _turn_columns(table) | _reading_columns(table) | _mark_columns(table)
    used = [*key_columns.values(), *details, *people.compared, READING, LEFT_OUT]
    if "scale" not in keys and (best := column_of_best_scores(table, score_column)):
        keys["scale"] = scales_up_to(table, best, score_column)
        used.append(best)
        notes.append(f"Read '{score_column}' as marks out of '{best}'.")
    omissions += left_out_before(table)
    is_keyed = not {"task", "dataset", "item"}.isdisjoint(key_columns)
    may_be_wide = fold(score_column) != "score" and not is_keyed
    omissions += unused_beside(table, score_column, used, people, may_be_wide)
    return _with_scores(keys | details, table, score_column)


def _wide_rows(
    table: Table,
    key_columns: dict[str, str],
    columns_are_models: bool,
    people: PeoplesColumns,
    notes: list[str],
    omissions: list[Omission],
) -> pd.DataFrame:
    """The rows of a table with a column for each task, model or metric."""
    key_columns = keys_of_wide_table(table, key_columns)
    keys = _keys(table, key_columns)
    details = _details(table)
    if details:
        notes.append(f"Read {listed(details)} as in scores.csv, and not as scores.")
    taken_headers = [*key_columns.values(), *details]
    score_columns = wide_score_columns(table, taken_headers, people, omissions)
    if not score_columns:
        table.need("score")
    roles = roles_of_headers(table, score_columns, keys, columns_are_models, notes)
    keys |= role_of_sheets(table, keys, roles, notes)
    return _stacked(keys, table, score_columns, roles)


def rows_of_table(
    table: Table,
    person_header: str | None,
    columns_are_models: bool,
    people: PeoplesColumns,
    notes: list[str],
    omissions: list[Omission],
) -> ScoreRows:
    """A row for each score, with those keys and details that the table has.

    Guesses are added to `notes`, and whatever is not used to `omissions`.
    """
    notes += table.notes
    omissions += table.omissions
    key_columns = key_columns_of(table)
    key_columns["person"] = column_of_people(table, person_header, notes)
    score_column = table.find(*SCORE_HEADERS)
    if score_column:
        rows = _long_rows(table, key_columns, score_column, people, notes, omissions)
    else:
        rows = _wide_rows(
            table, key_columns, columns_are_models, people, notes, omissions
        )
    without_cells = replace(table, rows=[])  # which may take up a lot of memory
    return ScoreRows(rows, table.source, without_cells.where)
