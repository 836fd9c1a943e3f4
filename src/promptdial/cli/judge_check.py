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
    task: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Sample every person's answer to this task."),
    ] = None,
) -> None:
    """Draw a blind sample for people to mark; their marks then correct the judge."""
    with opened(study_file) as study:
        if read:
            _read_marks(study, read, study_file)
        else:
            sheet = sheet or study.base / "judge-check.csv"
            _write_sample(study, sheet, task or [])
            say_next("judge-check", study_file, "--read", sheet)


def _write_sample(study: "Study", sheet: Path, tasks: list[str]) -> None:
    from promptdial.workflows.audit.judge_check import finished_run, write_sample

    written = write_sample(study, finished_run(study), sheet, tasks)
    say(
        f"Wrote {counted(written.answers, 'answer')} to {sheet}. "
        "Have someone fill its 'score' column, from 0 to 1."
    )
    if written.all_marked_before:
        say("They all have marks already, which this sheet's would replace.")
    elif not written.needed:
        say("The scores are corrected already. These marks would make them steadier.")
    elif written.needed < written.answers:
        say(
            f"Work from the top: the first {written.needed:,} are enough "
            "to correct the scores, and the rest make them steadier."
        )
    else:
        say("Every row needs a mark before the scores can be corrected.")


def _read_marks(study: "Study", sheet: Path, study_file: Path) -> None:
    from promptdial.report import judge_views
    from promptdial.workflows.audit.judge_check import finished_run, read_marks

    run = finished_run(study)
    read_marks(study, run, sheet)
    agreement = run.agreement()
    if agreement:
        say(judge_views.agreement_sentence(agreement), "")
        for table in (
            judge_views.table_3(agreement).table,
            judge_views.errors_table(agreement),
        ):
            if table.rows:
                say_table(table)
                say("")
    say(*run.notes(run.scores()))
    if run.marks:
        run_again = command("run", study_file)
        say(f"Next: {run_again} (it uses the marks, with no new calls)")
    else:
        say_next("judge-check", study_file)
