"""`stress`."""

from pathlib import Path
from typing import Annotated

import typer

from promptdial.cli.arguments import Out, StudyPath, Yes, opened
from promptdial.cli.terminal import command, say, say_table


def stress(
    study_file: StudyPath,
    prompt: Annotated[str | None, typer.Option(help="The prompt to vary by rule.")] = None,
    task: Annotated[str | None, typer.Option(help="Its task, if the study has several.")] = None,
    pairs: Annotated[Path | None, typer.Option(metavar="FILE", help="A column per wording, and 'answer'.")] = None,
    out: Out = None,
    yes: Yes = False,
) -> None:
    """Test wordings, with no participants."""
    flags: dict[str, str | None] = {}
    if prompt:
        flags = {"prompt": prompt, "pairs": None}  # it takes the place of a table in the study file
    if task:
        flags["task"] = task
    if pairs:
        flags["pairs"] = str(pairs.resolve())

    with opened(study_file, ask=not yes) as study:
        from promptdial.workflows.stress import page, run

        folder = study.results_folder(out)
        folder.check_free(page.STRESS_FILES)
        result = run.stress(study, study.settings.stress.model_copy(update=flags))
        folder.write(page.stress_files(result))
    say(*result.record.notes, *result.record.warnings, "")
    say_table(page.stress_table(result))
    say("", page.stress_headline(result), "This is a test of wordings, not of people.")
    say(f"Report: {(folder.path / 'stress.html').resolve()}")
    say(f"Next: {command('collect', study_file)}, to learn how people fare")
