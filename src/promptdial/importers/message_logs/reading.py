"""Reading a table that has a row for each message."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from promptdial.core.errors import PromptDialError, counted, listed, suggest
from promptdial.core.message_log import BLANK, UNNAMED_MODEL, LogColumns, MessageLog
from promptdial.core.omissions import InputAccount, Omission
from promptdial.core.records import CROSSED, Membership
from promptdial.importers.coded_names import coded, renamed, repeated
from promptdial.importers.grouping import Grouping, find
from promptdial.importers.labels import label_key
from promptdial.importers.left_out_column import left_out_before
from promptdial.importers.logged_replies import with_columns_to_judge
from promptdial.importers.message_logs import columns as log_columns
from promptdial.importers.message_logs.labels import labels_in_rows, labels_of_people
from promptdial.importers.message_logs.people import (
    account_of_ids,
    people_in_rows,
    repeated_rows,
)
from promptdial.importers.message_logs.points import Points, points_of
from promptdial.importers.message_logs.unowned import omission_of_unowned
from promptdial.tables import Table, TableSource, read_table

_MOST_MODELS = 12
# Under this share of the rows, those with no model get no verdict of their own.
_FEW_WITH_NO_MODEL = 0.05
_MOST_LISTED = 20


@dataclass(frozen=True, eq=False)
class ImportedLog:
    """A log, the labels that it gives its people, and how it was read."""

    log: MessageLog
    memberships: list[Membership]
    account: InputAccount
    attributes: list[str]  # those to compare, if the user lists none


def _open(source: TableSource, asked: LogColumns, grouping: Grouping) -> Table:
    """The table of messages, with nested fields under names such as `user.id`."""
    expected = [*log_columns.in_use(asked), *grouping.named_columns]
    table = read_table(source, expected, "the log", by_path=True)
    if not table.rows:
        raise PromptDialError(f"{table.source} has no rows under its header.")
    return table


def _names(table: Table, column: str) -> pd.Categorical:
    """A column of topics or models, in one spelling each. A blank is one of them."""
    spellings = {"": BLANK}

    def spelling(label: str) -> str:
        return spellings.setdefault(label_key(label), label)

    return renamed(labels_in_rows(table, column), spelling)


def _topics(table: Table, columns: Collection[str]) -> pd.Categorical:
    parts = [_names(table, column) for column in columns]
    if len(parts) == 1:
        return parts[0]
    return coded(map(CROSSED.join, zip(*(part.tolist() for part in parts))))


def _with_blanks_placed(
    models: pd.Categorical, column: str
) -> tuple[pd.Categorical, list[str]]:
    """A blank is often a failed request, which must count in some model's gap."""
    uses = models.value_counts()
    named = uses.drop(BLANK, errors="ignore")
    blanks = len(models) - int(named.sum())
    are_few = blanks < _FEW_WITH_NO_MODEL * len(models)
    if not blanks or not (are_few or len(named) == 1):
        return models, []
    usual = named.idxmax()
    note = f"Counted {counted(blanks, 'row')} with no '{column}' under {usual}."
    return renamed(models, lambda name: usual if name == BLANK else name), [note]


def _models(table: Table, column: str | None) -> tuple[pd.Categorical, list[str]]:
    """Each row's model, and a note if there are several."""
    together = repeated(UNNAMED_MODEL, len(table.rows))
    if column is None:
        return together, []
    models, notes = _with_blanks_placed(_names(table, column), column)
    count = len(models.categories)
    if count == 1:
        return (together if BLANK in models.categories else models), notes
    if count > _MOST_MODELS:
        return together, [
            f"'{column}' names {count:,} models, too many for a verdict each, so they "
            f"are taken together. To hold the model equal, add --adjust '{column}'."
        ]
    return models, [
        *notes,
        f"Groups are compared within each of the {count} models in '{column}'. "
        f"For one verdict over all of them, add --adjust '{column}'.",
    ]


def _points(
    table: Table, columns: LogColumns, scale: tuple[float, float] | None
) -> Points:
    if columns.score is None:
        return Points(np.full(len(table.rows), np.nan), scale="", note="")
    cells = coded(table.each_cell(columns.score))
    return points_of(columns.score, cells, table.where, scale, columns.unrated)


def _named_groups(
    table: Table, grouping: Grouping, of_people: Collection[str] | None
) -> dict[str, str]:
    """By the log's column, each named attribute that is not among the people."""
    attributes: dict[str, str] = {}
    for name in grouping.named_columns:
        if find(name, of_people or ()):
            continue
        column = log_columns.find_column(table, name, "--attribute")
        column = column or find(name, table.columns)
        if column is None:
            known = [*table.columns, *(of_people or ())]
            raise PromptDialError(
                f"{table.source} has no column '{name}' to group people by. "
                f"{suggest(name, known)}"
            )
        attributes.setdefault(column, name)
    return attributes


def _account_of_unused(table: Table, unused: list[str]) -> InputAccount:
    if not unused:
        return InputAccount()
    headers = listed([f"'{column}'" for column in unused], _MOST_LISTED)
    omission = Omission(
        source=table.source,
        what=f"{counted(len(unused), 'column')} ({headers})",
        reason="no option names them" if len(unused) > 1 else "no option names it",
        remedy="To compare by a column, name it with --attribute.",
    )
    return InputAccount((omission,))


def _every_row(
    table: Table, columns: LogColumns, scale: tuple[float, float] | None
) -> tuple[MessageLog, InputAccount]:
    """The log with all of the table's rows. Nobody's have the person ""."""
    points = _points(table, columns, scale)
    models, notes = _models(table, columns.model)
    people = people_in_rows(table, columns.person)
    rows = pd.DataFrame({"person": people, "model": models, "points": points.values})
    if columns.adjust:
        rows["topic"] = _topics(table, columns.adjust)
    log = MessageLog(
        source=table.source,
        rows=rows,
        columns=columns,
        scale=points.scale,
        cells=table.each_cell,
        where=table.where,
    )
    return log, InputAccount(notes=tuple(filter(None, [points.note, *notes])))


def _found_groups(log: MessageLog, unused: list[str], is_needed: bool) -> list[str]:
    found = log_columns.columns_of_groups(log, unused)
    if found or not is_needed:
        return found
    others = listed(unused, _MOST_LISTED) or "none"
    raise PromptDialError(
        f"No column of {log.source} seems to hold people's groups. Name one with "
        "--attribute, or give a table of ids and groups with --people. "
        f"Its unused columns are: {others}."
    )


def read_log(
    source: TableSource,
    asked: LogColumns,
    scale: tuple[float, float] | None,
    grouping: Grouping,
    of_people: Collection[str] | None = None,
) -> ImportedLog:
    """The messages in a table. With no column of scores, all are unrated.

    `of_people` are the attributes in the table of people, if there is one.
    """
    table = _open(source, asked, grouping)
    asked = with_columns_to_judge(table, asked)
    attributes = _named_groups(table, grouping, of_people)
    columns = log_columns.as_in_table(table, asked, attributes)
    whole_log, account = _every_row(table, columns, scale)

    is_repeated, of_repeats = repeated_rows(table, (columns.person, columns.score))
    is_unowned = (whole_log.rows["person"] == "").to_numpy()
    if is_unowned.all():
        raise PromptDialError(
            f"No row of {table.source} names a person under '{columns.person}'. "
            "Give --person a column of ids. If there is none, a session's id will do."
        )
    is_kept = ~is_repeated & ~is_unowned
    log = whole_log.only(is_kept)
    account = InputAccount.of(table) + account + of_repeats
    account += InputAccount(tuple(left_out_before(table)))
    account += account_of_ids(log.rows["person"].array, table.source)

    taken = {*log_columns.in_use(columns), *attributes}
    unused = [column for column in table.columns if column not in taken]
    found = []
    if of_people is None and grouping.attributes is None:
        found = _found_groups(log, unused, is_needed=not grouping.named_attributes)
    attributes |= {column: column for column in found}
    account += _account_of_unused(table, [name for name in unused if name not in found])

    labels = {name: labels_in_rows(table, col) for col, name in attributes.items()}
    memberships = []
    for name, of_rows in labels.items():
        given = labels_of_people(log, name, of_rows[is_kept], grouping)
        memberships += given.memberships
        account += given.account
    if is_unowned.any():
        of_groups = [each for name, each in labels.items() if name != grouping.cluster]
        points = whole_log.rows["points"].to_numpy()
        omission = omission_of_unowned(table, is_unowned, points, of_groups)
        account += InputAccount((omission,))
    compared = [name for name in labels if name != grouping.cluster]
    return ImportedLog(log, memberships, account, compared)
