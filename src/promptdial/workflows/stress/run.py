"""`stress`: testing wordings when there are no participants."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from promptdial.analysis.quality import uninformative
from promptdial.analysis.score_cube import ItemScores
from promptdial.core.errors import PromptDialError, listed, suggest
from promptdial.core.records import Dataset, Prompt, Task
from promptdial.models.base import Likelihoods
from promptdial.running.block_scores import run_blocks
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.stats.items import posix, prompt_sensi_score
from promptdial.stats.moments import known_mean
from promptdial.study.settings import StressSettings
from promptdial.study.study import Study
from promptdial.tables import Table, fold, read_table
from promptdial.tables.table import parse_number
from promptdial.tasks.catalogue import rubrics
from promptdial.tasks.own_data import ANSWER_NAMES, table_items
from promptdial.tasks.subsets import in_sampling_order
from promptdial.text.validity import validity
from promptdial.text.variants import RULES, variant
from promptdial.workflows.audit import describing
from promptdial.workflows.audit.run import cube_of
from promptdial.workflows.stress.effects import compare_wordings
from promptdial.workflows.stress.page import StressReport

# Wordings are stored where a person's id would be; this keeps the two apart.
_WORDING = "wording: "
_POSIX_ITEMS, _POSIX_TOKENS = 5, 24
_Work = list[tuple[Task, Dataset, tuple[Prompt, ...]]]


def _rule_made(study: Study, settings: StressSettings, notes: list[str]) -> tuple[_Work, dict[str, str]]:
    name = settings.task or (next(iter(study.tasks)) if len(study.tasks) == 1 else "")
    if name not in study.tasks:
        raise study.error(f"say which of its tasks to stress, with --task. {suggest(name, study.tasks)}")
    task, text = study.tasks[name], study.text_or_file(settings.prompt)
    if not text:
        raise study.error(
            'give the prompt to vary with --prompt "...", or a table of paired wordings with --pairs FILE.'
        )
    checked = validity(Prompt("", name, text), task)
    if checked.problem:
        raise PromptDialError(f"The prompt to stress {checked.problem}. Correct it.")
    wordings = {"original": checked.prompt.text}
    for rule in settings.variants or RULES:
        if rule not in RULES:
            raise study.error(f"unknown variant '{rule}'. {suggest(rule, RULES)}")
        if (changed := variant(rule, checked.prompt.text, task, study.settings.seed)) in wordings.values():
            notes.append(f"The rule '{rule}' made nothing new of this prompt.")
        else:
            wordings[rule] = changed
    if len(wordings) < 2:
        raise study.error("none of the `variants` changes this prompt. List others.")
    prompts = tuple(Prompt(_WORDING + rule, name, text) for rule, text in wordings.items())
    return [(task, dataset, prompts) for dataset in study.datasets(name)], wordings


def _pair_task(table: Table, name: str, slots: dict[str, str], settings: StressSettings) -> Task:
    labels = tuple(settings.labels or ())
    answers = table.cells(column) if (column := table.find(*ANSWER_NAMES)) else []
    usual = "accuracy" if labels else "numeric" if all(parse_number(one) is not None for one in answers) else "exact"
    metric = settings.metric or (table.names(column)[0] if (column := table.find("metric")) else "") or usual
    if ".py:" in metric and not settings.metric:
        raise PromptDialError(
            f"{table.where(0)}: a table cannot name code to run. Put it in the study's `stress: {{metric: ...}}`."
        )
    return Task(
        name,
        f"[{next(iter(slots))}]",
        metric,
        required=tuple(slots),
        labels=labels,
        max_tokens=1024,
        rubric=rubrics()["reference"],
    )


def _paired(study: Study, settings: StressSettings) -> _Work:
    path = study.file(settings.pairs or "")
    table = read_table(path, [*ANSWER_NAMES, *(settings.wordings or ["original"])])
    others = {fold(name) for name in (*ANSWER_NAMES, "id", "item", "task", "metric")}
    columns = [table.need(name) for name in settings.wordings or []] or [
        name for name in table.columns if fold(name) not in others
    ]
    if len(columns) < 2 or not table.rows:
        raise PromptDialError(
            f"{path} needs a column for each of two or more wordings, and 'answer'. It has: {listed(table.columns)}."
        )
    slots = {f"W{number}": column for number, column in enumerate(columns)}
    names = table.names(column) if (column := table.find("task")) else [path.stem] * len(table.rows)
    most, work = study.settings.items if isinstance(study.settings.items, int) else None, []
    for name in sorted(set(names)):
        own = table.only(index for index, other in enumerate(names) if other == name)
        task = _pair_task(own, name, slots, settings)
        task = replace(task, metric=str(study.file(task.metric))) if ".py:" in task.metric else task
        dataset = Dataset(name, in_sampling_order(table_items(own, task, slots), study.settings.seed)[:most])
        work.append(
            (task, dataset, tuple(Prompt(_WORDING + column, name, f"[{slot}]") for slot, column in slots.items()))
        )
    return work


def _posix(block: Block, dispatcher: Dispatcher) -> float:
    caller = block.caller
    if not (caller.spec.gives_likelihoods is Likelihoods.ALWAYS or caller.likelihood):
        return np.nan
    greedy = replace(block.settings, temperature=0.0, top_p=1.0, max_tokens=_POSIX_TOKENS, prefill="", continuations=())
    asked = [block.request(prompt, item) for item in block.dataset.items[:_POSIX_ITEMS] for prompt in block.prompts]
    answers = iter(
        dispatcher.answers(caller, [caller.request(greedy, one.text, one.person, one.task) for one in asked])
    )
    size, values = len(block.prompts), []
    for start in range(0, len(asked), size):
        replies = tuple(answer.text for answer in islice(answers, size))
        if all(reply.strip() for reply in replies):
            scoring = replace(greedy, continuations=replies)
            scored = dispatcher.answers(
                caller, [caller.request(scoring, one.text, one.person, one.task) for one in asked[start : start + size]]
            )
            if all(one.logprobs for one in scored):
                values.append(
                    posix(np.array([one.logprobs for one in scored]), np.diag([one.lengths for one in scored]))
                )
    return float(known_mean(np.array(values)))


def stress(study: Study, settings: StressSettings) -> StressReport:
    record, dispatcher = describing.new_record(study), study.dispatcher()
    work, wordings = (_paired(study, settings), {}) if settings.pairs else _rule_made(study, settings, record.notes)
    study.require_judge([task for task, *_ in work])
    callers = study.callers()
    blocks = [study.block(caller, *one) for caller in callers for one in work]
    tallies = run_blocks(
        [replace(block, quote=block.quote and not settings.pairs) for block in blocks], dispatcher, study.judge
    )
    tables, indices, useless = {}, [], set()
    for tally in tallies:
        key = tally.block.caller.name, tally.block.dataset.name
        tables[key] = ItemScores(
            [prompt.person.removeprefix(_WORDING) for prompt in tally.block.prompts], tally.item_points
        )
        if uninformative(cube_of([tally], pd.DataFrame())):
            useless.add(key)
        indices.append((*key, prompt_sensi_score(tally.item_points), _posix(tally.block, dispatcher)))
    record.models = describing.describe_models(study, callers)
    record.warnings = describing.run_warnings(tallies, record.models)
    frame = pd.DataFrame(indices, columns=["model", "dataset", "prompt_sensi_score", "posix"])
    return StressReport(compare_wordings(tables, useless, study.settings), frame, wordings, record)
