"""People's prompts and groups, taken out of a table by its mapping."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from promptdial.core import limits
from promptdial.core.errors import PromptDialError, listed
from promptdial.core.omissions import Account, Omission
from promptdial.core.records import Membership, Prompt, digest
from promptdial.importers import folders, task_matching
from promptdial.importers.mapping import (
    ColumnMapping,
    Context,
    distinct_answers,
    propose,
    recoding_rule,
)
from promptdial.importers.platforms import answer_columns, attendance
from promptdial.tables import Table, TableSource, read_table

_MADE_UP_ID_DIGITS = 10
_MOST_LISTED = 20


@dataclass
class Contribution:
    """What one table adds to a study: prompts, groups, and news of who has left."""

    mapping: ColumnMapping
    prompts: list[Prompt] = field(default_factory=list)
    memberships: list[Membership] = field(default_factory=list)
    # The people who took back their consent.
    revoked: set[str] = field(default_factory=set)
    # Those who returned the study, or were turned away.
    absent: set[str] = field(default_factory=set)
    # Those whose status on Prolific says that they took part.
    vouched_for: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    table_notes: tuple[str, ...] = ()  # those of `notes` that are fit for a report

    @property
    def account(self) -> Account:
        return Account(tuple(self.omissions), self.table_notes)


def open_table(source: TableSource, context: Context, name: str) -> Table:
    """The table in a file, a DataFrame, or a folder with files for each person."""
    if isinstance(source, str | Path) and Path(source).is_dir():
        return folders.folder_table(Path(source))
    return read_table(source, context.expected_headers, name)


def _mapped_column(table: Table, header: str) -> str:
    """The column that a mapping names.

    A form may ask one question twice, which `Table.need` would refuse.
    """
    if header in table.columns:
        return header
    return table.need(header)


def _ids_from_answers(table: Table) -> list[str]:
    """Ids for a table that has none, as from Google Forms.

    They are made from the answers, so they stay the same in a later download.
    """
    columns = [table.names(column) for column in answer_columns(table)]
    rows_seen: Counter[str] = Counter()
    ids = []
    for answers in zip(*columns):
        given_answers = [answer for answer in answers if answer]
        content = digest(*given_answers)
        rows_seen[content] += 1  # two people may answer exactly alike
        unique = digest(content, rows_seen[content])
        ids.append("f" + unique[:_MADE_UP_ID_DIGITS])
    return ids


def _ids(table: Table, mapping: ColumnMapping) -> list[str]:
    """The id of the person in each row."""
    if not mapping.person:
        if mapping.task:  # a person has several rows, which only an id can join
            table.need("person", purpose="to say who wrote each prompt")
        return _ids_from_answers(table)
    id_column = table.need(mapping.person)
    ids = table.names(id_column)
    if "" in ids:
        where = table.where(ids.index(""))
        raise PromptDialError(
            f"{where}: '{mapping.person}' is empty. Fill it, or remove the row."
        )
    return ids


def _tasks_of_rows(
    table: Table,
    task_column: str,
    mapping: ColumnMapping,
    context: Context,
) -> list[str]:
    """The task in each row. A name that fits no known task stays as it is."""
    names = table.names(task_column)
    tasks = {}
    for name in set(names):
        task = mapping.tasks.get(name)
        if not task:
            task = task_matching.by_name(name, context.tasks)
        if not task:
            task = name
        tasks[name] = task
    return [tasks[name] for name in names]


def _prompt_cells(
    table: Table,
    ids: list[str],
    mapping: ColumnMapping,
    context: Context,
) -> Iterator[Prompt]:
    """A prompt for every cell that may hold one, even if it is blank."""
    columns = []  # each has the task and the text of every row
    if mapping.task and mapping.prompt:
        task_column = table.need(mapping.task)
        tasks = _tasks_of_rows(table, task_column, mapping, context)
        prompt_column = table.need(mapping.prompt)
        texts = table.cells(prompt_column)
        columns.append(zip(tasks, texts))
    else:
        for header, task in mapping.tasks.items():
            tasks = [task] * len(ids)
            texts = table.cells(_mapped_column(table, header))
            columns.append(zip(tasks, texts))

    for column in columns:
        for index, (task, text) in enumerate(column):
            yield Prompt(
                person=ids[index],
                task=task,
                text=text,
                source=table.where(index),
            )


def _prompts(
    table: Table,
    ids: list[str],
    mapping: ColumnMapping,
    context: Context,
) -> list[Prompt]:
    prompts = []
    for prompt in _prompt_cells(table, ids, mapping, context):
        length = len(prompt.text)
        if length > limits.PROMPT_CHARACTERS:
            raise PromptDialError(
                f"{prompt.source}: the prompt has {length:,} characters, "
                f"over the limit of {limits.PROMPT_CHARACTERS:,}. "
                "Shorten it, or remove the row."
            )
        if not prompt.text.strip():
            continue
        if not prompt.task:
            raise PromptDialError(
                f"{prompt.source}: '{mapping.task}' is empty. "
                "Name the task, or remove the row."
            )
        prompts.append(prompt)
    return prompts


def _groups_of_answers(
    answers: set[str],
    header: str,
    mapping: ColumnMapping,
    context: Context,
) -> dict[str, str | None]:
    """The group for each answer in a column.

    It is empty for no group, and None if the answer cannot be recoded.
    """
    attribute = mapping.attributes[header]
    if attribute not in mapping.recode:
        return {answer: answer for answer in answers}
    saved_groups = mapping.recode[attribute]
    rule = recoding_rule(header, attribute, answers, context)
    groups: dict[str, str | None] = {}
    for answer in answers:
        if answer in saved_groups:
            groups[answer] = saved_groups[answer] or ""
        elif rule:  # the answer may have come after the mapping was saved
            groups[answer] = rule(answer)
        else:
            groups[answer] = answer
    return groups


def _note_on_unmapped(
    groups: dict[str, str | None],
    header: str,
    source: str,
) -> str | None:
    unmapped = [answer for answer, group in groups.items() if group is None]
    if not unmapped:
        return None
    answers = listed(sorted(unmapped), _MOST_LISTED)
    return (
        f"{source}: could not map these values of '{header}', "
        f"so each stays a group of its own: {answers}."
    )


def _add_memberships(
    contribution: Contribution,
    table: Table,
    ids: list[str],
    context: Context,
) -> None:
    mapping = contribution.mapping
    for header, attribute in mapping.attributes.items():
        column = _mapped_column(table, header)
        answers = table.names(column)
        groups = _groups_of_answers(
            answers=distinct_answers(answers),
            header=header,
            mapping=mapping,
            context=context,
        )
        note = _note_on_unmapped(groups, header, table.source)
        if note:
            contribution.notes.append(note)
        for index, answer in enumerate(answers):
            group = groups.get(answer, "")
            if group is None:  # dropping these people could hide the worst served
                group = answer
            membership = Membership(
                person=ids[index],
                attribute=attribute,
                value=group,
                source=table.where(index),
            )
            contribution.memberships.append(membership)


def extract(
    table: Table,
    context: Context,
    mapping: ColumnMapping | None = None,
) -> Contribution:
    """What a table holds, by the given mapping or else by a proposed one."""
    if mapping is None:
        mapping = propose(table, context)
    id_column = None
    if mapping.person:
        id_column = table.need(mapping.person)
    present = attendance(table, id_column)
    ids = _ids(present.table, mapping)
    contribution = Contribution(
        mapping=mapping,
        prompts=_prompts(present.table, ids, mapping, context),
        revoked=present.revoked,
        absent=present.absent,
        vouched_for=present.vouched_for,
        notes=[*table.notes, *present.notes],
        omissions=list(table.omissions),
        table_notes=table.notes,
    )
    _add_memberships(contribution, present.table, ids, context)
    return contribution


def read_people(source: TableSource, context: Context) -> Contribution:
    """Reads a table that must have at least one attribute."""
    return people_in(open_table(source, context, "people"), context)


def people_in(table: Table, context: Context) -> Contribution:
    """Like `read_people`, for a table that is already open."""
    people_context = replace(context, people_only=True)
    mapping = propose(table, people_context)
    if not mapping.attributes:
        raise PromptDialError(
            f"{table.source} has no column of groups. "
            "Add one beside the ids, such as 'language'."
        )
    contribution = extract(table, context, mapping)
    if mapping.ignored:
        ignored = listed(mapping.ignored, _MOST_LISTED)
        contribution.notes.append(f"{table.source}: not read as groups: {ignored}.")
    return contribution


def read_prompts(source: TableSource, context: Context) -> Contribution:
    """Reads a table that must have a column of prompts."""
    table = open_table(source, context, "prompts")
    mapping = propose(table, context)
    if not mapping.prompt and not mapping.tasks:
        table.need("prompt", purpose="(nor a column named after a task)")
    return extract(table, context, mapping)
