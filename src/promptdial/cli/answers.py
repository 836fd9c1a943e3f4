"""The command `answers`."""

from pathlib import Path
from typing import Annotated

import typer

from promptdial.cli.arguments import StudyPath, opened
from promptdial.cli.terminal import say
from promptdial.core.errors import counted


def answers(
    study_file: StudyPath,
    out: Annotated[
        Path,
        typer.Option(metavar="FILE", help="A .csv, .tsv, .jsonl or .xlsx file."),
    ],
) -> None:
    """Write every request and reply, with its score, as a table."""
    with opened(study_file, next_time="the file is as it was") as study:
        from promptdial.workflows.answers.saving import save_answers

        saved = save_answers(study, out)
    say(
        *saved.notes,
        f"Wrote {counted(saved.rows, 'answer')} to {out.resolve()}",
        "It holds every request and reply, so only you can read it. "
        "`promptdial withdraw` reaches it there, but not a copy.",
    )
