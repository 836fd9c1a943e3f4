"""The command `fix`."""

from enum import StrEnum
from typing import Annotated

import typer

from promptdial.cli.arguments import Fresh, Out, StudyPath, Yes, opened
from promptdial.cli.terminal import command, say, say_report, say_table


class Aim(StrEnum):
    """What a remedy should narrow."""

    auto = "auto"
    gap = "gap"
    spread = "spread"


def fix(
    study_file: StudyPath,
    model: Annotated[
        str | None,
        typer.Option(help="The model to mend; by default the first."),
    ] = None,
    aim: Annotated[
        Aim,
        typer.Option(help="auto: the gap, if the first half of the people show one."),
    ] = Aim.auto,
    out: Out = None,
    yes: Yes = False,
    fresh: Fresh = False,
) -> None:
    """Choose a remedy on half the people, and confirm it on the rest."""
    from promptdial.outputs.new_work import NewWork

    with opened(study_file, ask=not yes, work=NewWork("fix", out)) as study:
        from promptdial.report.age_sentences import reuse_notes
        from promptdial.workflows.fix import page
        from promptdial.workflows.fix.saving import fix_and_save

        folder = study.results_folder(out)
        result = fix_and_save(study, folder, model, aim, fresh=fresh)
    for note in reuse_notes(result.record.reuse, "fix", ago=True):
        say(note)
    say(*result.record.all_notes([]))
    # The most important table comes last, next to the headline.
    for table in reversed(page.fix_tables(result)):
        say("", table.title)
        say_table(table)
    say("", page.fix_headline(result))
    say_report(folder.path / "fix.html")
    if result.confirmed:
        next_command = command("check", study_file)
        say(f"Next: apply it to your assistant, then run: {next_command}")
    else:
        next_command = command("fix", study_file)
        say(f"Next: list others under `remedies`, then run: {next_command}")
