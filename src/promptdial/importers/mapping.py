"""What each column of a table means.

A mapping is proposed from the table, and the user may then edit it.
"""

import io
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial

from pydantic import Field
from ruamel.yaml import YAML

from promptdial.core.errors import PromptDialError
from promptdial.core.records import Task
from promptdial.core.schema import Strict
from promptdial.importers import recoding, task_matching
from promptdial.importers.identities import Pseudonyms, stand_in_for_ids
from promptdial.importers.platforms import PERSON_NAMES, person_column
from promptdial.importers.screened_columns import RECORDS, ScreenedColumns
from promptdial.tables import Table, fold

# A column with more different values is an attribute only if the user names it.
MOST_GROUPS = 12

_TASK_NAMES = ("task", "task name", "task id", "instance_id")
_PROMPT_NAMES = (
    "prompt",
    "prompt text",
    "request",
    "message",
    "text",
    "answer",
    "response",
)
_POTATO_TEXT_BOX = ".text_box"  # the ending of its header
_MOST_COLUMNS_LISTED = 12
_YAML_LINE_WIDTH = 4096  # so that a long question stays on one line

RecodingRule = Callable[[str], str | None]
"""Gives the group for a person's answer, or None if it does not know the answer."""


class ColumnMapping(Strict):
    """Which columns of a table hold ids, prompts and attributes.

    Its fields are the keys of a mapping file.
    """

    person: str | None = None
    task: str | None = None  # with `prompt`, for a table with a row per prompt
    prompt: str | None = None
    # The task of each column, or of each value in the `task` column.
    tasks: dict[str, str] = Field(default_factory=dict)
    # The attribute of each column.
    attributes: dict[str, str] = Field(default_factory=dict)
    # For each attribute, the group of each answer.
    recode: dict[str, dict[str, str | None]] = Field(default_factory=dict)
    ignored: list[str] = Field(default_factory=list)

    def used_columns(self) -> list[str]:
        """The headers that it reads."""
        headers = [self.person, self.task, self.prompt, *self.attributes]
        if not self.task:  # then the keys of `tasks` are columns
            headers += self.tasks
        return list(filter(None, headers))

    def as_yaml(self) -> str:
        """The text of a mapping file."""
        yaml = YAML()
        yaml.width = _YAML_LINE_WIDTH
        text = io.StringIO()
        settings = self.model_dump(exclude_defaults=True)
        yaml.dump(settings, text)
        return text.getvalue()


@dataclass(frozen=True)
class Context:
    """What the study already knows, which helps to read a table."""

    # The study's tasks and the built-in ones.
    tasks: Mapping[str, Task] = field(default_factory=dict)
    # The names of the study's tasks.
    wanted: tuple[str, ...] = ()
    # The edges of each attribute's bands.
    bands: Mapping[str, list[float]] = field(default_factory=dict)
    # The columns that the study asks for, which are groups whatever they look like.
    named_columns: tuple[str, ...] = ()
    # Whether to use the paper's attribute names and continents, as `import` does.
    standardise: bool = False
    # Whether the table's prompts, if it has any, will go unused.
    people_only: bool = False
    # Whether the study lists its attributes, so that no other column is missed.
    attributes_chosen: bool = False
    # What takes the place of names. With none, a name serves as its person's id.
    pseudonyms: Pseudonyms | None = None

    @property
    def expected_headers(self) -> list[str]:
        if self.people_only:
            attributes = [*recoding.USUAL_ATTRIBUTES, *self.named_columns]
            return [*PERSON_NAMES, "timestamp", *attributes]
        return [*PERSON_NAMES, *_TASK_NAMES, "prompt", "timestamp", *self.tasks]


def distinct_answers(cells: list[str]) -> set[str]:
    """The different answers in a column, without those that give no group."""
    return {cell for cell in set(cells) if not recoding.is_no_group(cell)}


def _age_rule(attribute: str, context: Context) -> RecodingRule:
    edges = list(recoding.AGE_BANDS)
    for name, chosen_edges in context.bands.items():
        if fold(name) == fold(attribute):
            edges = sorted(chosen_edges)
    return partial(recoding.age_band, edges=edges)


def _knows_any(rule: RecodingRule, answers: set[str]) -> bool:
    return any(rule(answer) for answer in answers)


def recoding_rule(
    column: str,
    attribute: str,
    answers: set[str],
    context: Context,
) -> RecodingRule | None:
    """The rule for a column of ages, degrees or countries.

    Any other column has none, and its answers are groups as they stand.
    """
    kind = recoding.standard_name(column)
    if kind is None:
        kind = recoding.standard_name(attribute)
    if kind == "age" and recoding.holds_ages(answers):
        return _age_rule(attribute, context)
    if kind == "education" and _knows_any(recoding.degree, answers):
        return recoding.degree
    holds_countries = kind == "nationality_group" or "country" in fold(column)
    wants_continents = context.standardise or len(answers) > MOST_GROUPS
    if not holds_countries or not wants_continents:
        return None
    if _knows_any(recoding.continent, answers):
        return partial(recoding.continent_among, answers=answers)
    return None


def _prompt_column(table: Table, free_columns: list[str]) -> str | None:
    named_column = table.find(*_PROMPT_NAMES)
    if named_column:
        return named_column
    boxes = [column for column in free_columns if column.endswith(_POTATO_TEXT_BOX)]
    if f"prompt{_POTATO_TEXT_BOX}" in boxes:
        return f"prompt{_POTATO_TEXT_BOX}"
    return max(boxes, key=lambda box: sum(map(len, table.cells(box))), default=None)


def _match_tasks(
    prompts: Mapping[str, list[str]],
    context: Context,
    guessable: Collection[str],
) -> dict[str, str]:
    """The task for each name that prompts stand under.

    For the `guessable` names, the prompts' wording decides where the name does not.
    """
    matched = {}
    unmatched = {}
    for name, texts in prompts.items():
        task_name = task_matching.by_name(name, context.tasks)
        if task_name:
            matched[name] = task_name
        elif name in guessable:
            unmatched[name] = texts
    if not unmatched:
        return matched

    tasks_left = dict(context.tasks)
    for task_name in matched.values():
        tasks_left.pop(task_name, None)
    guessed = task_matching.by_content(unmatched, tasks_left, set(context.wanted))
    return matched | guessed


def _prompts_by_task_cell(
    table: Table,
    task_column: str,
    prompt_column: str,
) -> dict[str, list[str]]:
    prompts = defaultdict(list)
    names = table.names(task_column)
    texts = table.cells(prompt_column)
    for name, text in zip(names, texts):
        prompts[name].append(text)
    return prompts


def _only_task(table: Table, prompt_column: str, context: Context) -> str:
    """The task of a table that has a `prompt` column but does not name a task."""
    if len(context.wanted) != 1 and not context.people_only:
        table.need("task", purpose="to say which task each prompt is for")
    if context.wanted:
        return context.wanted[0]
    return prompt_column


def _map_prompts(
    mapping: ColumnMapping,
    table: Table,
    columns: ScreenedColumns,
    context: Context,
) -> None:
    """Fills in where the prompts are: in a row each, or in a column for each task."""
    taken = {mapping.person, *columns.holding(RECORDS)}
    free_columns = [column for column in table.columns if column not in taken]
    task_column = table.find(*_TASK_NAMES)
    prompt_column = _prompt_column(table, free_columns)
    if task_column and prompt_column:
        mapping.task = task_column
        mapping.prompt = prompt_column
        prompts = _prompts_by_task_cell(table, task_column, prompt_column)
        # An unknown name is the user's word for some other task. Only Potato's opaque
        # ids are worth a guess.
        holds_opaque_ids = fold(task_column) == "instanceid"
        guessable = set(prompts) if holds_opaque_ids else set()
        mapping.tasks = _match_tasks(prompts, context, guessable)
    elif prompt_column and fold(prompt_column) == "prompt":
        task = _only_task(table, prompt_column, context)
        mapping.tasks = {prompt_column: task}
    else:
        prompts = {column: table.cells(column) for column in free_columns}
        guessable = set(filter(columns.could_hold_prompts, free_columns))
        mapping.tasks = _match_tasks(prompts, context, guessable)


def _attribute_name(column: str, mapping: ColumnMapping, context: Context) -> str:
    if not context.standardise:
        return column
    name = recoding.standard_name(column)
    if name is None or name in mapping.attributes.values():
        return column
    return name


def _changed_answers(answers: set[str], rule: RecodingRule) -> dict[str, str | None]:
    changes: dict[str, str | None] = {}
    for answer in sorted(answers):
        group = rule(answer)
        if group and group != answer:
            changes[answer] = group
    return changes


def _map_attribute(
    mapping: ColumnMapping,
    table: Table,
    column: str,
    context: Context,
) -> None:
    """Adds a column to the attributes."""
    answers = distinct_answers(table.names(column))
    attribute = _attribute_name(column, mapping, context)
    mapping.attributes[column] = attribute
    rule = recoding_rule(column, attribute, answers, context)
    if rule:
        mapping.recode[attribute] = _changed_answers(answers, rule)


def _is_attribute(column: str, columns: ScreenedColumns, context: Context) -> bool:
    if columns.kind(column) is None:
        return True
    # An import would store what may be names, so it waits to be asked.
    return not context.standardise and columns.holds_groups_like_names(column)


def _list_ignored(mapping: ColumnMapping, table: Table) -> None:
    used = {column_named(table, header) for header in mapping.used_columns()}
    mapping.ignored = [column for column in table.columns if column not in used]


def column_named(table: Table, header: str) -> str:
    """The column that a mapping names.

    A form may ask one question twice, which `Table.need` would refuse.
    """
    if header in table.columns:
        return header
    return table.need(header)


def propose(table: Table, context: Context) -> ColumnMapping:
    """A mapping for a table, from its headers and what its cells hold."""
    mapping = ColumnMapping(person=person_column(table, context.named_columns))
    columns = ScreenedColumns(table, mapping.person, context.named_columns)
    _map_prompts(mapping, table, columns, context)

    has_prompt_columns = bool(mapping.tasks) and not mapping.task
    if not mapping.person and not has_prompt_columns:  # else each row is one person
        mapping.person = stand_in_for_ids(table, columns)
        columns = ScreenedColumns(table, mapping.person, context.named_columns)
    if not mapping.person and not mapping.tasks:
        headers = ", ".join(table.columns[:_MOST_COLUMNS_LISTED])
        raise PromptDialError(
            f"{table.source} has no id column and no prompts that fit a task. "
            f"Its columns are: {headers}. Name the id column 'person'."
        )

    used = set(mapping.used_columns()) - ({mapping.person} & columns.named)
    for column in table.columns:
        if column not in used and _is_attribute(column, columns, context):
            _map_attribute(mapping, table, column, context)
    _list_ignored(mapping, table)
    return mapping


def revised(saved: ColumnMapping, table: Table, context: Context) -> ColumnMapping:
    """A saved mapping, brought up to date with the table and the study.

    A column may since have filled with names, or the study may now ask for one that was
    left out. An attribute that the user gave a name of its own stays.
    """
    mapping = saved.model_copy(deep=True)
    person = table.need(mapping.person) if mapping.person else None
    columns = ScreenedColumns(table, person, context.named_columns)
    for header, attribute in saved.attributes.items():
        is_as_proposed = attribute in (header, recoding.standard_name(header))
        if is_as_proposed and columns.is_personal(column_named(table, header)):
            del mapping.attributes[header]
            mapping.recode.pop(attribute, None)

    _list_ignored(mapping, table)
    for column in mapping.ignored:
        if columns.is_used_only_on_request(column):
            _map_attribute(mapping, table, column, context)
    _list_ignored(mapping, table)
    return mapping
