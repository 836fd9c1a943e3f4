"""What each column of a table means: proposed from the table, and editable by the user."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from pydantic import Field
from ruamel.yaml import YAML

from promptdial.core.errors import PromptDialError
from promptdial.core.records import Task
from promptdial.core.schema import Strict
from promptdial.importers import recoding, task_matching
from promptdial.importers.platforms import PERSON_NAMES, answer_columns, person_column
from promptdial.tables import Table, fold
from promptdial.text.words import plain

TASK_NAMES = ("task", "task name", "task id", "instance_id")
PROMPT_NAMES = ("prompt", "prompt text", "request", "message", "text", "answer", "response")
MOST_LABELS = 12


class ColumnMapping(Strict):
    person: str | None = None
    task: str | None = None  # with `prompt`, for a table with a row per prompt
    prompt: str | None = None
    tasks: dict[str, str] = Field(default_factory=dict)  # a column, or a value in the `task` column, to its task
    attributes: dict[str, str] = Field(default_factory=dict)  # a column to its attribute
    recode: dict[str, dict[str, str | None]] = Field(default_factory=dict)  # per attribute, a value to its label
    ignored: list[str] = Field(default_factory=list)

    def as_yaml(self) -> str:
        text, yaml = io.StringIO(), YAML()
        yaml.width = 4096
        yaml.dump(self.model_dump(exclude_defaults=True), text)
        return text.getvalue()


@dataclass(frozen=True)
class Context:
    """What the study already knows, which helps to read a table."""

    tasks: Mapping[str, Task] = field(default_factory=dict)  # its own and the built-in ones
    wanted: tuple[str, ...] = ()
    bands: Mapping[str, list[float]] = field(default_factory=dict)
    standardise: bool = False  # use the paper's attribute names and continents, as `import` does
    people_only: bool = False

    @property
    def expected_headers(self) -> list[str]:
        return [*PERSON_NAMES, *TASK_NAMES, "prompt", "timestamp", *self.tasks]


def standard_name(column: str) -> str | None:
    """The paper's name for the attribute that a header or a question asks about."""
    is_question = "?" in column or ":" in column
    for name, others in recoding.ATTRIBUTE_NAMES.items():
        if fold(column) in map(fold, others) or (
            is_question and any(f" {one} " in f" {plain(column)} " for one in others)
        ):
            return name
    return None


def recoder(column: str, attribute: str, values: set[str], context: Context) -> Callable[[str], str | None] | None:
    kind = standard_name(column) or standard_name(attribute)
    if kind == "age" and any(map(recoding.age_band, values)):
        edges = {fold(name): edges for name, edges in context.bands.items()}.get(fold(attribute), recoding.AGE_BANDS)
        return lambda value: recoding.age_band(value, sorted(edges))
    if kind == "education" and any(map(recoding.degree, values)):
        return recoding.degree
    if (kind == "nationality_group" or "country" in fold(column)) and (
        context.standardise or len(values) > MOST_LABELS
    ):
        return recoding.continent if any(map(recoding.continent, values)) else None
    return None


def _prompt_columns(table: Table, free: list[str], mapping: ColumnMapping, context: Context) -> None:
    task, prompt = table.find(*TASK_NAMES), table.find(*PROMPT_NAMES)
    prompt = prompt or next((column for column in free if column.endswith(".text_box")), None)
    if task and prompt:
        mapping.task, mapping.prompt = task, prompt
        candidates: dict[str, list[str]] = {}
        for name, text in zip(table.names(task), table.cells(prompt)):
            candidates.setdefault(name, []).append(text)
    elif prompt and fold(prompt) == "prompt":
        if len(context.wanted) != 1 and not context.people_only:
            table.need("task", purpose="to say which task each prompt is for")
        candidates, mapping.tasks = {}, {prompt: next(iter(context.wanted), prompt)}
    else:
        candidates = {column: table.cells(column) for column in free}
    mapping.tasks |= {name: found for name in candidates if (found := task_matching.by_name(name, context.tasks))}
    # A name in a `task` column is the user's word for some other task; only an opaque id is worth a guess.
    if not mapping.task or fold(mapping.task) == "instanceid":
        left = {name: task for name, task in context.tasks.items() if name not in mapping.tasks.values()}
        unnamed = {name: cells for name, cells in candidates.items() if name not in mapping.tasks}
        mapping.tasks |= task_matching.by_content(unnamed, left, set(context.wanted))


def propose(table: Table, context: Context) -> ColumnMapping:
    mapping = ColumnMapping(person=person_column(table))
    free = [column for column in answer_columns(table) if column != mapping.person]
    _prompt_columns(table, free, mapping, context)
    used = {mapping.person, mapping.task, mapping.prompt, *(() if mapping.task else mapping.tasks)}
    for column in (column for column in free if column not in used):
        values = {value for value in table.names(column) if not recoding.is_no_group(value)}
        if any(len(value) > 100 or "@" in value for value in values):
            continue
        name = standard_name(column) if context.standardise else None
        name = mapping.attributes[column] = column if name is None or name in mapping.attributes.values() else name
        if recode := recoder(column, name, values, context):
            mapping.recode[name] = {
                value: label for value in sorted(values) if (label := recode(value)) and label != value
            }
    mapping.ignored = [column for column in table.columns if column not in used and column not in mapping.attributes]
    if not (mapping.person or mapping.tasks):
        raise PromptDialError(
            f"{table.source} has no id column and no prompts that fit a task. Its columns are: "
            f"{', '.join(table.columns[:12])}. Name the id column 'person'."
        )
    return mapping
