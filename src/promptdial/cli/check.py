"""The command `check`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from promptdial.cli.arguments import Out, StudyPath, Yes, opened
from promptdial.cli.terminal import command, say, say_next


class Accepted(StrEnum):
    """The weaker findings that a check can be told to pass."""

    typical = "typical"


def check(
    study_file: StudyPath,
    baseline: Annotated[
        Path | None,
        typer.Option(
            metavar="RESULTS",
            help="Pass if nothing is worse than in this folder of results.",
        ),
    ] = None,
    junit: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The JUnit file; by default check.xml."),
    ] = None,
    markdown: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The summary; by default check.md."),
    ] = None,
    accept: Annotated[
        Accepted | None,
        typer.Option(help="Pass a small study if typical people are served alike."),
    ] = None,
    out: Out = None,
    yes: Yes = False,
    fresh: Annotated[
        bool,
        typer.Option("--fresh", help="Never resume a check that ran out of budget."),
    ] = False,
) -> None:
    """The CI gate: exits 0 to pass, 1 to fail, 3 if it cannot tell."""
    from promptdial.outputs.new_work import NewWork

    work = NewWork("check", out, baseline, summaries=(junit, markdown))
    next_time = "the next check asks servers afresh"
    with opened(study_file, ask=not yes, next_time=next_time, work=work) as study:
        from promptdial.workflows.check import run
        from promptdial.workflows.check.gate import ExitCode, exit_code
        from promptdial.workflows.check.wordings import WordingCheck

        accept_typical = accept is Accepted.typical
        result = run.check(
            study, out, baseline, junit, markdown, accept_typical, fresh=fresh
        )
    if result.failure:
        raise result.failure

    for decision in result.decisions:
        say(str(decision))
    code = exit_code(result.decisions)
    say(f"Check {code.in_words}. Report: {result.report}")
    if isinstance(result, WordingCheck):
        say(result.scope)
        if result.next_command:
            name, *options = result.next_command
            say_next(name, study_file, *options)
    elif code is ExitCode.FAILED:
        say_next("fix", study_file)
    elif code is ExitCode.CANNOT_TELL and result.would_pass_as_typical:
        again = command("check", study_file, "--accept", "typical")
        say(f"Next: add people, or accept the finding on typical people with: {again}")
    elif code is ExitCode.CANNOT_TELL:
        say_next("status", study_file)
    raise typer.Exit(code.value)
