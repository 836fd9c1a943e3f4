"""Per-item scores from lm-eval's sample logs and Inspect's JSON logs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from promptdial.core.errors import PromptDialError, shorten
from promptdial.core.records import POINTS, Dataset, Item, Task
from promptdial.scoring.metrics import metric_for
from promptdial.tables.json_files import as_cell, json_records
from promptdial.tables.table import parse_number, tidy

_INSPECT_GRADES = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_LM_EVAL_NAME = re.compile(r"(?:samples_)?(.*?)(?:_\d{4}-\d\d-\d\dT[\d.:-]+)?")
_LM_EVAL_FIELDS = {
    *("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"),
    *("doc_hash", "prompt_hash", "target_hash"),
}
_Row = dict[str, Any]


@dataclass(frozen=True)
class Authorship:
    """Neither tool records who wrote the prompt, so the user says where to look."""

    field: str | None = None
    pattern: str | None = None

    def _compiled(self) -> re.Pattern[str]:
        pattern = self.pattern or ""
        if "{person}" in pattern:
            parts = re.split(r"\{(person|task|dataset|model)\}", pattern)
            # Task names hold the separator more often than ids do, so they take all that they can.
            pieces = (
                f"(?P<{part}>.+{'?' * (part == 'person')})" if i % 2 else re.escape(part)
                for i, part in enumerate(parts)
            )
            pattern = f"^{''.join(pieces)}$"
        try:
            compiled = re.compile(pattern)
        except re.error as error:
            raise PromptDialError(
                f"--task-pattern '{self.pattern}' is not valid ({error}). Try '{{task}}_{{person}}'."
            ) from None
        if not compiled.groups:
            raise PromptDialError(
                f"--task-pattern '{self.pattern}' does not mark the person. Try '{{task}}_{{person}}'."
            )
        return compiled

    def of(self, task: str, places: list[Any], where: str) -> _Row:
        if self.field:
            for value in places:
                for key in self.field.split("."):
                    value = value.get(key) if isinstance(value, dict) else None
                if person := tidy(as_cell(value)):
                    return {"person": person, "task": task}
            raise PromptDialError(
                f"{where} has nothing in the field '{self.field}'. "
                "Fill it, or name the one that holds the author in --person-field."
            )
        if not self.pattern:
            raise PromptDialError(
                f"{where}: this log does not say who wrote the prompt. "
                "Name the field that does (--person-field author), "
                f"or the part of the task name '{task}' that does (--task-pattern '{{task}}_{{person}}')."
            )
        found = self._compiled().search(task)
        if not found:
            raise PromptDialError(
                f"{where}: the task name '{task}' does not fit --task-pattern '{self.pattern}'. Adjust it."
            )
        group = "person" if "person" in found.groupdict() else 1
        rest = (task[: found.start(group)] + task[found.end(group) :]).strip("_- ")
        return {"person": found[group], "task": rest or "task"} | {
            key: value for key, value in found.groupdict().items() if value
        }


def _number(value: Any, where: str) -> float:
    text = as_cell(value).strip().casefold()
    number = _INSPECT_GRADES.get(text, parse_number(text))
    if number is None:
        raise PromptDialError(
            f"{where}: the score '{shorten(as_cell(value))}' is not a number. Choose another --metric."
        )
    return number


def _inspect_rows(log: Any, path: Path, authorship: Authorship) -> Iterator[_Row]:
    run = log["eval"]
    if log.get("status", "success") != "success":
        raise PromptDialError(
            f"{path} is of a run that ended as '{log['status']}'. Finish that run, or remove its log."
        )
    for sample in log["samples"]:
        where = f"{path}, sample {sample['id']}"
        places = [sample.get("metadata"), sample, run.get("metadata"), run.get("task_args"), log]
        row = {"model": run["model"], "where": where, "item": f"{sample['id']}", "repeat": f"{sample.get('epoch')}"}
        row |= authorship.of(run["task"], places, where)
        for scorer, score in (sample.get("scores") or {}).items():
            values = score["value"] if isinstance(score["value"], dict) else {scorer: score["value"]}
            yield from (row | {"metric": name, "score": _number(value, where)} for name, value in values.items())


def _corpus_score(metric: str, pairs: list[list[Any]]) -> float | None:
    """F1 and BLEU are not means of items, so lm-eval logs each item's gold answer and prediction instead."""
    kind = next((name for name in ("f1", "bleu", "chrf") if name in metric.casefold()), None)
    if kind is None:
        return None

    def texts(value: Any) -> tuple[str, ...]:
        return tuple(map(as_cell, value)) if isinstance(value, list) else (as_cell(value),)

    items, given = [Item({}, texts(pair[0])) for pair in pairs], [texts(pair[1])[0] for pair in pairs]
    labels = tuple({*given, *(item.references[0] for item in items)}) if kind == "f1" else ()
    scorer = metric_for(Task(metric, "", kind, labels=labels), Dataset(metric, tuple(items)))
    return scorer.points(np.sum([np.array(scorer.counts(text, item)) for text, item in zip(given, items)], axis=0))


def _metric_names(sample: dict[str, Any]) -> list[str]:
    """Older logs do not list their metrics: these are whatever is not one of lm-eval's own fields."""
    return sample.get("metrics") or [name for name in sample if name not in _LM_EVAL_FIELDS]


def _lm_eval_rows(samples: list[tuple[str, Any]], path: Path, authorship: Authorship) -> Iterator[_Row]:
    named = _LM_EVAL_NAME.fullmatch(path.stem)
    filters = {sample.get("filter") for _, sample in samples}
    model = path.resolve().parent.name.replace("__", "/")  # lm-eval writes a folder per model
    corpora: dict[tuple[Any, ...], list[list[Any]]] = defaultdict(list)
    for where, sample in samples:
        row = {"model": model} | authorship.of(named[1] if named else path.stem, [sample.get("doc"), sample], where)
        for name in _metric_names(sample):
            own = row | {"metric": name if len(filters) == 1 else f"{name},{sample['filter']}"}
            if isinstance(sample[name], list):
                corpora[tuple(own.items())].append(sample[name])
            else:
                yield own | {"where": where, "item": f"{sample['doc_id']}", "score": _number(sample[name], where)}
    for key, pairs in corpora.items():
        if (score := _corpus_score(dict(key)["metric"], pairs)) is not None:
            yield dict(key) | {"where": str(path), "score": score, "scale": POINTS, "n": len(pairs)}


def log_rows(path: Path, authorship: Authorship) -> list[_Row] | None:
    """None if the file is not such a log."""
    if path.suffix.lower() == ".eval":
        raise PromptDialError(f"{path} is in Inspect's binary format. Convert it: inspect log convert --to json.")
    if path.suffix.lower() not in (".json", ".jsonl"):
        return None
    values = json_records(path)
    first = values[0][1] if values and isinstance(values[0][1], dict) else {}
    try:
        if isinstance(first.get("eval"), dict):
            return list(_inspect_rows(first, path, authorship))
        if "doc_id" in first and ("doc" in first or "filtered_resps" in first):
            return list(_lm_eval_rows(values, path, authorship))
    except (KeyError, TypeError, AttributeError, ValueError, IndexError) as error:
        raise PromptDialError(f"{path} is not a whole log with its samples ({error!r}). Write it again.") from error
    return None
