"""People's prompts and groups, taken out of a table by its mapping."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from promptdial.core import limits
from promptdial.core.errors import PromptDialError, counted, listed
from promptdial.core.omissions import InputAccount, Omission
from promptdial.core.records import Membership, Prompt
from promptdial.importers import folders, identities, potato_files, task_matching
from promptdial.importers.attendance import attendance
from promptdial.importers.choice_columns import with_choices_joined
from promptdial.importers.mapping import (
    ColumnMapping,
    Context,
    column_named,
    distinct_answers,
    propose,
    recoding_rule,
)
from promptdial.importers.screened_columns import ScreenedColumns
from promptdial.tables import Table, TableSource, read_table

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
    # Those who never finished the form. They have groups, but no prompts.
    dropouts: set[str] = field(default_factory=set)
    # What else tells each person apart, if the table has no lasting ids.
    aliases: dict[str, identities.Aliases] = field(default_factory=dict)
    # The ids that stand only in rows that do not count, such as spam.
    set_aside: set[str] = field(default_factory=set)
    # The headers of the columns of names, contact details, times and comments.
    personal_columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    table_notes: tuple[str, ...] = ()  # those of `notes` that are fit for a report

    @property
    def account(self) -> InputAccount:
        return InputAccount(tuple(self.omissions), self.table_notes)


def open_table(source: TableSource, context: Context, name: str) -> Table:
    """The table in a file, a DataFrame, or a folder with files for each person."""
    if isinstance(source, str | Path) and Path(source).is_dir():
        return folders.folder_table(Path(source))
    table = read_table(source, context.expected_headers, name)
    return with_choices_joined(potato_files.from_export(table))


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
            texts = table.cells(column_named(table, header))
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


def _omission_of_strays(table: Table, column: str, strays: set[str]) -> Omission:
    answers = zip(table.row_numbers, table.names(column))
    rows = [number for number, answer in answers if answer in strays]
    return Omission(
        source=table.source,
        what=f"{counted(len(rows), 'answer')} under '{column}' (row {listed(rows)})",
        reason="an e-mail address or a long text is no group",
        remedy="Write the group in its place.",
    )


def _add_memberships(
    contribution: Contribution,
    table: Table,
    ids: list[str],
    columns: ScreenedColumns,
    context: Context,
) -> None:
    mapping = contribution.mapping
    for header, attribute in mapping.attributes.items():
        column = column_named(table, header)
        answers = table.names(column)
        if strays := columns.strays(column).intersection(answers):
            contribution.omissions.append(_omission_of_strays(table, column, strays))
            answers = ["" if answer in strays else answer for answer in answers]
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


def _answered(table: Table, mapping: ColumnMapping) -> list[set[str]]:
    """For each row, the tasks that it answers. In a table with none, the attributes."""
    if mapping.task:
        return [{task} for task in table.names(table.need(mapping.task))]
    answered: list[set[str]] = [set() for _ in table.rows]
    for header, question in (mapping.tasks or mapping.attributes).items():
        for questions, cell in zip(answered, table.cells(column_named(table, header))):
            if cell.strip():
                questions.add(question)
    return answered


def _omitted_columns(
    table: Table,
    columns: ScreenedColumns,
    mapping: ColumnMapping,
    context: Context,
) -> list[Omission]:
    used = {column_named(table, header) for header in mapping.used_columns()}
    tasks_left = set(context.wanted) - set(mapping.tasks.values())
    return columns.omissions(
        unused=[column for column in table.columns if column not in used],
        attributes_chosen=context.attributes_chosen,
        lacks_prompts=bool(tasks_left) and not (mapping.task or context.people_only),
    )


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
    elif mapping.task:  # a person has several rows, which only an id can join
        table.need("person", purpose="to say who wrote each prompt")
    columns = ScreenedColumns(table, id_column, context.named_columns)
    attribute_columns = [column_named(table, header) for header in mapping.attributes]
    writers = identities.writers(table, id_column, columns, attribute_columns)
    present = attendance(table, id_column, writers, _answered(table, mapping))
    people = identities.People(
        table,
        id_column,
        columns,
        present,
        context.pseudonyms,
        for_the_store=context.standardise,
    )

    kept = present.kept_rows
    omitted_columns = _omitted_columns(table, columns, mapping, context)
    contribution = Contribution(
        mapping=mapping,
        prompts=_prompts(table.only(kept), people.of_rows(kept), mapping, context),
        revoked=people.called(present.revoked),
        absent=people.called(present.absent),
        vouched_for=people.called(present.vouched_for),
        dropouts=set(people.of_rows(present.dropout_rows)),
        aliases=people.aliases(writers),
        set_aside=people.set_aside(),
        personal_columns=list(filter(columns.is_personal, mapping.ignored)),
        notes=list(table.notes),
        omissions=[*table.omissions, *present.omissions, *omitted_columns],
        table_notes=table.notes,
    )
    rows = kept + present.dropout_rows
    _add_memberships(
        contribution, table.only(rows), people.of_rows(rows), columns, context
    )
    return contribution


def read_people(source: TableSource, context: Context) -> Contribution:
    """Reads a table that must have at least one attribute."""
    table = open_table(source, replace(context, people_only=True), "people")
    return people_in(table, context)


def people_in(table: Table, context: Context) -> Contribution:
    """Like `read_people`, for a table that is already open."""
    people_context = replace(context, people_only=True)
    mapping = propose(table, people_context)
    if not mapping.attributes:
        problem = f"{table.source} has no column of groups. "
        remedy = "Add one beside the ids, such as 'language'."
        if mapping.ignored:
            ignored = listed(mapping.ignored, _MOST_LISTED)
            remedy += f" To use one of {ignored}, name it in `attributes`."
        raise PromptDialError(problem + remedy)
    return extract(table, people_context, mapping)


def read_prompts(source: TableSource, context: Context) -> Contribution:
    """Reads a table that must have a column of prompts."""
    table = open_table(source, context, "prompts")
    mapping = propose(table, context)
    if not mapping.prompt and not mapping.tasks:
        table.need("prompt", purpose="(nor a column named after a task)")
    return extract(table, context, mapping)
