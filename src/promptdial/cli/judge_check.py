"""The command `judge-check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from promptdial.cli.arguments import StudyPath, opened
from promptdial.cli.terminal import command, say, say_next, say_table
from promptdial.core.errors import counted

if TYPE_CHECKING:
    from promptdial.study.study import Study


def judge_check(
    study_file: StudyPath,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to write the sample: .xlsx or .csv."),
    ] = None,
    read: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A sheet that people have marked."),
    ] = None,
) -> None:
    """Draw a blind 20% sample for people to mark, then compare the judge with them."""
    with opened(study_file) as study:
        if read:
            _read_marks(study, read)
            run = command("run", study_file)
            say(f"Next: {run} (it adds this to the report, with no new calls)")
        else:
            sheet = sheet or study.base / "judge-check.csv"
            _write_sample(study, sheet)
            say_next("judge-check", study_file, "--read", sheet)


def _write_sample(study: "Study", sheet: Path) -> None:
    from promptdial.workflows.audit.judge_check import finished_blocks, write_sample

    size = write_sample(study, finished_blocks(study), sheet)
    say(
        f"Wrote {counted(size, 'answer')} to {sheet}. "
        "Have someone fill its 'score' column, from 0 to 1."
    )


def _read_marks(study: "Study", sheet: Path) -> None:
    from promptdial.report.sentences import agreement_sentence
    from promptdial.report.text_tables import TextTable
    from promptdial.workflows.audit.judge_check import (
        finished_blocks,
        read_marks,
        stored_agreement,
    )

    blocks = finished_blocks(study)
    read_marks(study, blocks, sheet)
    agreement = stored_agreement(study, blocks)
    if agreement:
        say(agreement_sentence(agreement), "")
        say_table(TextTable.of("", agreement.by_group))
