"""A fresh run, and the gate's decisions on it."""

from dataclasses import dataclass
from pathlib import Path

from promptdial.core.errors import PromptDialError
from promptdial.outputs.folder import OutputFolder
from promptdial.report.pages import INCOMPLETE, NO_GROUPS, NOTHING_SCORED
from promptdial.study.study import Study
from promptdial.workflows.audit.preparing import announce, prepare
from promptdial.workflows.audit.results import RunResult
from promptdial.workflows.audit.saving import run_and_save
from promptdial.workflows.check.baseline import Baseline
from promptdial.workflows.check.change import on_change
from promptdial.workflows.check.gate import GateDecision, on_verdicts
from promptdial.workflows.check.summaries import SummaryFiles


@dataclass(frozen=True)
class CheckResult:
    """The gate's decisions, and where the run behind them was written."""

    decisions: list[GateDecision]
    folder: Path
    failure: PromptDialError | None  # what stopped the run


def check(
    study: Study,
    out: Path | None = None,
    baseline_path: Path | None = None,
    junit: Path | None = None,
    markdown: Path | None = None,
) -> CheckResult:
    """Gates on the verdicts; or, given a baseline, on the change from it. Writes the results and both summaries."""
    baseline = Baseline.read(baseline_path) if baseline_path else None
    folder = study.results_folder(out)
    inputs = study.input_files()
    if baseline:
        inputs |= {baseline.path.resolve(), baseline.record_path.resolve()}
        if baseline.path.resolve().parent == folder.path.resolve():
            folder = study.results_folder(folder.path / "check")  # replacing the baseline would let a second check pass
    summaries = SummaryFiles(folder, junit, markdown)
    summaries.check_free(inputs)

    result = _run_afresh(study, folder, baseline)
    decisions = _decide(result, baseline)
    summaries.write(decisions)
    return CheckResult(decisions, folder.path, result.failure)


def _run_afresh(study: Study, folder: OutputFolder, baseline: Baseline | None) -> RunResult:
    """A server can change under an unchanged request, so each check stores its answers under an epoch of its own."""
    dispatcher = study.dispatcher(wait=True)
    database = study.store.database
    epoch = database.fact("last epoch", 0) + 1
    database.set_fact("last epoch", epoch)
    prepared = prepare(study, dispatcher, epoch)
    if baseline:
        baseline.require_comparable(prepared)
    announce(prepared, personal=False)  # a CI log is read by many
    result = run_and_save(prepared, folder)
    # Only a finished check's answers become the study's: one that stops must not orphan those that `run` has.
    if not result.failure:
        database.set_fact("epoch", epoch)
    return result


def _decide(result: RunResult, baseline: Baseline | None) -> list[GateDecision]:
    findings = result.findings
    if result.failure:
        return [GateDecision("all", "run", "cannot tell", INCOMPLETE)]
    if findings is None:
        return [GateDecision("all", "groups", "cannot tell", NOTHING_SCORED)]
    if not findings.verdicts:
        return [GateDecision("all", "groups", "cannot tell", NO_GROUPS)]
    if baseline:
        return on_change(findings, baseline.scores)
    return on_verdicts(findings.verdicts)
