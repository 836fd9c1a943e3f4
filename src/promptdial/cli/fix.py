"""The command `fix`."""

import textwrap
from enum import StrEnum
from typing import Annotated

import typer

from promptdial.cli.arguments import Fresh, Out, StudyPath, Yes, opened
from promptdial.cli.terminal import Terminal, command, say, say_report, say_table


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
        typer.Option(help="auto: the gap, if the first half shows one."),
    ] = Aim.auto,
    out: Out = None,
    yes: Yes = False,
    fresh: Fresh = False,
) -> None:
    """Choose a remedy on half the people or items, and confirm it on the rest."""
    from promptdial.outputs.new_work import NewWork

    with opened(study_file, ask=not yes, work=NewWork("fix", out)) as study:
        from promptdial.report.age_sentences import reuse_notes
        from promptdial.workflows.fix.saving import fix_and_save

        folder = study.results_folder(out)
        view = fix_and_save(study, folder, model, aim, fresh=fresh)
    result = view.result
    for note in reuse_notes(result.record.reuse, "fix", ago=True):
        say(note)
    said = study.progress.said if isinstance(study.progress, Terminal) else ()
    say(*(note for note in result.record.all_notes([]) if note not in said))
    # The page has the other tables. What matters most comes last, where the eye is.
    first_half = view.tables[-1]
    if first_half.rows:
        say("", first_half.title)
        say_table(first_half)
    for sentence in view.on_the_search:
        say(sentence)
    say("", view.title, view.finding, "")
    for step in view.steps:
        say(step.how)
        if step.text:
            say(textwrap.indent(step.text.rstrip(), "    "))
    for sentence in view.details:
        say(sentence)
    say_report(folder.path / "fix.html")
    if result.confirmed:
        next_command = command("check", study_file)
        say(f"Next: apply it, or name its file under `fix`. Then run: {next_command}")
    else:
        say(f"Next: {view.next_step}")
