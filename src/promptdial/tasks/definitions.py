"""From a study's task entries to tasks and their datasets."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from promptdial.core.errors import PromptDialError, suggest
from promptdial.core.records import Dataset, Item, Task
from promptdial.tables import read_table
from promptdial.tasks.catalogue import builtin_specs, rubrics
from promptdial.tasks.downloads import BenchmarkFiles
from promptdial.tasks.formats import benchmark_items
from promptdial.tasks.own_data import ANSWER_NAMES, references_in, table_items
from promptdial.tasks.spec import BuiltinSpec, TaskSpec
from promptdial.tasks.subsets import in_sampling_order
from promptdial.text.placeholders import named_in

PAPER = "paper"


@dataclass(frozen=True)
class Definition:
    task: Task
    spec: TaskSpec
    base: Path

    def datasets(self, files: BenchmarkFiles, seed: int, most: int | None) -> list[Dataset]:
        task, spec = self.task, self.spec
        if isinstance(spec, BuiltinSpec) and spec.datasets:
            return [
                Dataset(one.name, in_sampling_order(benchmark_items(one, files), seed)[: most or one.size], one.variant)
                for one in spec.datasets
            ]
        if not spec.data:
            return [
                Dataset(task.name, (Item({}, task.reference, *task.reference[: bool(task.labels)]),), spec.language)
            ]
        table = read_table(self.base / spec.data, [*task.placeholders, *ANSWER_NAMES])
        columns = {
            name: table.need(name.lower(), purpose=f"to fill [{name}] in task '{task.name}'")
            for name in task.placeholders
        }
        items = table_items(table, task, columns)
        if not columns and len(items) > 1:
            raise PromptDialError(
                f"Task '{task.name}' has {len(items)} items but its `ask` has no placeholder. "
                f"Name the column to insert, in capitals, such as [{table.columns[0].upper()}]."
            )
        return [Dataset(task.name, in_sampling_order(items, seed)[:most], spec.language)]


def _task(spec: TaskSpec, base: Path) -> Task:
    def fail(problem: str) -> PromptDialError:
        return PromptDialError(f"Task '{spec.name}': {problem}")

    if not spec.ask:
        raise fail("add `ask`: what people should get the assistant to do, with a placeholder such as [TEXT].")
    named, labels = named_in(spec.ask), tuple(spec.labels or ())
    optional = tuple(name.strip("[]").upper() for name in spec.optional or ())
    if named and not (spec.data or isinstance(spec, BuiltinSpec)):
        raise fail(
            f"its `ask` has [{named[0]}], so add `data`: a table with the columns '{named[0].lower()}' and 'answer'."
        )
    for label in [*(spec.aliases or {}), *(spec.reference or () if labels else ())]:
        if label not in labels:
            raise fail(f"'{label}' is not one of its `labels`. {suggest(label, labels)}")
    metric = spec.metric or ("judge" if spec.rubric else "accuracy" if labels else "exact" if spec.data else "facts")

    def located(name: str) -> str:
        return (
            str(base / name)
            if ".py:" in name
            else {"llm_judge": "judge", "rouge_l": "rouge", "macro_f1": "f1"}.get(name, name)
        )

    if "judge" in map(located, spec.also or ()):
        raise fail("a judge cannot be one of the `also` metrics. Make it the `metric`, or remove it.")
    rubric = spec.rubric or "reference"
    if " " not in rubric and rubric not in rubrics():
        raise fail(f"unknown rubric '{rubric}'. {suggest(rubric, rubrics())} Or write the criteria out in full.")
    return Task(
        name=spec.name,
        ask=spec.ask,
        metric=located(metric),
        options=spec.options or {},
        also=tuple(located(name) for name in spec.also or () if name != metric),
        group=spec.group or spec.name,
        definition=spec.definition or "",
        example=spec.example or "",
        required=tuple(name for name in named if name not in optional),
        optional=optional,
        preview={name.strip("[]").upper(): value for name, value in (spec.preview or {}).items()},
        labels=labels,
        aliases=spec.aliases or {},
        not_labels=tuple(spec.not_labels or ()),
        prefill=spec.prefill or "",
        max_tokens=spec.max_tokens or (1024 if spec.rubric or not named else 512),
        fixed_text=spec.fixed_text or "",
        reference=tuple(spec.reference or ()),
        rubric=rubrics().get(rubric, rubric),
    )


def define(entries: Iterable[TaskSpec], base: Path) -> dict[str, Definition]:
    """`paper` stands for all the built-in tasks; another entry of the same name takes one's place."""
    builtin = builtin_specs()
    entries = list(entries)
    specs: dict[str, TaskSpec] = dict(builtin) if any(entry.name == PAPER for entry in entries) else {}
    seen = set()
    for entry in entries:
        if entry.name in seen:
            raise PromptDialError(f"The task '{entry.name}' is listed twice. Remove or rename one.")
        seen.add(entry.name)
        if entry.is_own:
            specs[entry.name] = entry
        elif entry.name in builtin:
            specs[entry.name] = builtin[entry.name].model_copy(update=entry.model_dump(exclude_unset=True))
        elif entry.name != PAPER:
            hint = suggest(entry.name, [PAPER, *builtin])
            raise PromptDialError(f"Unknown task '{entry.name}'. {hint} A task of your own needs an `ask`.")
    return {name: Definition(_task(spec, base), spec, base) for name, spec in specs.items()}


@cache
def builtin_tasks() -> dict[str, Task]:
    return {name: _task(spec, Path()) for name, spec in builtin_specs().items()}


def overridden(definitions: dict[str, Definition], path: Path) -> dict[str, Definition]:
    """The passages and references that imported prompts were written for."""
    table = read_table(path, ["task", "fixed_text", "reference"])
    names = table.names(table.need("task", "name", "id"))
    passages, references = (
        table.cells(column) if (column := table.find(name)) else [""] * len(names)
        for name in ("fixed_text", "reference")
    )
    changed = dict(definitions)
    for index, (name, passage, reference) in enumerate(zip(names, passages, references)):
        if name not in definitions:
            if name not in builtin_specs():
                raise PromptDialError(f"{table.where(index)}: unknown task '{name}'. {suggest(name, definitions)}")
            continue
        task = definitions[name].task
        if passage.strip() and task.reference and not reference.strip():
            raise PromptDialError(
                f"{table.where(index)}: '{name}' has a new passage but no `reference` for it. Add one."
            )
        task = replace(
            task, fixed_text=passage.strip() or task.fixed_text, reference=references_in(reference) or task.reference
        )
        changed[name] = replace(definitions[name], task=task)
    return changed
