"""Which of a log's columns hold what."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from promptdial.core.errors import PromptDialError, suggest
from promptdial.core.message_log import LogColumns, MessageLog
from promptdial.importers import recoding
from promptdial.importers.column_kinds import ColumnAnswers, is_date, kind_of
from promptdial.importers.score_columns import words_of_header
from promptdial.tables import Table, fold
from promptdial.tables.table import parse_number, tidy

_MODEL_HEADERS = ("model", "model name", "model id", "model version", "llm")
WORDS_FOR_FEEDBACK = {
    *("rating", "stars", "thumbs", "thumb", "feedback", "vote", "csat", "liked"),
    *("helpful", "satisfaction", "reaction"),
}
# Under these, a column is about what was asked or how it went, and not about who asked.
_ABOUT_MESSAGES = {
    *("id", "uuid", "session", "conversation", "thread", "trace", "model"),
    *("topic", "category", "intent", "task", "subject"),
    *("score", "status", "error", "reason", *WORDS_FOR_FEEDBACK),
}
_PEOPLE_EXAMINED = 3000
_MOST_NUMBERS_AS_GROUPS = 6
_MOST_WITH_SEVERAL_LABELS = 0.25  # as a share of those who have several rows


def _found(table: Table, name: str) -> list[str]:
    """The columns that a name could mean. `id` may be short for `user.id`."""
    if column := table.find(name):
        return [column]
    nested = [column for column in table.columns if "." in column]
    return [path for path in nested if fold(path.rpartition(".")[2]) == fold(name)]


def find_column(table: Table, name: str, flag: str) -> str | None:
    """The column that the user means, if there is one."""
    columns = _found(table, name)
    if len(columns) > 1:
        raise PromptDialError(
            f"{flag} '{name}' could be any of {', '.join(columns)} in {table.source}. "
            "Give its whole name."
        )
    return columns[0] if columns else None


def need_column(table: Table, name: str, flag: str) -> str:
    """Like `find_column`, but a missing column is an error."""
    column = find_column(table, name, flag)
    if column is None:
        raise PromptDialError(
            f"{table.source} has no column '{name}', which {flag} names. "
            f"{suggest(name, table.columns)}"
        )
    return column


def _model_column(table: Table) -> str | None:
    """Not a nested one, unless it is the request's: `device.model` is a phone."""
    return table.find(*_MODEL_HEADERS, "request.model", "response.model")


def as_in_table(table: Table, asked: LogColumns, groups: Iterable[str]) -> LogColumns:
    """The columns as the table spells them. `groups` are those that hold attributes."""

    def column(name: str | None, flag: str) -> str | None:
        return None if name is None else need_column(table, name, flag)

    adjust = [need_column(table, name, "--adjust") for name in asked.adjust]
    columns = replace(
        asked,
        person=need_column(table, asked.person, "--person"),
        score=column(asked.score, "--score"),
        text=column(asked.text, "--text"),
        reply=column(asked.reply, "--reply"),
        adjust=tuple(dict.fromkeys(adjust)),
    )
    named = [*in_use(columns), *set(groups)]
    for header, uses in Counter(named).items():
        if uses > 1:
            raise PromptDialError(
                f"The column '{header}' of {table.source} is named for two purposes. "
                "Give each of --person, --score, --text, --attribute and --adjust a "
                "column of its own."
            )
    model = _model_column(table)
    return replace(columns, model=None if model in named else model)


def in_use(columns: LogColumns) -> list[str]:
    """All that hold something other than groups."""
    single = [columns.person, columns.score, columns.text, columns.reply, columns.model]
    return [*filter(None, single), *columns.adjust]


def _holds_groups(header: str, people: np.ndarray, cells: Iterable[str]) -> bool:
    """Whether most people have a label in it, keep it, and share it with others."""
    rows = pd.DataFrame({"person": people, "label": list(map(tidy, cells))})
    blanks = list(filter(recoding.is_no_group, rows["label"].unique()))
    labels = rows[~rows["label"].isin(blanks)].groupby("person")["label"]
    if labels.ngroups <= rows["person"].nunique() / 2:
        return False
    has_several = labels.nunique()[labels.size() > 1] > 1
    if has_several.sum() > _MOST_WITH_SEVERAL_LABELS * len(has_several):
        return False

    answers = ColumnAnswers(labels.first())
    if answers.mostly(is_date) or kind_of(header, answers):
        return False
    are_numbers = answers.mostly(lambda label: parse_number(label) is not None)
    if are_numbers and len(answers.distinct) > _MOST_NUMBERS_AS_GROUPS:
        return recoding.standard_name(header) is not None  # an age, and not a latency
    return len(answers.distinct) > 1 and answers.own_share < 0.5


def columns_of_groups(log: MessageLog, unused: Iterable[str]) -> list[str]:
    """Those of the unused columns that divide the people into groups."""
    people = log.rows["person"].array
    stride = 1 + len(people.categories) // _PEOPLE_EXAMINED
    is_examined = people.codes.astype(int) % stride == 0
    owners = people.codes[is_examined]

    columns = []
    for column in unused:
        own_name = column.rpartition(".")[2] or column
        if _ABOUT_MESSAGES.isdisjoint(words_of_header(own_name)):
            cells = compress(log.cells(column), is_examined.tobytes())
            if _holds_groups(own_name, owners, cells):
                columns.append(column)
    return columns
