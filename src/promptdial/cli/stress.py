"""The command `stress`."""

from pathlib import Path
from typing import Annotated

import typer

from promptdial.cli.arguments import Fresh, Out, StudyPath, Yes, opened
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
    fresh: Fresh = False,
) -> None:
    """Test wordings, with no participants."""
    from promptdial.outputs.new_work import NewWork

    with opened(study_file, ask=not yes, work=NewWork("stress", out)) as study:
        from promptdial.report.age_sentences import reuse_notes
        from promptdial.workflows.stress import page
        from promptdial.workflows.stress.saving import stress_and_save, with_options

        table = str(pairs.resolve()) if pairs else None
        settings = with_options(study.settings.stress, prompt, task, table)
        folder = study.results_folder(out)
        result = stress_and_save(study, folder, settings, fresh=fresh)
    for note in reuse_notes(result.record.reuse, "stress", ago=True):
        say(note)
    say(*result.record.all_notes([]), "")
    say_table(page.stress_table(result))
    say("", page.stress_headline(result))
    say("This is a test of wordings, not of people.")
    say_report(folder.path / "stress.html")
    say(f"Next: {command('collect', study_file)}, to learn how people fare")
