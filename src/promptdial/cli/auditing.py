"""`plan`, `run`, `analyze` and `judge-check`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from promptdial.cli.terminal import Out, StudyPath, Terminal, Yes, command, opened, say, say_table
from promptdial.core.errors import PromptDialError, counted

if TYPE_CHECKING:
    from promptdial.outputs.folder import OutputFolder
    from promptdial.study.study import Study
    from promptdial.workflows.audit.results import Results

_VERDICTS_IN_FULL = 3


def show_results(results: "Results", folder: Path) -> None:
    verdicts = results.verdicts
    say("", results.headline)
    if len(verdicts) > _VERDICTS_IN_FULL:
        say("")
        say_table(["model", "attribute", "verdict"], verdicts[["model", "attribute", "verdict"]].to_numpy().tolist())
    else:
        for row in verdicts.itertuples():
            reason = row.reason.removeprefix(results.headline).strip() if len(verdicts) == 1 else row.reason
            say("", f"{row.model}, by {row.attribute}: {row.verdict}. {reason}".rstrip())
    say("", f"Report: {(folder / 'report.html').resolve()}")


def audit_and_save(study: "Study", folder: "OutputFolder", wait: bool = False) -> "Results":
    from promptdial.workflows.audit.run import Audit, check_room_for_results, save

    audit = Audit(study, study.dispatcher(wait=wait))
    check_room_for_results(study, folder)
    audit.announce()
    results = audit.results()
    save(study, results, folder)
    if audit.failure:
        say(results.headline, f"Everything so far is stored. Next: {command('run', study.path)}")
        raise audit.failure
    for warning in audit.record.warnings:
        say(warning)
    for row in audit.record.sizing.itertuples():
        say(
            f"{row.dataset}: {row.items} of {row.of} items; {row.calls_saved:,} calls saved; "
            f"interval {row.widening:.0%} wider."
        )
    say(f"Made {counted(audit.dispatcher.spent.calls, 'call')}.", *filter(None, [study.settings.notice]))
    show_results(results, folder.path)
    return results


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
    with opened(study_file, ask=not yes) as study:
        study.ray = ray
        study.settings.private |= private
        verdicts = audit_and_save(study, study.results_folder(out), wait=wait).verdicts
    to_mend = ((verdicts["verdict"] == "gap") & ~verdicts["inside_margin"].astype(bool)).any()
    settled = len(verdicts) and verdicts["inside_margin"].all()
    say(f"Next: {command('fix' if to_mend else 'check' if settled else 'status', study_file)}")


def plan(
    study_file: StudyPath,
    people: Annotated[int | None, typer.Option(min=2, metavar="N", help="Plan for N people in each group.")] = None,
    sd: Annotated[float | None, typer.Option(min=0, help="The spread between people's scores, in points.")] = None,
) -> None:
    """Calls, tokens, money, time and the detectable gap, before anything is spent."""
    with opened(study_file) as study:
        from promptdial.workflows.audit.plan import make_plan

        found = make_plan(study, people, sd)
    say(*found.notes, "")
    say_table(found.costs.columns, found.costs.rows)
    say(found.costs.note, "")
    say_table(found.power.columns, found.power.rows)
    say(found.power.note, "", "One filled request:", found.example, "")
    say(f"Next: {command('run' if found.has_prompts else 'collect', study_file)}")


class WideColumns(StrEnum):
    tasks = "tasks"
    models = "models"


def analyze(
    scores: Annotated[Path, typer.Argument(help="A table of scores, an lm-eval or Inspect log, or a folder of logs.")],
    people: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Ids and groups. Without it: sensitivity only.")
    ] = None,
    prompts: Annotated[Path | None, typer.Option(metavar="FILE", help="The prompts, to analyse their wording.")] = None,
    out: Out = None,
    margin: Annotated[float, typer.Option(help="The largest gap that you accept, in points.")] = 5,
    shuffles: int = 9999,
    seed: int = 0,
    attribute: Annotated[list[str] | None, typer.Option(help="Compare by this column; may be repeated.")] = None,
    primary: Annotated[str | None, typer.Option(help="The attribute that you chose beforehand.")] = None,
    intersect: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Also compare by two attributes at once.")
    ] = None,
    per_task: Annotated[bool, typer.Option("--per-task", help="Demand the margin of every task.")] = False,
    scale: Annotated[
        tuple[float, float] | None, typer.Option(metavar="WORST BEST", help="For ratings and errors.")
    ] = None,
    metric: Annotated[list[str] | None, typer.Option(help="The metric that decides, where there are several.")] = None,
    columns: Annotated[WideColumns, typer.Option(help="What the columns of a wide table are.")] = WideColumns.tasks,
    person_field: Annotated[str | None, typer.Option(help="The field or column that names the author.")] = None,
    task_pattern: Annotated[str | None, typer.Option(help="Where a log's task name does: '{task}_{person}'.")] = None,
    l1_only: Annotated[bool, typer.Option("--l1-only", help="The paper's L1 restriction, for its tables.")] = False,
    trim_outliers: Annotated[bool, typer.Option("--trim-outliers", help="Its authors' trim, for its tables.")] = False,
) -> None:
    """The analysis and report for scores from anywhere. Needs no model."""
    from promptdial.analysis.options import AnalysisOptions
    from promptdial.core.schema import checked
    from promptdial.importers.eval_logs import Authorship
    from promptdial.importers.groups import Grouping
    from promptdial.importers.scores import ScoreLayout
    from promptdial.workflows.audit.analyze import analyse

    if any(pair.count(",") != 1 for pair in intersect or []):
        raise PromptDialError("--intersect takes two attributes with a comma between them, such as language,age.")
    chosen = {"margin": margin, "shuffles": shuffles, "seed": seed, "primary": primary, "per_task": per_task}
    options = checked(
        AnalysisOptions, chosen | {"paper": {"l1_only": l1_only, "trim_outliers": trim_outliers}}, "analyze"
    )
    pairs = [pair.split(",") for pair in intersect or []]
    grouping = checked(Grouping, {"attributes": attribute or None, "intersections": pairs}, "analyze")
    reading = ScoreLayout(
        scale, tuple(metric or ()), columns is WideColumns.models, Authorship(person_field, task_pattern)
    )
    results = analyse(scores, people, prompts, options, grouping, reading, Terminal())
    results.save(folder := out or Path("results"))
    show_results(results, folder)
    say("Next: read the report; `promptdial init` starts a study in which to test fixes.")


def judge_check(
    study_file: StudyPath,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to write the sample: .xlsx or .csv.")
    ] = None,
    read: Annotated[Path | None, typer.Option(metavar="FILE", help="A sheet that people have marked.")] = None,
) -> None:
    """Draw a blind 20% sample for people to mark, then compare the judge with them."""
    with opened(study_file) as study:
        from promptdial.report.sentences import agreement_sentence
        from promptdial.report.text_tables import TextTable
        from promptdial.workflows.audit import judge_check as checking
        from promptdial.workflows.audit.run import Audit

        audit = Audit(study, study.dispatcher(offline=True))
        audit.tallies()
        if read is None:
            sheet = sheet or study.base / "judge-check.csv"
            size = checking.write_sample(study, audit.blocks, audit.dispatcher, sheet)
            say(f"Wrote {counted(size, 'answer')} to {sheet}. Have someone fill its 'score' column, from 0 to 1.")
            say(f"Next: {command('judge-check', study_file, '--read', sheet)}")
            return
        checking.read_marks(study, audit.blocks, audit.dispatcher, read)
        if agreement := checking.stored_agreement(study, audit.blocks, audit.dispatcher):
            table = TextTable.of("", agreement.by_group)
            say(agreement_sentence(agreement), "")
            say_table(table.columns, table.rows)
    say(f"Next: {command('run', study_file)} (it adds this to the report, with no new calls)")
