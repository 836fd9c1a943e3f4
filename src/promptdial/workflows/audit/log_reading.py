"""A production log with its people's groups, from its own columns or another table."""

from dataclasses import dataclass, replace
from pathlib import Path

from promptdial.core.errors import PromptDialError, listed
from promptdial.core.machine import few_collections
from promptdial.core.message_log import LogColumns, MessageLog
from promptdial.core.omissions import InputAccount
from promptdial.core.progress import Progress
from promptdial.importers.contribution import Contribution, open_table, people_in
from promptdial.importers.grouping import Grouping
from promptdial.importers.groups import GroupTable, group_table
from promptdial.importers.mapping import Context
from promptdial.importers.message_logs.reading import read_log
from promptdial.importers.platforms import PERSON_NAMES
from promptdial.study.joining import (
    account_of_departed,
    account_of_unmatched,
    unmatched_ids,
)
from promptdial.tables import TableSource
from promptdial.workflows.audit.analyze_tables import (
    Tables,
    input_files,
    joined_to_scores,
)


@dataclass(frozen=True, eq=False)
class GroupedLog:
    """A log that has been read and checked, with its people's groups."""

    log: MessageLog
    groups: GroupTable
    cluster: str | None  # the column that says who came together
    account: InputAccount
    inputs: list[Path]  # the files that saving the results must not replace


def _is_the_log_too(people: TableSource, log: TableSource) -> bool:
    if isinstance(people, str | Path) and isinstance(log, str | Path):
        return Path(people).resolve() == Path(log).resolve()
    return people is log


def _read_people(
    tables: Tables, person: str, grouping: Grouping
) -> Contribution | None:
    """The table of people. Its ids may stand under the same header as the log's."""
    if tables.people is None or _is_the_log_too(tables.people, tables.scores):
        return None
    context = Context(
        bands=grouping.bands,
        named_columns=grouping.named_columns,
        people_only=True,
        attributes_chosen=grouping.attributes is not None,
    )
    table = open_table(tables.people, context, "people")
    usual_header = PERSON_NAMES[0]
    id_column = table.find(person)
    if id_column and not table.find(usual_header):
        headers = [usual_header if c == id_column else c for c in table.columns]
        table = replace(table, columns=headers)
    return people_in(table, context)


def _people_of(log: MessageLog) -> set[str]:
    return set(log.rows["person"].cat.categories.tolist())


def _with_people(
    log: MessageLog, people: Contribution, progress: Progress
) -> tuple[MessageLog, Contribution, InputAccount]:
    """The log without those who left, and the people of whom it has messages."""
    people, account = joined_to_scores(people, "the people", _people_of(log))
    departed = (people.revoked | people.absent) & _people_of(log)
    account += account_of_departed(len(departed), "messages")
    log = log.only(~log.rows["person"].isin(departed).to_numpy())

    everyone = _people_of(log)
    if unmatched := unmatched_ids(everyone, people.memberships, "messages"):
        progress.note(f"Unmatched ids: {listed(unmatched)}.")
    account += account_of_unmatched(everyone, people.memberships, "messages")
    for personal_note in people.notes:
        if personal_note not in people.table_notes:
            progress.note(personal_note)
    # Customers who never wrote to the assistant were not served at all, well or badly.
    writers = [given for given in people.memberships if given.person in everyone]
    return log, replace(people, memberships=writers), account


def _who_counts(log: MessageLog) -> set[str]:
    """The people who have a score, or who may yet get one."""
    if log.columns.score is None:
        return _people_of(log)
    rated = log.rows.loc[log.rows["points"].notna(), "person"]
    if rated.empty:
        raise PromptDialError(
            f"No person's message in {log.source} has a score under "
            f"'{log.columns.score}'. Give --score the column of thumbs or ratings."
        )
    return set(rated.unique().tolist())


@few_collections()
def read_grouped_log(
    tables: Tables,
    columns: LogColumns,
    scale: tuple[float, float] | None,
    grouping: Grouping,
    progress: Progress,
) -> GroupedLog:
    """Finds all that is wrong with the input. The messages need no scores yet."""
    people = _read_people(tables, columns.person, grouping)
    of_people = list(people.mapping.attributes.values()) if people else None
    imported = read_log(tables.scores, columns, scale, grouping, of_people)
    log = imported.log
    account = imported.account
    memberships = imported.memberships
    if people:
        log, people, of_join = _with_people(log, people, progress)
        account += of_join
        memberships = people.memberships + memberships
    elif grouping.attributes is None:
        grouping = grouping.model_copy(update={"attributes": imported.attributes})
        names = listed(imported.attributes, len(imported.attributes))
        note = f"Attributes: {names}. To choose others, use --attribute."
        account += InputAccount(notes=(note,))

    groups = group_table(memberships, grouping, _people_of(log), None, _who_counts(log))
    for note in groups.personal_notes:
        progress.note(note)
    account += InputAccount.of(groups)
    return GroupedLog(log, groups, grouping.cluster, account, input_files(tables))
