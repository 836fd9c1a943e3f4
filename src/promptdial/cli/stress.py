"""The command `stress`."""

from pathlib import Path
from typing import Annotated

import typer

from promptdial.cli.arguments import Out, StudyPath, Yes, opened
from promptdial.cli.terminal import command, say, say_report, say_table


def stress(
    study_file: StudyPath,
    prompt: Annotated[
        str | None,
        typer.Option(help="The prompt to vary by rule."),
    ] = None,
    task: Annotated[
        str | None,
        typer.Option(help="Its task, if the study has several."),
    ] = None,
    pairs: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A column per wording, and 'answer'."),
    ] = None,
    out: Out = None,
    yes: Yes = False,
) -> None:
    """Test wordings, with no participants."""
    overrides = _overrides(prompt, task, pairs)
    with opened(study_file, ask=not yes) as study:
        from promptdial.workflows.stress import page, run

        folder = study.results_folder(out)
        folder.check_free(page.STRESS_FILES)
        settings = study.settings.stress.model_copy(update=overrides)
        result = run.stress(study, settings)
        folder.write(page.stress_files(result))
    say(*result.record.notes, *result.record.warnings, "")
    say_table(page.stress_table(result))
    say("", page.stress_headline(result))
    say("This is a test of wordings, not of people.")
    say_report(folder.path / "stress.html")
    say(f"Next: {command('collect', study_file)}, to learn how people fare")


def _overrides(
    prompt: str | None,
    task: str | None,
    pairs: Path | None,
) -> dict[str, str | None]:
    """The keys of the study file's `stress` section that the flags replace."""
    overrides: dict[str, str | None] = {}
    if prompt:
        overrides["prompt"] = prompt
        overrides["pairs"] = None  # the prompt takes the place of the file's table
    if task:
        overrides["task"] = task
    if pairs:
        overrides["pairs"] = str(pairs.resolve())
    return overrides
