"""The people in a table that has a row for each score."""

from collections import Counter
from dataclasses import replace

from promptdial.importers.platforms import PERSON_NAMES
from promptdial.importers.score_tables import columns_about_scores
from promptdial.tables import Table, fold


def people_of_long_table(
    table: Table,
    person_header: str | None,
    named_columns: tuple[str, ...],
) -> Table | None:
    """The columns that describe people, without repeated rows.

    It is None unless the table has a column of scores and several rows a person, as
    only then can a person's attribute be told from a second metric.
    """
    id_column = table.find(person_header) if person_header else None
    id_column = id_column or table.find(*PERSON_NAMES)
    about_scores = columns_about_scores(table)
    if id_column is None or not about_scores:
        return None
    ids = table.names(id_column)
    repeated = [person for person, rows in Counter(ids).items() if rows > 1]
    if len(repeated) <= len(set(ids)) / 2:
        return None

    named = set(map(fold, named_columns))
    own_columns = []
    for column in table.columns:
        if column == id_column:
            continue
        if fold(column) in named:
            own_columns.append(column)
        elif column in about_scores or table.find(*PERSON_NAMES) == column:
            continue
        # If only a few people have several labels, that is a mistake to point out.
        elif _people_with_several(table.names(column), ids) <= len(repeated) / 2:
            own_columns.append(column)
    return _distinct_rows(table, id_column, own_columns)


def _people_with_several(labels: list[str], ids: list[str]) -> int:
    given = {(person, label.casefold()) for person, label in zip(ids, labels) if label}
    label_counts = Counter(person for person, _ in given)
    return sum(count > 1 for count in label_counts.values())


def _distinct_rows(table: Table, id_column: str, columns: list[str]) -> Table:
    first_indices: dict[tuple[str, ...], int] = {}
    for index, row in enumerate(zip(*map(table.cells, [id_column, *columns]))):
        first_indices.setdefault(row, index)
    is_usual = id_column == table.find(*PERSON_NAMES)
    return replace(
        table.only(first_indices.values()),
        columns=[id_column if is_usual else PERSON_NAMES[0], *columns],
        rows=[list(row) for row in first_indices],
    )
