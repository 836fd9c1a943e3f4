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
from promptdial.study.study import Study
from promptdial.tables import TableSource
from promptdial.workflows.audit.analyze import Tables, analyze_scores
from promptdial.workflows.audit.preparing import prepare
from promptdial.workflows.audit.results import Results
from promptdial.workflows.audit.saving import run_and_save


def run(
    path: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
) -> Results:
    """Run or resume the study in a YAML file, and write its results.

    They go to the folder `out`, or else to `results/` beside the file. A run that stops
    early returns results whose `status` is "incomplete". Bad input raises
    `PromptDialError`.
    """
    out_path = Path(out) if out else None
    with Study.from_file(path) as study:
        prepared = prepare(study, study.dispatcher())
        result = run_and_save(prepared, study.results_folder(out_path))
    if result.failure and not isinstance(result.failure, RunStopped):
        raise result.failure
    return Results(result)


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
    """Compare groups on scores from anywhere.

    Tables are paths or DataFrames. Nothing is written until `save`. `scale` is the
    worst and the best score, for ratings and for metrics that are better when lower.
    """
    if attributes is not None and not isinstance(attributes, str):
        attributes = list(attributes)
    grouping = checked(Grouping, {"attributes": attributes}, "analyze")
    choices = {
        "margin": margin,
        "shuffles": shuffles,
        "seed": seed,
        "primary": primary,
        "per_task": per_task,
    }
    options = checked(AnalysisOptions, choices, "analyze")
    metrics = (metric,) if metric else ()
    layout = ScoreLayout(scale, metrics)
    tables = Tables(scores, people, prompts)
    result = analyze_scores(tables, options, grouping, layout, Progress())
    return Results(result)
