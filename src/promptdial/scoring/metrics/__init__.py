"""Metrics by name."""

from importlib import import_module

from promptdial.core.errors import PromptDialError, suggest
from promptdial.core.records import Dataset, Task
from promptdial.scoring.metrics.base import Metric

# Loaded by name, so that a label task never imports sacrebleu.
_METRICS = {
    "accuracy": "metrics.classification.Accuracy",
    "f1": "metrics.classification.MacroF1",
    "bleu": "metrics.translation.Bleu",
    "chrf": "metrics.translation.Chrf",
    "rouge": "metrics.rouge.RougeL",
    "and_custom": "metrics.spans.EveryReference",
    "or_custom": "metrics.spans.AnyReference",
    "facts": "metrics.spans.Facts",
    "exact": "metrics.spans.Exact",
    "numeric": "metrics.numbers.Numeric",
    "duration": "metrics.numbers.Duration",
    "requirement_checker": "metrics.requirements.Requirements",
    "judge": "judge.Judged",
}


def needs_judge(task: Task) -> bool:
    return task.metric == "judge"


def metric_for(task: Task, dataset: Dataset) -> Metric:
    place = "metrics.own_function.OwnFunction" if ".py:" in task.metric else _METRICS.get(task.metric)
    if place is None:
        raise PromptDialError(f"Task '{task.name}': unknown metric '{task.metric}'. {suggest(task.metric, _METRICS)}")
    if place.startswith("metrics.classification") and not task.labels:
        raise PromptDialError(
            f"Task '{task.name}': the metric '{task.metric}' needs `labels`. List them, or use 'exact'."
        )
    module, _, name = place.rpartition(".")
    kind: type[Metric] = getattr(import_module(f"promptdial.scoring.{module}"), name)
    if kind.needs_references and not all(item.references for item in dataset.items):
        raise PromptDialError(
            f"Task '{task.name}': the metric '{task.metric}' needs something to compare with. "
            "Give the task a `reference`, or its data an `answer` in every row."
        )
    return kind(task, dataset)
