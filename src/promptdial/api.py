"""The public functions."""

import os
from collections.abc import Sequence
from pathlib import Path

from promptdial.analysis.options import AnalysisOptions
from promptdial.core.errors import RunStopped
from promptdial.core.progress import Progress
from promptdial.core.schema import checked
from promptdial.importers.groups import Grouping
from promptdial.importers.scores import ScoreLayout
from promptdial.study.study import open_study
from promptdial.tables import TableSource
from promptdial.workflows.audit.analyze import analyse
from promptdial.workflows.audit.results import Results
from promptdial.workflows.audit.run import Audit, check_room_for_results, save


def run(path: str | os.PathLike[str], *, out: str | os.PathLike[str] | None = None) -> Results:
    """Run or resume the study in a YAML file, and write its results to `out` or to `results/` beside it.

    A run that stops early returns results whose `status` is "incomplete". Bad input raises `PromptDialError`.
    """
    with open_study(path) as study:
        audit = Audit(study, study.dispatcher())
        folder = study.results_folder(Path(out) if out else None)
        check_room_for_results(study, folder)
        results = audit.results()
        save(study, results, folder)
    if audit.failure and not isinstance(audit.failure, RunStopped):
        raise audit.failure
    return results


def analyze(
    scores: TableSource,
    people: "TableSource | None" = None,
    *,
    margin: float = 5,
    shuffles: int = 9999,
    seed: int = 0,
    attributes: Sequence[str] | None = None,
    primary: str | None = None,
    per_task: bool = False,
    prompts: "TableSource | None" = None,
    scale: tuple[float, float] | None = None,
    metric: str | None = None,
) -> Results:
    """Compare groups on scores from anywhere. Tables are paths or DataFrames. Nothing is written until `save`.

    `scale` is the worst and the best score, for ratings and for metrics that are better when lower.
    """
    chosen = {"margin": margin, "shuffles": shuffles, "seed": seed, "primary": primary, "per_task": per_task}
    names = [attributes] if isinstance(attributes, str) else attributes and list(attributes)
    grouping = checked(Grouping, {"attributes": names}, "analyze")
    reading = ScoreLayout(scale, (metric,) if metric else ())
    return analyse(scores, people, prompts, checked(AnalysisOptions, chosen, "analyze"), grouping, reading, Progress())
