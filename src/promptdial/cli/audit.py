"""The commands `plan`, `run` and `status`."""

from typing import TYPE_CHECKING, Annotated

import typer

from promptdial.cli.arguments import Fresh, Out, StudyPath, Yes, opened
from promptdial.cli.results import run_and_show
from promptdial.cli.terminal import say, say_next, say_table

if TYPE_CHECKING:
    from promptdial.study.settings import StudySettings
    from promptdial.workflows.audit.results import RunResult


def plan(
    study_file: StudyPath,
    people: Annotated[
        int | None,
        typer.Option(min=2, metavar="N", help="Plan for N people in each group."),
    ] = None,
    sd: Annotated[
        float | None,
        typer.Option(min=0, help="The spread between people's scores, in points."),
    ] = None,
) -> None:
    """Calls, tokens, money, time and the detectable gap, before anything is spent."""
    with opened(study_file) as study:
        from promptdial.workflows.stress.plan import plan_either_kind

        planned = plan_either_kind(study, people, sd)
    say(*planned.notes, "")
    for table in planned.tables:
        say_table(table)
        say(table.note, "")
    for heading, request in planned.examples.items():
        say(f"{heading}:", request, "")
    say_next(planned.next_command, study_file)


def run(
    study_file: StudyPath,
    out: Out = None,
    yes: Yes = False,
    private: Annotated[
        bool,
        typer.Option("--private", help="Let the report quote two people's prompts."),
    ] = False,
    ray: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Spread local models over Ray; or 'local'.",
        ),
    ] = None,
    wait: Annotated[
        bool,
        typer.Option("--wait", help="Stay until submitted batches are back."),
    ] = False,
    fresh: Fresh = False,
) -> None:
    """Run the study, or resume it, and write the report."""
    from promptdial.outputs.new_work import NewWork

    adjust = _made_private if private else None
    work = NewWork("run", out)
    with opened(study_file, ask=not yes, adjust=adjust, ray=ray, work=work) as study:
        result = run_and_show(study, out, wait, fresh)
    name, *flags = _command_after(result)
    say_next(name, study_file, *flags)


def _made_private(settings: "StudySettings") -> "StudySettings":
    return settings.model_copy(update={"private": True})


def _command_after(result: "RunResult") -> list[str]:
    """The command, with its flags, that goes with what the report says to do."""
    from promptdial.analysis.next_step import NextStep, next_step
    from promptdial.report.advice import model_to_fix

    if result.findings is None:
        return ["status"]
    match next_step(result.findings):
        case NextStep.TEST_REMEDIES | NextStep.REMOVE_THE_LEAN:
            model = model_to_fix(result.findings)
            return ["fix", "--model", model] if model else ["fix"]
        case NextStep.ASK_AFRESH:
            return ["run", "--fresh"]
        case NextStep.KEEP_CHECKING | NextStep.SPARE_TURNS:
            return ["check"]
        case NextStep.CHECK_THE_MODEL | NextStep.MEND_ERRORS:
            return ["view"]
        case NextStep.MARK_MORE:
            return ["judge-check"]
        case (
            NextStep.MEND_INPUT
            | NextStep.MEND_JUDGE
            | NextStep.LIFT_LIMIT
            | NextStep.READ_REPLIES
        ):
            return ["run"]  # again, once the study is mended
        case _:
            return ["status"]


def status(
    study_file: StudyPath,
    target: Annotated[
        int | None,
        typer.Option(min=1, help="People wanted in each group."),
    ] = None,
) -> None:
    """What is collected, reviewed, run and left to do."""
    with opened(study_file) as study:
        from promptdial.workflows.stress.status import status_of_either_kind

        standing = status_of_either_kind(study, target)
    say(*standing.lines, "")
    if standing.groups.rows:
        say_table(standing.groups)
    say_next(standing.next_command, study_file)
