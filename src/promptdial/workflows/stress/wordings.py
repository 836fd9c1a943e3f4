"""Where the wordings come from: rules applied to one prompt, or a table of pairs."""

from dataclasses import dataclass, field
from typing import NamedTuple

from promptdial.core.errors import PromptDialError, listed, suggest
from promptdial.core.records import Dataset, Prompt, Task
from promptdial.study.settings import StressSettings
from promptdial.study.study import Study
from promptdial.tables import Table, fold, read_table
from promptdial.tables.table import parse_number
from promptdial.tasks.catalogue import rubrics
from promptdial.tasks.own_data import ANSWER_NAMES, table_items
from promptdial.tasks.subsets import in_sampling_order
from promptdial.text.validity import validity
from promptdial.text.variants import RULES, variant

# A wording's name is stored where a person's id would be. This keeps the two apart.
_PREFIX = "wording: "
_NOT_WORDINGS = (*ANSWER_NAMES, "id", "item", "task", "metric")  # among the columns of a table of pairs
_PAIR_MAX_TOKENS = 1024


class WordedDataset(NamedTuple):
    """A dataset, and a prompt for each wording. The first is the one that the others are compared with."""

    task: Task
    dataset: Dataset
    prompts: tuple[Prompt, ...]


@dataclass(frozen=True)
class StressPlan:
    """Everything that `stress` will ask."""

    datasets: list[WordedDataset]
    rule_made: dict[str, str] = field(default_factory=dict)  # each wording's text, by its rule
    notes: list[str] = field(default_factory=list)


def wording_of(prompt: Prompt) -> str:
    """The name of the wording that a prompt stands for."""
    return prompt.person.removeprefix(_PREFIX)


def plan_by_rules(study: Study, settings: StressSettings) -> StressPlan:
    """The user's prompt, and what each rule makes of it."""
    task = _task_to_stress(study, settings)
    original = _prompt_to_stress(study, settings, task)
    wordings = {"original": original}
    notes = []
    for rule in settings.variants or RULES:
        if rule not in RULES:
            raise study.error(f"unknown variant '{rule}'. {suggest(rule, RULES)}")
        text = variant(rule, original, task, study.settings.seed)
        if text in wordings.values():
            notes.append(f"The rule '{rule}' made nothing new of this prompt.")
        else:
            wordings[rule] = text
    if len(wordings) < 2:
        raise study.error("none of the `variants` changes this prompt. List others.")

    prompts = tuple(Prompt(_PREFIX + rule, task.name, text) for rule, text in wordings.items())
    datasets = [WordedDataset(task, dataset, prompts) for dataset in study.datasets(task.name)]
    return StressPlan(datasets, wordings, notes)


def _task_to_stress(study: Study, settings: StressSettings) -> Task:
    name = settings.task or ""
    if not name and len(study.tasks) == 1:
        (name,) = study.tasks
    if name not in study.tasks:
        raise study.error(f"say which of its tasks to stress, with --task. {suggest(name, study.tasks)}")
    return study.tasks[name]


def _prompt_to_stress(study: Study, settings: StressSettings, task: Task) -> str:
    text = study.text_or_file(settings.prompt)
    if not text:
        raise study.error(
            'give the prompt to vary with --prompt "...", or a table of paired wordings with --pairs FILE.'
        )
    checked = validity(Prompt("", task.name, text), task)
    if checked.problem:
        raise PromptDialError(f"The prompt to stress {checked.problem}. Correct it.")
    return checked.prompt.text


def plan_from_pairs(study: Study, settings: StressSettings, pairs: str) -> StressPlan:
    """Each row of the table is an item, and each of its columns of wordings fills a prompt that is one placeholder."""
    path = study.path_of(pairs)
    table = read_table(path, [*ANSWER_NAMES, *(settings.wordings or ["original"])])
    columns = _wording_columns(table, settings)
    if len(columns) < 2 or not table.rows:
        raise PromptDialError(
            f"{path} needs a column for each of two or more wordings, and 'answer'. It has: {listed(table.columns)}."
        )
    column_by_placeholder = {f"W{number}": column for number, column in enumerate(columns)}
    task_column = table.find("task")
    task_of_row = table.names(task_column) if task_column else [path.stem] * len(table.rows)

    datasets = []
    for name in sorted(set(task_of_row)):
        rows = table.only(index for index, row_task in enumerate(task_of_row) if row_task == name)
        task = Task(
            name=name,
            ask="[W0]",
            metric=_pair_metric(study, rows, settings),
            required=tuple(column_by_placeholder),
            labels=tuple(settings.labels or ()),
            max_tokens=_PAIR_MAX_TOKENS,
            rubric=rubrics()["reference"],
        )
        items = in_sampling_order(table_items(rows, task, column_by_placeholder), study.settings.seed)
        prompts = [Prompt(_PREFIX + column, name, f"[{slot}]") for slot, column in column_by_placeholder.items()]
        datasets.append(WordedDataset(task, Dataset(name, items[: study.settings.most_items]), tuple(prompts)))
    return StressPlan(datasets)


def _wording_columns(table: Table, settings: StressSettings) -> list[str]:
    if settings.wordings:
        return [table.need(name) for name in settings.wordings]
    not_wordings = {fold(name) for name in _NOT_WORDINGS}
    return [column for column in table.columns if fold(column) not in not_wordings]


def _pair_metric(study: Study, rows: Table, settings: StressSettings) -> str:
    """The study's metric; else the table's; else the one that suits its answers."""
    if settings.metric:
        is_users_function = ".py:" in settings.metric
        return str(study.path_of(settings.metric)) if is_users_function else settings.metric

    metric_column = rows.find("metric")
    metric = rows.names(metric_column)[0] if metric_column else ""
    if ".py:" in metric:
        raise PromptDialError(
            f"{rows.where(0)}: a table cannot name code to run. Put it in the study's `stress: {{metric: ...}}`."
        )
    if metric:
        return metric
    if settings.labels:
        return "accuracy"
    answer_column = rows.find(*ANSWER_NAMES)
    answers = rows.cells(answer_column) if answer_column else []
    if all(parse_number(answer) is not None for answer in answers):
        return "numeric"
    return "exact"
