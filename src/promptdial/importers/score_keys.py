"""The columns that say whose each score is, and what it is of."""

import re

from promptdial.core.errors import PromptDialError
from promptdial.importers.platforms import PERSON_NAMES, UNNAMED_INDEX, numbers_the_rows
from promptdial.importers.score_columns import looks_graded
from promptdial.tables.table import Table, fold, parse_number

# The columns that say what a score is of, and the headers that each goes by.
_KEY_HEADERS = {
    "task": ("task", "task name"),
    "model": ("model", "model name", "system", "model id", "llm"),
    "dataset": ("dataset", "benchmark"),
    "metric": ("metric",),
    "scale": ("scale",),
    "item": (
        "item",
        "item id",
        "doc id",
        "sample id",
        "question id",
        "example id",
        "instance id",
        "question",
    ),
    "repeat": ("repeat", "epoch", "trial", "run"),
}
_ENDS_IN_ID = re.compile(r"[\W_](?i:id)$|[a-z]I[dD]$")
SCORE_HEADERS = ("score", "value", "result", "correct")


def key_columns_of(table: Table) -> dict[str, str]:
    """The table's header for each of the keys that it has."""
    columns = {}
    for key, headers in _KEY_HEADERS.items():
        column = table.find(*headers)
        if column:
            columns[key] = column
    return columns


def _all_differ(table: Table, column: str) -> bool:
    return len(set(table.each_cell(column))) == len(table.rows)


def _first_column_of_ids(table: Table) -> str:
    """The first column, unless pandas or R wrote it there to number the rows."""
    first, *others = table.columns
    is_unnamed = fold(first) in UNNAMED_INDEX
    is_index = is_unnamed and numbers_the_rows("index", table.each_cell(first))
    if not is_index or not others or not _all_differ(table, others[0]):
        return first
    numbers = map(parse_number, table.each_cell(others[0]))
    has_fractions = any(number and number % 1 for number in numbers)
    return first if has_fractions else others[0]


def _check_is_no_rows_id(table: Table, column: str) -> None:
    """A database's `id` names the row, and would join scores to the wrong people."""
    key_columns = key_columns_of(table).values()
    other_ids = [
        name
        for name in table.columns
        if _ENDS_IN_ID.search(name) and name not in key_columns
    ]
    if not other_ids or not numbers_the_rows(column, table.each_cell(column)):
        return
    keys = set(zip(*map(table.each_cell, key_columns)))
    for name in other_ids:
        rows = list(zip(*map(table.each_cell, [name, *key_columns])))
        recurs = len({row[0] for row in rows}) < len(rows)
        if len(keys) > 1 and recurs and len(set(rows)) == len(rows):
            raise PromptDialError(
                f"In {table.source}, '{column}' seems to number the rows, and "
                f"'{name}' to name the people. Say which holds the people's ids, "
                f"as in --person-field '{name}'."
            )


def column_of_people(table: Table, person_header: str | None, notes: list[str]) -> str:
    if person_header:
        return table.need(person_header)
    column = table.find(*PERSON_NAMES)
    if column is not None:
        _check_is_no_rows_id(table, column)
        return column
    if table.find(*SCORE_HEADERS, *_KEY_HEADERS["task"]):
        table.need("person", purpose="to say whose prompt each score is for")
    column = _first_column_of_ids(table)
    notes.append(f"Took the first column, '{column}', as the id.")
    return column


def keys_of_wide_table(table: Table, key_columns: dict[str, str]) -> dict[str, str]:
    """With one row a person, `question` or `system` may well head some scores."""
    if not _all_differ(table, key_columns["person"]):
        return key_columns
    return {
        key: column
        for key, column in key_columns.items()
        if key == "person"
        or _ENDS_IN_ID.search(column)
        or not looks_graded(table, column)
    }
