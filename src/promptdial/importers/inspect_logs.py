"""The scores in Inspect's logs, which hold one run each."""

from collections import Counter
from pathlib import Path
from typing import Any

from promptdial.core.errors import PromptDialError, listed
from promptdial.importers.eval_logs import (
    Authorship,
    Log,
    Loss,
    SampleSource,
    logged_score,
)

_ERRORED = Loss(
    "they ended in an error, which is not a wrong answer",
    "Run them again, with --retry-on-error.",
)
_NOT_SCORED = Loss("Inspect did not score them", "Score them with `inspect score`.")
_INVALIDATED = Loss(
    "they are marked as invalid",
    "Run them again with `inspect eval-retry`, and remove the earlier log.",
)


def is_log(first_record: dict[str, Any]) -> bool:
    """Whether a JSON file that starts with this record is one of Inspect's logs."""
    return isinstance(first_record.get("eval"), dict)


def _values_by_metric(sample: dict[str, Any]) -> dict[str, object]:
    """A sample's value for each metric.

    A scorer gives either one value, which goes by the scorer's name, or several with
    names. A name that two scorers share is written "scorer/name".
    """
    entries = []
    for scorer, score in (sample.get("scores") or {}).items():
        value = score["value"]
        named_values = value if isinstance(value, dict) else {scorer: value}
        entries += [(scorer, name, value) for name, value in named_values.items()]
    uses = Counter(name for _, name, _ in entries)
    return {
        name if uses[name] == 1 else f"{scorer}/{name}": value
        for scorer, name, value in entries
    }


def _note_on_epochs(run: dict[str, Any]) -> list[str]:
    """A person gets one answer, and not the best of several, so the mean is taken."""
    reducers = (run.get("config") or {}).get("epochs_reducer") or ["mean"]
    if "mean" in reducers:
        return []
    return [f"Epochs were averaged, whereas Inspect's totals take {listed(reducers)}."]


def read(content: dict[str, Any], path: Path, authorship: Authorship) -> Log:
    """A score for each sample, epoch and metric."""
    run = content["eval"]
    log = Log(path, notes=_note_on_epochs(run), run=run.get("task_id") or "")
    status = content.get("status", "success")
    if status != "success":
        log.unfinished = status

    sample_count = 0
    for sample in content.get("samples") or ():
        sample_count += 1
        item = str(sample["id"])
        where = f"{path}, sample {item}"
        logged = SampleSource(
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
            content,
        ]
        answer = (authorship.identify(logged, places, where), item)
        values = _values_by_metric(sample)
        if sample.get("invalidation"):
            log.unscored[answer] = _INVALIDATED
        elif not values:
            log.unscored[answer] = _ERRORED if sample.get("error") else _NOT_SCORED
        else:
            for metric, value in values.items():
                log.scores.append(logged_score(answer, metric, value, where))

    if not sample_count and not log.unfinished:
        raise PromptDialError(
            f"{path} holds totals, but no samples. "
            "Run it again without --no-log-samples."
        )
    total = (content.get("results") or {}).get("total_samples") or 0
    log.absent = max(0, int(total) - sample_count)
    return log
