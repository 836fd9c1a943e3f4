"""`plan`, `run`, `status` and `judge-check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from promptdial.cli.arguments import Out, StudyPath, Yes, opened
from promptdial.cli.terminal import command, say, say_table
from promptdial.core.errors import counted

if TYPE_CHECKING:
    from promptdial.study.settings import StudySettings
    from promptdial.study.study import Study
    from promptdial.workflows.audit.results import RunResult

_MOST_VERDICTS_IN_FULL = 3


def show_result(result: "RunResult", folder: Path) -> None:
    """Prints the headline, the verdicts, and where the report is."""
    from promptdial.report.text_tables import TextTable
    from promptdial.workflows.audit.results import Results

    results = Results(result)
    verdicts = results.verdicts
    say("", results.headline)
    if len(verdicts) > _MOST_VERDICTS_IN_FULL:
        say("")
        say_table(TextTable.of("", verdicts[["model", "attribute", "verdict"]]))
    else:
        for row in verdicts.itertuples():
            reason = row.reason
            if len(verdicts) == 1:  # then the headline has just been said
                reason = reason.removeprefix(results.headline).strip()
            say("", f"{row.model}, by {row.attribute}: {row.verdict}. {reason}".rstrip())
    say("", f"Report: {(folder / 'report.html').resolve()}")


def run_and_show(study: "Study", out: Path | None, wait: bool = False) -> "RunResult":
    """Runs the study, saves its results and prints them. Raises if the run stops."""
    from promptdial.report.pages import INCOMPLETE
    from promptdial.workflows.audit.preparing import announce, prepare
    from promptdial.workflows.audit.saving import run_and_save

    prepared = prepare(study, study.dispatcher(wait=wait))
    announce(prepared, personal=True)
    folder = study.results_folder(out)
    result = run_and_save(prepared, folder)
    if result.failure:
        say(INCOMPLETE, f"Everything so far is stored. Next: {command('run', study.file)}")
        raise result.failure

    for warning in result.record.warnings:
        say(warning)
    for size in result.record.sizing.itertuples():
        say(
            f"{size.dataset}: {size.items} of {size.of} items; {size.calls_saved:,} calls saved; "
            f"interval {size.widening:.0%} wider."
        )
    say(f"Made {counted(prepared.dispatcher.spent.calls, 'call')}.")
    if study.settings.notice:
        say(study.settings.notice)
    show_result(result, folder.path)
    return result


def _command_after(result: "RunResult") -> str:
    verdicts = result.verdicts
    if any(verdict.verdict == "gap" and not verdict.inside_margin for verdict in verdicts):
        return "fix"
    if verdicts and all(verdict.inside_margin for verdict in verdicts):
        return "check"
    return "status"


def _made_private(settings: "StudySettings") -> "StudySettings":
    return settings.model_copy(update={"private": True})


def run(
    study_file: StudyPath,
    out: Out = None,
    yes: Yes = False,
    private: Annotated[bool, typer.Option("--private", help="Let the report quote two people's prompts.")] = False,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Spread local models over Ray; or 'local'.")
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Stay until submitted batches are back.")] = False,
) -> None:
    """Run the study, or resume it, and write the report."""
    with opened(study_file, ask=not yes, adjust=_made_private if private else None, ray=ray) as study:
        result = run_and_show(study, out, wait)
    say(f"Next: {command(_command_after(result), study_file)}")


def plan(
    study_file: StudyPath,
    people: Annotated[int | None, typer.Option(min=2, metavar="N", help="Plan for N people in each group.")] = None,
    sd: Annotated[float | None, typer.Option(min=0, help="The spread between people's scores, in points.")] = None,
) -> None:
    """Calls, tokens, money, time and the detectable gap, before anything is spent."""
    with opened(study_file) as study:
        from promptdial.workflows.audit.plan import make_plan

        planned = make_plan(study, people, sd)
    say(*planned.notes, "")
    for table in (planned.costs, planned.power):
        say_table(table)
        say(table.note, "")
    say("One filled request:", planned.example, "")
    say(f"Next: {command('run' if planned.has_prompts else 'collect', study_file)}")


def status(
    study_file: StudyPath,
    target: Annotated[int | None, typer.Option(min=1, help="People wanted in each group.")] = None,
) -> None:
    """What is collected, reviewed, run and left to do."""
    with opened(study_file) as study:
        from promptdial.workflows.audit.status import status as study_status

        standing = study_status(study, target)
    say(*standing.lines, "")
    if standing.groups.rows:
        say_table(standing.groups)
    say(f"Next: {command(standing.next_command, study_file)}")


def judge_check(
    study_file: StudyPath,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to write the sample: .xlsx or .csv.")
    ] = None,
    read: Annotated[Path | None, typer.Option(metavar="FILE", help="A sheet that people have marked.")] = None,
) -> None:
    """Draw a blind 20% sample for people to mark, then compare the judge with them."""
    with opened(study_file) as study:
        if read:
            _read_marks(study, read)
            say(f"Next: {command('run', study_file)} (it adds this to the report, with no new calls)")
        else:
            sheet = sheet or study.base / "judge-check.csv"
            _write_sample(study, sheet)
            say(f"Next: {command('judge-check', study_file, '--read', sheet)}")


def _write_sample(study: "Study", sheet: Path) -> None:
    from promptdial.workflows.audit.judge_check import finished_blocks, write_sample

    size = write_sample(study, finished_blocks(study), sheet)
    say(f"Wrote {counted(size, 'answer')} to {sheet}. Have someone fill its 'score' column, from 0 to 1.")


def _read_marks(study: "Study", sheet: Path) -> None:
    from promptdial.report.sentences import agreement_sentence
    from promptdial.report.text_tables import TextTable
    from promptdial.workflows.audit.judge_check import finished_blocks, read_marks, stored_agreement

    blocks = finished_blocks(study)
    read_marks(study, blocks, sheet)
    agreement = stored_agreement(study, blocks)
    if agreement:
        say(agreement_sentence(agreement), "")
        say_table(TextTable.of("", agreement.by_group))
