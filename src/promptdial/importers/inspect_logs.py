"""The scores in Inspect's JSON logs, which hold one run each."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from promptdial.core.errors import PromptDialError
from promptdial.importers.eval_logs import Authorship, LoggedScore, Origin, parse_score


def is_log(first_record: dict[str, Any]) -> bool:
    """Whether a JSON file that starts with this record is one of Inspect's logs."""
    return isinstance(first_record.get("eval"), dict)


def _values_by_metric(sample: dict[str, Any]) -> Iterator[tuple[str, object]]:
    """A sample's value for each metric.

    A scorer gives either one value, which goes by the scorer's name, or several with
    names.
    """
    scores = sample.get("scores") or {}
    for scorer, score in scores.items():
        value = score["value"]
        if isinstance(value, dict):
            yield from value.items()
        else:
            yield scorer, value


def read(
    log: dict[str, Any],
    path: Path,
    authorship: Authorship,
) -> Iterator[LoggedScore]:
    """A score for each sample and metric."""
    status = log.get("status", "success")
    if status != "success":
        raise PromptDialError(
            f"{path} is of a run that ended as '{status}'. "
            "Finish that run, or remove its log."
        )
    run = log["eval"]
    for sample in log["samples"]:
        item = str(sample["id"])
        where = f"{path}, sample {item}"
        logged = Origin(
            person="",
            model=run["model"],
            task=run["task"],
            repeat=str(sample.get("epoch")),
        )
        places = [
            sample.get("metadata"),
            sample,
            run.get("metadata"),
            run.get("task_args"),
            log,
        ]
        origin = authorship.identify(logged, places, where)
        for metric, value in _values_by_metric(sample):
            yield LoggedScore(
                origin=origin,
                metric=metric,
                score=parse_score(value, where),
                where=where,
                item=item,
            )
