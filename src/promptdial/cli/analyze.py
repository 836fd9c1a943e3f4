"""The command `analyze`."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from promptdial.cli.arguments import Out, Yes, opened
from promptdial.cli.results import show_result
from promptdial.cli.terminal import Terminal, say


class WideColumns(StrEnum):
    """What the columns of a table with a row for each person stand for."""

    tasks = "tasks"
    models = "models"


def analyze(
    scores: Annotated[
        Path,
        typer.Argument(
            help="A table of scores or of messages; or a log of lm-eval, Inspect or "
            "promptfoo, or a folder of them."
        ),
    ],
    person: Annotated[
        str | None,
        typer.Option(metavar="COL", help="In a log of messages: who wrote each."),
    ] = None,
    score: Annotated[
        str | None,
        typer.Option(metavar="COL", help="In a log: the thumbs, ratings or scores."),
    ] = None,
    attribute: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COL", help="Compare the groups in this column; may be repeated."
        ),
    ] = None,
    adjust: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COL",
            help="In a log: hold this equal, such as the topic; may be repeated.",
        ),
    ] = None,
    text: Annotated[
        str | None,
        typer.Option(
            metavar="COL",
            help="In a log: what the person wrote, to analyse its wording.",
        ),
    ] = None,
    save_answers: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="From a log: write each message, its score and groups."
        ),
    ] = None,
    save_questions: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="From a log: write a sample of --text, for `stress`.",
        ),
    ] = None,
    people: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Ids and groups, unless a log has the groups in its own columns.",
        ),
    ] = None,
    prompts: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The prompts, to analyse their wording."),
    ] = None,
    out: Out = None,
    margin: Annotated[
        float,
        typer.Option(
            metavar="POINTS", help="The largest gap that you accept, in points."
        ),
    ] = 5,
    scale: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="WORST BEST", help="The worst and the best score, such as 1 5."
        ),
    ] = None,
    unrated: Annotated[
        list[str] | None,
        typer.Option(metavar="VALUE", help="In a log: a score that means no rating."),
    ] = None,
    reply: Annotated[
        str | None,
        typer.Option(metavar="COL", help="In a log: what the assistant answered."),
    ] = None,
    study: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="For a log with no score: a study whose judge marks the replies.",
        ),
    ] = None,
    rubric: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            help="The judge's criteria: a text, a file, or a task's name.",
        ),
    ] = None,
    sample: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="The most messages for the judge; by default 5,000."
        ),
    ] = None,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a sheet to check the judge on."),
    ] = None,
    read: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Read people's marks from that sheet."),
    ] = None,
    yes: Yes = False,
    primary: Annotated[
        str | None,
        typer.Option(metavar="COL", help="The attribute that you chose beforehand."),
    ] = None,
    intersect: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Also compare by two attributes at once."),
    ] = None,
    merge: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ATTRIBUTE:GROUP=A,B",
            help="Read these labels as one group, or as 'no group'; may be repeated.",
        ),
    ] = None,
    per_task: Annotated[
        bool,
        typer.Option("--per-task", help="Demand the margin of every task."),
    ] = False,
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="COL",
            help="The people's column that says who was recruited together.",
        ),
    ] = None,
    sequential: Annotated[
        bool,
        typer.Option("--sequential", help="Stay valid however often you look."),
    ] = False,
    target: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="With --sequential, the people that you plan for a group."
        ),
    ] = None,
    shuffles: Annotated[
        int,
        typer.Option(
            metavar="N", help="How often the test deals people into groups at random."
        ),
    ] = 9999,
    seed: Annotated[
        int,
        typer.Option(metavar="N", help="Fixes every random draw."),
    ] = 0,
    metric: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="The metric that decides, where there are several."
        ),
    ] = None,
    columns: Annotated[
        WideColumns,
        typer.Option(help="What the columns of a wide table are."),
    ] = WideColumns.tasks,
    person_field: Annotated[
        str | None,
        typer.Option(
            metavar="FIELD", help="The field or column that names the author."
        ),
    ] = None,
    task_pattern: Annotated[
        str | None,
        typer.Option(
            metavar="PATTERN", help="Where a log's task name does: '{task}_{person}'."
        ),
    ] = None,
    l1_only: Annotated[
        bool,
        typer.Option("--l1-only", help="The paper's L1 restriction, for its tables."),
    ] = False,
    trim_outliers: Annotated[
        bool,
        typer.Option("--trim-outliers", help="Its authors' trim, for its tables."),
    ] = False,
    as_authors: Annotated[
        bool,
        typer.Option(
            "--as-authors", help="Its tables by its authors' code, not its text."
        ),
    ] = False,
) -> None:
    """Compare groups in a production log, or on scores from anywhere.

    It needs no model. For a log with a row for each message, name its columns:

    \b
      promptdial analyze log.csv --person user --score thumbs --attribute plan

    For a table of scores or another tool's log, give the groups with --people.
    """
    arguments = dict(locals())  # first, while the arguments are all that there is

    from promptdial.report.advice import advice
    from promptdial.workflows.audit.saving import analyze_and_save

    folder = arguments.pop("out") or Path("results")
    ask = not arguments.pop("yes")
    if study:
        arguments["study"] = partial(opened, study, ask)
    result = analyze_and_save(arguments, Terminal(), folder)
    for warning in result.record.warnings:
        say(warning)
    show_result(result, folder)
    say(f"Next: {advice(result.findings, result.record)}")
