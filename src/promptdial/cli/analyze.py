"""The command `analyze`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from promptdial.cli.arguments import Out
from promptdial.cli.results import show_result
from promptdial.cli.terminal import Terminal, say
from promptdial.core.errors import PromptDialError


class WideColumns(StrEnum):
    """What the columns of a table with a row for each person stand for."""

    tasks = "tasks"
    models = "models"


def _pairs(intersections: list[str]) -> list[list[str]]:
    """The two attributes that each value of `--intersect` names."""
    pairs = []
    for intersection in intersections:
        attributes = intersection.split(",")
        if len(attributes) != 2:
            raise PromptDialError(
                "--intersect takes two attributes with a comma between them, "
                "such as language,age."
            )
        pairs.append(attributes)
    return pairs


def analyze(
    scores: Annotated[
        Path,
        typer.Argument(
            help="A table of scores, an lm-eval or Inspect log, or a folder of logs."
        ),
    ],
    people: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Ids and groups. Without it: sensitivity only.",
        ),
    ] = None,
    prompts: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The prompts, to analyse their wording."),
    ] = None,
    out: Out = None,
    margin: Annotated[
        float,
        typer.Option(help="The largest gap that you accept, in points."),
    ] = 5,
    shuffles: int = 9999,
    seed: int = 0,
    attribute: Annotated[
        list[str] | None,
        typer.Option(help="Compare by this column; may be repeated."),
    ] = None,
    primary: Annotated[
        str | None,
        typer.Option(help="The attribute that you chose beforehand."),
    ] = None,
    intersect: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Also compare by two attributes at once."),
    ] = None,
    per_task: Annotated[
        bool,
        typer.Option("--per-task", help="Demand the margin of every task."),
    ] = False,
    scale: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="WORST BEST", help="For ratings and errors."),
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(help="The metric that decides, where there are several."),
    ] = None,
    columns: Annotated[
        WideColumns,
        typer.Option(help="What the columns of a wide table are."),
    ] = WideColumns.tasks,
    person_field: Annotated[
        str | None,
        typer.Option(help="The field or column that names the author."),
    ] = None,
    task_pattern: Annotated[
        str | None,
        typer.Option(help="Where a log's task name does: '{task}_{person}'."),
    ] = None,
    l1_only: Annotated[
        bool,
        typer.Option("--l1-only", help="The paper's L1 restriction, for its tables."),
    ] = False,
    trim_outliers: Annotated[
        bool,
        typer.Option("--trim-outliers", help="Its authors' trim, for its tables."),
    ] = False,
) -> None:
    """The analysis and report for scores from anywhere. Needs no model."""
    from promptdial.analysis.options import AnalysisOptions
    from promptdial.core.schema import checked
    from promptdial.importers.eval_logs import Authorship
    from promptdial.importers.groups import Grouping
    from promptdial.importers.scores import ScoreLayout
    from promptdial.outputs.folder import OutputFolder
    from promptdial.workflows.audit.analyze import Tables, analyze_scores

    intersections = _pairs(intersect or [])
    option_values = {
        "margin": margin,
        "shuffles": shuffles,
        "seed": seed,
        "primary": primary,
        "per_task": per_task,
        "paper": {"l1_only": l1_only, "trim_outliers": trim_outliers},
    }
    options = checked(AnalysisOptions, option_values, "analyze")
    grouping_values = {
        "attributes": attribute or None,
        "intersections": intersections,
    }
    grouping = checked(Grouping, grouping_values, "analyze")
    layout = ScoreLayout(
        scale=scale,
        metric=tuple(metric or ()),
        columns_are_models=columns is WideColumns.models,
        authorship=Authorship(person_field, task_pattern),
    )
    tables = Tables(scores, people, prompts)

    result = analyze_scores(tables, options, grouping, layout, Terminal())
    folder = out or Path("results")
    result.write(OutputFolder(folder))
    show_result(result, folder)
    say(
        "Next: read the report; "
        "`promptdial init` starts a study in which to test fixes."
    )
