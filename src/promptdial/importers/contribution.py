"""People's prompts and labels, taken out of a table by its mapping."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from promptdial.core import limits
from promptdial.core.errors import PromptDialError, listed
from promptdial.core.records import Membership, Prompt, digest
from promptdial.importers import folders, recoding
from promptdial.importers.mapping import ColumnMapping, Context, propose, recoder
from promptdial.importers.platforms import answer_columns, attendance
from promptdial.importers.task_matching import by_name
from promptdial.tables import Table, TableSource, read_table


@dataclass
class Contribution:
    mapping: ColumnMapping
    prompts: list[Prompt] = field(default_factory=list)
    memberships: list[Membership] = field(default_factory=list)
    revoked: set[str] = field(default_factory=set)
    absent: set[str] = field(default_factory=set)  # they returned the study, or were turned away
    vouched_for: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def open_table(source: TableSource, context: Context, name: str) -> Table:
    if isinstance(source, str | Path) and Path(source).is_dir():
        return folders.folder_table(Path(source))
    return read_table(source, context.expected_headers, name)


def _mapped(table: Table, column: str) -> str:
    """A form may ask one question twice, and the mapping tells the two apart."""
    return column if column in table.columns else table.need(column)


def _ids(table: Table, mapping: ColumnMapping) -> list[str]:
    if mapping.person:
        ids = table.names(table.need(mapping.person))
        for index, person in enumerate(ids):
            if not person:
                raise PromptDialError(f"{table.where(index)}: '{mapping.person}' is empty. Fill it, or remove the row.")
        return ids
    if mapping.task:
        table.need("person", purpose="to say who wrote each prompt")
    # Google Forms gives no id. One made from the answers stays the same in a later download.
    columns = [table.names(column) for column in answer_columns(table)]
    seen = Counter[str]()
    ids = []
    for answers in zip(*columns):
        seen[name := digest(*filter(None, answers))] += 1
        ids.append(f"f{digest(name, seen[name])[:10]}")
    return ids


def _prompts(table: Table, ids: list[str], mapping: ColumnMapping, context: Context) -> list[Prompt]:
    if mapping.task and mapping.prompt:
        names = table.names(table.need(mapping.task))
        tasks = {name: mapping.tasks.get(name) or by_name(name, context.tasks) or name for name in set(names)}
        found = [
            (index, tasks[names[index]], text) for index, text in enumerate(table.cells(table.need(mapping.prompt)))
        ]
    else:
        found = [
            (i, task, text)
            for column, task in mapping.tasks.items()
            for i, text in enumerate(table.cells(_mapped(table, column)))
        ]
    for index, task, text in found:
        if len(text) > limits.PROMPT_CHARACTERS:
            raise PromptDialError(
                f"{table.where(index)}: the prompt has {len(text):,} characters, over the limit of "
                f"{limits.PROMPT_CHARACTERS:,}. Shorten it, or remove the row."
            )
        if text.strip() and not task:
            raise PromptDialError(f"{table.where(index)}: '{mapping.task}' is empty. Name the task, or remove the row.")
    return [Prompt(ids[index], task, text, table.where(index)) for index, task, text in found if text.strip()]


def _labels(table: Table, ids: list[str], found: Contribution, context: Context) -> None:
    for column, attribute in found.mapping.attributes.items():
        values = table.names(_mapped(table, column))
        distinct = {value for value in values if not recoding.is_no_group(value)}
        saved = found.mapping.recode.get(attribute)
        # Values that came after the mapping was saved are recoded by the same rule.
        rule = recoder(column, attribute, distinct, context) if saved is not None else None
        labels = {
            value: (saved[value] or "") if saved and value in saved else rule(value) if rule else value
            for value in distinct
        }
        if unmapped := sorted(value for value, label in labels.items() if label is None):
            found.notes.append(
                f"{table.source}: could not map these values of '{column}', so each stays a group of its own: "
                f"{listed(unmapped, 20)}."
            )
        labels |= {value: value for value in unmapped}  # dropping them could hide the worst-served people
        found.memberships += [
            Membership(ids[i], attribute, labels.get(value) or "", table.where(i)) for i, value in enumerate(values)
        ]


def extract(table: Table, context: Context, mapping: ColumnMapping | None = None) -> Contribution:
    mapping = mapping or propose(table, context)
    present = attendance(table, table.need(mapping.person) if mapping.person else None)
    ids = _ids(present.table, mapping)
    prompts = _prompts(present.table, ids, mapping, context)
    found = Contribution(mapping, prompts, [], present.revoked, present.absent, present.vouched_for, present.notes)
    _labels(present.table, ids, found, context)
    return found


def read_people(source: TableSource, context: Context) -> Contribution:
    table = open_table(source, context, "people")
    mapping = propose(table, replace(context, people_only=True))
    if not mapping.attributes:
        raise PromptDialError(f"{table.source} has no column of groups. Add one beside the ids, such as 'language'.")
    found = extract(table, context, mapping)
    found.notes += [f"{table.source}: not read as groups: {listed(mapping.ignored, 20)}."] * bool(mapping.ignored)
    return found


def read_prompts(source: TableSource, context: Context) -> Contribution:
    table = open_table(source, context, "prompts")
    mapping = propose(table, context)
    if not (mapping.prompt or mapping.tasks):
        table.need("prompt", purpose="(nor a column named after a task)")
    return extract(table, context, mapping)
