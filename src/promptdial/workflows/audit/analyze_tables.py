"""Reading the tables that `analyze` is given, and joining them by people's ids."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from promptdial.core.errors import PromptDialError
from promptdial.core.ids import IdJoin
from promptdial.core.omissions import InputAccount
from promptdial.core.records import Task
from promptdial.importers.contribution import (
    Contribution,
    open_table,
    people_in,
    read_prompts,
)
from promptdial.importers.grouping import Grouping
from promptdial.importers.long_tables import people_of_long_table
from promptdial.importers.mapping import Context
from promptdial.importers.message_logs.recognising import advice_if_a_log, advising
from promptdial.importers.score_columns import PeoplesColumns
from promptdial.importers.score_tables import EXPECTED_HEADERS
from promptdial.importers.scores import ImportedScores, ScoreLayout, read_scores
from promptdial.study.joining import (
    account_of_departed,
    account_of_join,
    ids_in,
    with_our_ids,
)
from promptdial.tables import Table, TableSource, file_of, fold, read_table
from promptdial.tasks.definitions import builtin_tasks


class Tables(NamedTuple):
    """The user's tables, each a path or a DataFrame."""

    scores: TableSource
    people: "TableSource | None" = None
    prompts: "TableSource | None" = None


class JoinedTables(NamedTuple):
    """What the tables hold, with everyone's id as the scores spell it."""

    imported: ImportedScores
    people: Contribution | None
    written: Contribution | None  # the prompts
    departed: set[str]
    account: InputAccount


def read_tables(
    tables: Tables, grouping: Grouping, layout: ScoreLayout
) -> JoinedTables:
    people = None
    if tables.people is not None:
        context = Context(
            bands=grouping.bands,
            named_columns=grouping.named_columns,
            attributes_chosen=grouping.attributes is not None,
        )
        people = _read_people(tables, context, grouping, layout)

    layout = replace(layout, people=_peoples_columns(people, grouping))
    imported = read_scores(tables.scores, layout)
    account = InputAccount.of(imported)
    everyone_scored = set(imported.rows["person"].unique())

    departed: set[str] = set()
    if people:
        people = _without_score_columns(people, imported, grouping)
        people, of_people = joined_to_scores(people, "the people", everyone_scored)
        account += of_people
        departed |= people.revoked | people.absent
    written = None
    if tables.prompts is not None:
        written = read_prompts(tables.prompts, context_of(imported))
        written, of_prompts = joined_to_scores(written, "the prompts", everyone_scored)
        account += of_prompts.harmless()  # no verdict rests on the prompts
        departed |= written.revoked

    account += account_of_departed(len(departed & everyone_scored), "scores")
    return JoinedTables(imported, people, written, departed, account)


def _as_path(table: "TableSource | None") -> Path | None:
    if isinstance(table, str | os.PathLike):
        return Path(table)
    return None


def title_of(tables: Tables) -> str:
    scores_file = _as_path(tables.scores)
    return scores_file.name if scores_file else "scores"


def input_files(tables: Tables) -> list[Path]:
    """The files that saving the results must not replace."""
    files = []
    for table in tables:
        path = _as_path(table)
        if path:
            files.append(file_of(path))
            # The path may be a folder of results, which is read through this file.
            files.append(path / "scores.csv")
    return files


def _read_people(
    tables: Tables,
    context: Context,
    grouping: Grouping,
    layout: ScoreLayout,
) -> Contribution:
    """The table of people, which may also be the table of scores."""
    assert tables.people is not None
    table = open_table(tables.people, replace(context, people_only=True), "people")
    people = people_of_long_table(table, layout.authorship.field, context.named_columns)
    if people:
        return people_in(people, context)
    if not _holds_the_scores_too(table, tables):
        return people_in(table, context)
    advice = advice_if_a_log(table, layout.authorship.field, context.named_columns)
    with advising([advice]):
        if grouping.attributes is None:
            raise PromptDialError(
                "The scores and the people are one table, "
                "so name its columns of groups with --attribute."
            )
        return people_in(table, context)


def _peoples_columns(people: Contribution | None, grouping: Grouping) -> PeoplesColumns:
    """The columns that hold groups, which must not be taken for scores."""
    if people is None:
        return PeoplesColumns(grouping.named_columns)
    every_column = tuple(people.mapping.attributes)
    compared = grouping.named_columns if grouping.attributes else every_column
    labels: dict[str, set[str]] = {fold(name): set() for name in compared}
    for given in people.memberships:
        labels.get(fold(given.attribute), set()).add(given.value)
    return PeoplesColumns(compared, every_column, labels)


def _without_score_columns(
    people: Contribution, imported: ImportedScores, grouping: Grouping
) -> Contribution:
    """In a table of both, the columns of scores are no attributes that went unused."""
    if grouping.attributes is None:
        return people
    names = imported.rows[["task", "model", "metric"]].to_numpy().ravel()
    scored = set(map(fold, set(names))) - set(map(fold, grouping.named_columns))
    kept = [one for one in people.memberships if fold(one.attribute) not in scored]
    return replace(people, memberships=kept)


def _holds_the_scores_too(people: Table, tables: Tables) -> bool:
    scores_file = _as_path(tables.scores)
    if scores_file is None:
        return tables.scores is tables.people
    if scores_file != _as_path(tables.people):
        return False
    if scores_file.is_dir():
        return True
    # In a workbook, each may have a sheet of its own.
    return read_table(scores_file, EXPECTED_HEADERS).source == people.source


def joined_to_scores(
    table: Contribution, name: str, scored: set[str]
) -> tuple[Contribution, InputAccount]:
    """A table with its ids as the scores spell them, and all that it leaves out."""
    join = IdJoin.of(ids_in(table), scored)
    account = table.account + account_of_join(join, name, "the scores")
    return with_our_ids(table, join), account


def context_of(imported: ImportedScores) -> Context:
    """What the reader of prompts needs to know of the tasks."""
    wanted = tuple(sorted(imported.rows["task"].unique()))
    tasks = {name: Task(name, ask="", metric="") for name in wanted}
    return Context(tasks | builtin_tasks(), wanted)
