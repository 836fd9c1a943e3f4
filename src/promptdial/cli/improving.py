"""`stress`, `fix` and `check`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from promptdial.cli.terminal import Out, StudyPath, Yes, command, opened, say, say_table


def stress(
    study_file: StudyPath,
    prompt: Annotated[str | None, typer.Option(help="The prompt to vary by rule.")] = None,
    task: Annotated[str | None, typer.Option(help="Its task, if the study has several.")] = None,
    pairs: Annotated[Path | None, typer.Option(metavar="FILE", help="A column per wording, and 'answer'.")] = None,
    out: Out = None,
    yes: Yes = False,
) -> None:
    """Test wordings, with no participants."""
    with opened(study_file, ask=not yes) as study:
        from promptdial.workflows.stress import run as stressing
        from promptdial.workflows.stress.page import STRESS_FILES

        given = {"prompt": prompt, "task": task, "pairs": pairs and str(pairs.resolve())}
        chosen = ({"pairs": None} if prompt else {}) | {key: value for key, value in given.items() if value}
        folder = study.results_folder(out)
        folder.check_free(STRESS_FILES)
        report = stressing.stress(study, study.settings.stress.model_copy(update=chosen))
        page, *_ = folder.write(report.files())
    say(*report.record.notes, *report.record.warnings, "")
    say_table(report.table.columns, report.table.rows)
    say("", report.headline, "This is a test of wordings, not of people.", f"Report: {page.resolve()}")
    say(f"Next: {command('collect', study_file)}, to learn how people fare")


class Aim(StrEnum):
    auto = "auto"
    gap = "gap"
    spread = "spread"


def fix(
    study_file: StudyPath,
    model: Annotated[str | None, typer.Option(help="The model to mend; by default the first.")] = None,
    aim: Annotated[Aim, typer.Option(help="auto: the gap, if the first half of the people show one.")] = Aim.auto,
    out: Out = None,
    yes: Yes = False,
) -> None:
    """Choose a remedy on half the people, and confirm it on the rest."""
    with opened(study_file, ask=not yes) as study:
        from promptdial.workflows.fix import trials as fixing
        from promptdial.workflows.fix.page import FIX_FILES

        folder = study.results_folder(out)
        folder.check_free(FIX_FILES)
        report = fixing.fix(study, model, aim)
        study.store.outputs.record(written := folder.write(report.files()), "results")
    say(*report.record.warnings)
    for table in reversed(report.tables):
        say("", table.title)
        say_table(table.columns, table.rows)
    say("", report.headline, f"Report: {written[0].resolve()}")
    step = "apply it to your assistant, then run" if report.confirmed else "list others under `remedies`, then run"
    say(f"Next: {step}: {command('check' if report.confirmed else 'fix', study_file)}")


def check(
    study_file: StudyPath,
    baseline: Annotated[
        Path | None, typer.Option(metavar="RESULTS", help="Gate on the change from these results.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="By default check.xml among the results.")] = None,
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default check.md among the results.")
    ] = None,
    out: Out = None,
    yes: Yes = False,
) -> None:
    """The CI gate: exits 0 to pass, 1 to fail, 3 if it cannot tell."""
    with opened(study_file, ask=not yes) as study:
        from promptdial.workflows.check import run as checking
        from promptdial.workflows.check import summaries as ci
        from promptdial.workflows.check.gate import exit_code

        folder, saved = study.results_folder(out), baseline and checking.baseline_file(baseline)
        if saved and saved.resolve().parent == folder.path.resolve():
            folder = study.results_folder(folder.path / "check")  # replacing the baseline would let a second check pass
        baseline_files = {saved.resolve(), saved.with_name("results.json").resolve()} if saved else set()
        summaries = checking.SummaryFiles(folder, junit, markdown)
        summaries.check_free(study.input_files() | baseline_files)
        cases, failure = checking.check(study, folder, saved)
    summaries.write(cases)
    if failure:
        raise failure
    code = exit_code(cases)
    say(*(f"{case.model}, by {case.attribute}: {case.state}. {case.message}" for case in cases))
    say(f"Check {ci.OUTCOMES[code]}. Report: {(folder.path / 'report.html').resolve()}")
    say(f"Next: {command({0: 'export', 1: 'fix', 3: 'status'}[code], study_file)}")
    raise typer.Exit(code)
