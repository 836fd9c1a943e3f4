"""From a study's task entries to its tasks and their datasets."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from promptdial.core.errors import PromptDialError, counted, listed, suggest
from promptdial.core.omissions import InputAccount, Omission
from promptdial.core.records import Dataset, Item, Task
from promptdial.scoring.metrics import compares_calls
from promptdial.tables import Table, TableSource, read_table
from promptdial.tables.setting import NamedFrame, located
from promptdial.tables.unused_columns import account_of_table
from promptdial.tasks.building import build_task
from promptdial.tasks.catalogue import builtin_specs
from promptdial.tasks.downloads import BenchmarkFiles
from promptdial.tasks.formats import benchmark_items
from promptdial.tasks.promptfoo_tests import table_of_tests
from promptdial.tasks.spec import BuiltinSpec, DatasetSpec, TaskSpec
from promptdial.tasks.subsets import in_sampling_order
from promptdial.tasks.user_data import (
    ANSWER_NAMES,
    optional_cells,
    references_in,
    table_items,
)
from promptdial.text.placeholders import named_in

# The entry that stands for all the built-in tasks.
PAPER = "paper"


@dataclass(frozen=True)
class Definition:
    """A task, with what it takes to load the task's items when they are needed."""

    task: Task
    spec: TaskSpec
    base: Path  # the folder from which the entry names its files
    # Of the study's table of overrides.
    overrides: InputAccount = field(default_factory=InputAccount)

    def datasets(
        self,
        files: BenchmarkFiles,
        seed: int,
        most: int | None,
    ) -> list[Dataset]:
        """Loads the task's datasets, each as a seeded sample of at most `most` items.

        Without `most`, a benchmark gives the paper's number of items, and a user's
        table gives every row.
        """
        if not isinstance(self.spec, BuiltinSpec) or not self.spec.datasets:
            return [self._only_dataset(seed, most)]
        datasets = []
        for dataset_spec in self.spec.datasets:
            dataset = _benchmark_dataset(dataset_spec, files, seed, most)
            datasets.append(replace(dataset, account=self.overrides))
        return datasets

    def _only_dataset(self, seed: int, most: int | None) -> Dataset:
        """Loads the dataset of a task that uses no benchmark."""
        account = self.overrides
        if self.spec.data:
            table = _table_of_items(located(self.spec.data, self.base), self.task)
            all_items = _items_in(table, self.task)
            account += _account_of_items(table, self.task)
            items = in_sampling_order(all_items, seed)[:most]
        else:
            items = (_scenario_item(self.task),)
        return Dataset(
            name=self.task.name,
            items=items,
            language=self.spec.language,
            account=account,
        )


def _benchmark_dataset(
    spec: DatasetSpec,
    files: BenchmarkFiles,
    seed: int,
    most: int | None,
) -> Dataset:
    all_items = benchmark_items(spec, files)
    ordered_items = in_sampling_order(all_items, seed)
    size = most or spec.size
    return Dataset(
        name=spec.name,
        items=ordered_items[:size],
        language=spec.variant,
    )


def _scenario_item(task: Task) -> Item:
    """Makes the only item of a task in which each person writes the whole message."""
    stratum = ""
    if task.labels and task.reference:
        stratum = task.reference[0]
    return Item(values={}, references=task.reference, stratum=stratum)


def _names_to_fill(task: Task) -> list[str]:
    return [*task.placeholders, *named_in(task.follow_up)]


def _table_of_items(source: Path | NamedFrame, task: Task) -> Table:
    if tests := table_of_tests(source):
        return tests
    whole = ANSWER_NAMES if compares_calls(task) else ()
    return read_table(source, [*_names_to_fill(task), *ANSWER_NAMES], whole=whole)


def _account_of_items(table: Table, task: Task) -> InputAccount:
    used = [name.lower() for name in _names_to_fill(task)]
    # promptfoo's own columns are read, or accounted for, with its assertions.
    used += [column for column in table.columns if column.startswith("__")]
    if answer_column := table.find(*ANSWER_NAMES):
        used.append(answer_column)
    return account_of_table(table, used, "no placeholder asks for them")


def _items_in(table: Table, task: Task) -> list[Item]:
    names = _names_to_fill(task)
    columns = {}
    for name in names:
        purpose = f"to fill [{name}] in task '{task.name}'"
        columns[name] = table.need(name.lower(), purpose=purpose)
    items = table_items(table, task, columns)
    if len(items) > 1 and not names:
        example = table.columns[0].upper()
        raise PromptDialError(
            f"Task '{task.name}' has {len(items)} items "
            "but its `ask` has no placeholder. "
            f"Name the column to insert, in capitals, such as [{example}]."
        )
    return items


def define(entries: Iterable[TaskSpec], base: Path) -> dict[str, Definition]:
    """Defines a study's tasks, by name.

    The entry `paper` stands for all the built-in tasks, and another entry may replace
    any of those.
    """
    specs = _specs_by_name(list(entries))
    definitions = {}
    for name, spec in specs.items():
        task = build_task(spec, base)
        definitions[name] = Definition(task=task, spec=spec, base=base)
    return definitions


def _specs_by_name(entries: list[TaskSpec]) -> dict[str, TaskSpec]:
    specs: dict[str, TaskSpec] = {}
    if any(entry.name == PAPER for entry in entries):
        specs.update(builtin_specs())

    seen_names = set()
    for entry in entries:
        name = entry.name
        if name in seen_names:
            raise PromptDialError(
                f"The task '{name}' is listed twice. Remove or rename one."
            )
        seen_names.add(name)
        if entry.defines_a_task:
            specs[name] = entry
        elif name != PAPER:
            specs[name] = _adjusted_builtin(entry)
    return specs


def _adjusted_builtin(entry: TaskSpec) -> BuiltinSpec:
    """Lays the keys that an entry sets over the built-in task that it names."""
    builtin = builtin_specs()
    if entry.name not in builtin:
        hint = suggest(entry.name, [PAPER, *builtin])
        raise PromptDialError(
            f"Unknown task '{entry.name}'. {hint} A task of your own needs an `ask`."
        )
    adjustments = {key: getattr(entry, key) for key in entry.model_fields_set}
    return builtin[entry.name].model_copy(update=adjustments)


@cache
def builtin_tasks() -> dict[str, Task]:
    """Returns the paper's tasks by name, as no study has adjusted them."""
    return {name: build_task(spec, Path()) for name, spec in builtin_specs().items()}


def overridden(
    definitions: dict[str, Definition], source: TableSource
) -> dict[str, Definition]:
    """Applies a study's `overrides` to its tasks.

    That is a table of the passages and references for which imported prompts were
    written.
    """
    table = read_table(source, ["task", "fixed_text", "reference"])
    name_column = table.need("task", "name", "id")
    names = table.names(name_column)
    passages = optional_cells(table, "fixed_text")
    references = optional_cells(table, "reference")

    account = _account_of_overrides(table, name_column, definitions)
    changed = {}
    for name, definition in definitions.items():
        changed[name] = replace(definition, overrides=account)
    for row, name in enumerate(names):
        where = table.where(row)
        if name not in definitions:
            # A table may serve several studies, each with some of the paper's tasks.
            if name in builtin_specs():
                continue
            hint = suggest(name, definitions)
            raise PromptDialError(f"{where}: unknown task '{name}'. {hint}")
        definition = definitions[name]
        task = _with_override(
            definition.task,
            passage_cell=passages[row],
            reference_cell=references[row],
            where=where,
        )
        changed[name] = replace(changed[name], task=task)
    return changed


def _account_of_overrides(
    table: Table, name_column: str, tasks: Container[str]
) -> InputAccount:
    used = [name_column, "fixed_text", "reference"]
    account = account_of_table(table, used, "they override nothing")
    others = [name for name in table.names(name_column) if name not in tasks]
    if not others:
        return account
    what = f"{counted(len(others), 'row')} for {listed(others)}"
    omission = Omission(table.source, what, "the study has no such task")
    return account + InputAccount((omission,))


def _with_override(
    task: Task,
    passage_cell: str,
    reference_cell: str,
    where: str,
) -> Task:
    passage = passage_cell.strip()
    references = references_in(reference_cell)
    if passage and task.reference and not references:
        raise PromptDialError(
            f"{where}: '{task.name}' has a new passage but no `reference` for it. "
            "Add one."
        )
    return replace(
        task,
        fixed_text=passage or task.fixed_text,
        reference=references or task.reference,
    )
