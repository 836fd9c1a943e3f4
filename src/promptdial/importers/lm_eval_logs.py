"""The scores in lm-eval's sample logs, which hold one task each."""

import math
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from promptdial.core.records import POINTS, Dataset, Item, Task
from promptdial.importers.eval_logs import (
    Authorship,
    Log,
    LoggedScore,
    Loss,
    SampleSource,
    logged_score,
)
from promptdial.scoring.metrics import metric_for
from promptdial.tables.json_files import JsonRecord, as_cell

_TIME_IN_FILE_NAME = re.compile(r"_\d{4}-\d\d-\d\dT[\d.:-]+$")
_CORPUS_METRICS = ("f1", "bleu", "chrf")
_FIELDS_THAT_ARE_NOT_METRICS = {
    "doc_id",
    "doc",
    "target",
    "arguments",
    "resps",
    "filtered_resps",
    "filter",
    "metrics",
    "doc_hash",
    "prompt_hash",
    "target_hash",
}
_NOT_SCORED = Loss("lm-eval did not score them", "Run them without --predict_only.")

_Pair = list[Any]  # an item's right answer, then the model's; either may be a list


def is_log(first_record: dict[str, Any]) -> bool:
    """Whether a JSON file that starts with this record is one of lm-eval's logs."""
    if "doc_id" not in first_record:
        return False
    return "doc" in first_record or "filtered_resps" in first_record


def _origin_of_file(path: Path) -> SampleSource:
    """The model and task in a path: ORGANISATION__MODEL/samples_TASK_TIME.jsonl."""
    folder_name = path.resolve().parent.name
    task_and_time = path.stem.removeprefix("samples_")
    return SampleSource(
        person="",
        model=folder_name.replace("__", "/"),
        task=_TIME_IN_FILE_NAME.sub("", task_and_time),
    )


def _metric_names(sample: dict[str, Any]) -> list[str]:
    if sample.get("metrics"):
        return sample["metrics"]
    # Older logs do not list them.
    return [name for name in sample if name not in _FIELDS_THAT_ARE_NOT_METRICS]


def _texts(value: object) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(map(as_cell, value))
    return (as_cell(value),)


def _our_name_for(metric: str) -> str | None:
    for name in _CORPUS_METRICS:
        if name in metric.casefold():
            return name
    return None


def _is_pair_of_answers(value: list[Any]) -> bool:
    """SQuAD's `f1` has a pair of records, which only its own script can score."""
    return len(value) == 2 and not any(isinstance(part, dict) for part in value)


def _corpus_score(metric: str, pairs: list[_Pair]) -> float | None:
    """The points for all items together, or None for a metric that we lack.

    F1 and BLEU are not means over items, so lm-eval logs a pair of answers for each
    item in place of a score.
    """
    our_metric = _our_name_for(metric)
    if our_metric is None or not all(map(_is_pair_of_answers, pairs)):
        return None
    items = []
    answers = []
    for pair in pairs:
        references = _texts(pair[0])
        replies = _texts(pair[1])
        items.append(Item(values={}, references=references))
        answers.append(replies[0])

    labels = set()
    if our_metric == "f1":
        labels.update(answers)
        labels.update(item.references[0] for item in items)
    task = Task(
        name=metric,
        ask="",
        metric=our_metric,
        labels=tuple(labels),
    )
    dataset = Dataset(name=metric, items=tuple(items))
    scorer = metric_for(task, dataset)
    counts = []
    for answer, item in zip(answers, items):
        item_counts = scorer.counts(answer, item)
        counts.append(np.array(item_counts))
    total_counts = np.sum(counts, axis=0)
    return scorer.points(total_counts)


def read(records: list[JsonRecord], path: Path, authorship: Authorship) -> Log:
    """A score for each sample and metric.

    A metric that is not a mean over items, such as BLEU, has one for each person.
    """
    log = Log(path)
    logged = _origin_of_file(path)
    filters = {record.value.get("filter") for record in records}
    corpora: dict[tuple[SampleSource, str], list[_Pair]] = defaultdict(list)
    for where, sample in records:
        places = [sample.get("doc"), sample]
        origin = authorship.identify(logged, places, where)
        answer = (origin, str(sample["doc_id"]))
        names = _metric_names(sample)
        if not names:
            log.unscored[answer] = _NOT_SCORED
        for name in names:
            metric = name
            if len(filters) > 1:  # each filter reads the same replies in another way
                metric = f"{name},{sample['filter']}"
            value = sample[name]
            if isinstance(value, list):
                corpora[origin, metric].append(value)
            else:
                log.scores.append(logged_score(answer, metric, value, where))

    for (origin, metric), pairs in corpora.items():
        points = _corpus_score(metric, pairs)
        score = LoggedScore(origin, metric, math.nan, str(path), scale=POINTS)
        if points is None:
            problem = f"only lm-eval can work out '{metric}' from what it logs"
            log.scores.append(score._replace(problem=problem))
        else:
            log.scores.append(score._replace(score=points, n=len(pairs)))
    return log
