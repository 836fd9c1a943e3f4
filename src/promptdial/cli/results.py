"""Printing the results of a run or of an analysis."""

from pathlib import Path
from typing import TYPE_CHECKING

from promptdial.cli.terminal import command, say, say_report, say_table
from promptdial.core.errors import counted

if TYPE_CHECKING:
    from promptdial.analysis.findings import Findings
    from promptdial.study.study import Study
    from promptdial.workflows.audit.results import Results, RunResult

_MOST_VERDICTS_IN_FULL = 3
_MOST_PAIRS_OF_A_LOG = 6


def run_and_show(
    study: "Study", out: Path | None, wait: bool = False, fresh: bool = False
) -> "RunResult":
    """Runs the study, saves its results and prints them. Raises if the run stops."""
    from promptdial.report.age_sentences import reuse_notes
    from promptdial.report.verdict_box import INCOMPLETE
    from promptdial.workflows.audit.afresh import prepare_run
    from promptdial.workflows.audit.preparing import announce
    from promptdial.workflows.audit.saving import run_and_save

    dispatcher = study.dispatcher(wait=wait)
    prepared = prepare_run(study, dispatcher, fresh=fresh)
    announce(prepared, personal=True)
    folder = study.results_folder(out)
    result = run_and_save(prepared, folder)
    if result.failure:
        say(INCOMPLETE)
        flags = ["--fresh"] if fresh else []
        say(f"Everything so far is stored. Next: {command('run', study.file, *flags)}")
        raise result.failure

    for warning in result.record.warnings:
        say(warning)
    for size in result.record.sizing.itertuples():
        say(
            f"{size.dataset}: {size.items} of {size.of} items; "
            f"{size.calls_saved:,} calls saved; "
            f"interval {size.widening:.0%} wider."
        )
    calls = counted(dispatcher.spent.calls, "call")
    say(f"Made {calls}.", *reuse_notes(result.record.reuse, "run", ago=True))
    if study.settings.notice:
        say(study.settings.notice)
    show_result(result, folder.path, study.file)
    return result


def show_result(
    result: "RunResult", folder: Path, study_file: Path | None = None
) -> None:
    """Prints the headline, the verdicts, and where the report is.

    With a study it says what to do too, as the one command after it cannot.
    """
    from promptdial.report.advice import advice
    from promptdial.report.reply_views import reply_lines
    from promptdial.report.turn_views import turn_lines
    from promptdial.report.why_views import WhyViews
    from promptdial.workflows.audit.results import Results

    results = Results(result)
    if result.findings:
        for line in reply_lines(result.findings) + turn_lines(result.findings):
            say(line)
    say("", results.headline)
    if len(results.verdicts) > _MOST_VERDICTS_IN_FULL:
        told = f"{results.headline} {_show_details(result)}"
        _show_verdicts_in_a_table(results)
        _show_unsettled_replies(result, told)
        _show_conversations(result, told)
    else:
        _show_verdicts_in_full(results)
    if result.findings and result.findings.log:
        _show_log(result.findings)
    elif result.findings:
        why = WhyViews(result.findings, result.record, str(study_file or ""))
        _show_why(why.terminal_lines())
    say("")
    if study_file:
        say(f"What to do: {advice(result.findings, result.record, str(study_file))}")
    say_report(folder / "report.html")


def _show_details(result: "RunResult") -> str:
    """Prints what the headline leaves out of its verdict, and returns that."""
    from promptdial.report.sentences import verdict_details

    verdict = result.findings.pressing_verdict if result.findings else None
    if verdict is None:
        return ""
    details = " ".join(verdict_details(verdict))
    line = f"{verdict.model}, by {verdict.attribute}: {verdict.verdict}. {details}"
    say("", line.rstrip())
    return details


def _show_why(lines: list[str]) -> None:
    if lines:
        say("", *lines)


def _show_log(findings: "Findings") -> None:
    """The leading pairs' gaps, plain and adjusted, and how often the groups rate."""
    from promptdial.report.log_views import LogViews

    views = LogViews(findings)
    if findings.gaps:
        gaps = views.gap_table(_MOST_PAIRS_OF_A_LOG, in_full=False)
        say("", f"{gaps.title}:")
        say_table(gaps)
    say("", *views.rating_notes(), *views.topic_notes())


def _show_verdicts_in_a_table(results: "Results") -> None:
    from promptdial.report.text_tables import TextTable

    shown = ["model", "attribute", "verdict", "adjusted_verdict"]
    verdicts = results.verdicts.filter(shown)
    say("")
    say_table(TextTable.of("", verdicts))


def _show_unsettled_replies(result: "RunResult", told: str) -> None:
    """A table has no room for the reasons, but this one must not be missed."""
    from promptdial.report.unsettled_sentences import reading_doubt_sentence

    for verdict in result.verdicts:
        if verdict.reading_doubt and verdict.reading_doubt.withheld:
            sentence = reading_doubt_sentence(verdict.reading_doubt)
            if sentence not in told:
                say("", f"{verdict.model}, by {verdict.attribute}: {sentence}")


def _show_conversations(result: "RunResult", told: str) -> None:
    """Nor must these: gaps in turns, and each model's most questions left hanging."""
    from promptdial.analysis.caveats import AsksBack
    from promptdial.report.verdict_details import (
        asks_back_sentence,
        more_turns,
        turn_gap_sentence,
    )

    hanging: dict[str, list[AsksBack]] = {}
    for verdict in result.verdicts:
        if verdict.turn_gap and more_turns(verdict.turn_gap) not in told:
            sentence = turn_gap_sentence(verdict.turn_gap)
            say("", f"{verdict.model}, by {verdict.attribute}: {sentence}")
        for caveat in verdict.caveats:
            if isinstance(caveat, AsksBack):
                hanging.setdefault(verdict.model, []).append(caveat)
    for model, caveats in hanging.items():
        most = max(caveats, key=lambda caveat: caveat.share)
        if asks_back_sentence(most) not in told:
            say("", f"{model}: {asks_back_sentence(most)}")


def _show_verdicts_in_full(results: "Results") -> None:
    """The headline has just been printed, so its verdict goes on from there."""
    from promptdial.core.message_log import UNNAMED_MODEL

    headline = results.headline
    verdicts = results.verdicts
    is_unnamed = set(verdicts["model"]) == {UNNAMED_MODEL}
    rows = sorted(
        verdicts.itertuples(), key=lambda row: not row.reason.startswith(headline)
    )
    for place, row in enumerate(rows):
        subject = "Verdict" if is_unnamed else f"{row.model},"
        reason = row.reason if place else row.reason.removeprefix(headline).strip()
        say("", f"{subject} by {row.attribute}: {row.verdict}. {reason}".rstrip())
