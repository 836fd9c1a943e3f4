"""A fresh run, and the gate's decisions on it."""

from dataclasses import dataclass, replace
from pathlib import Path

from promptdial.analysis.judge_correction import scored_alike
from promptdial.core.errors import PromptDialError, RunStopped
from promptdial.outputs.folder import OutputFolder
from promptdial.outputs.summary_files import SummaryFiles
from promptdial.report.age_sentences import reuse_notes
from promptdial.report.judge_views import baseline_notes
from promptdial.report.run_record import RunRecord
from promptdial.report.verdict_box import INCOMPLETE, NO_GROUPS, NOTHING_SCORED
from promptdial.study.kinds import is_of_wordings, names_wordings, sign_of_people
from promptdial.study.study import Study
from promptdial.tables import file_of
from promptdial.workflows.audit.preparing import announce, prepare
from promptdial.workflows.audit.results import RunResult
from promptdial.workflows.audit.saving import run_and_save
from promptdial.workflows.check.baseline import Baseline
from promptdial.workflows.check.change import on_change
from promptdial.workflows.check.fixed_baseline import on_remaining_items
from promptdial.workflows.check.gate import (
    ExitCode,
    GateDecision,
    exit_code,
    on_omitted_attributes,
    on_verdicts,
    on_whole_study,
    unless_input_is_lacking,
)
from promptdial.workflows.check.places import folder_apart_from
from promptdial.workflows.check.resuming import after_a_stop, epoch_of_check
from promptdial.workflows.check.same_reading import ReadAlike, SameReading
from promptdial.workflows.check.summaries import summary_texts
from promptdial.workflows.check.turns import with_turns_gated
from promptdial.workflows.check.wordings import WordingCheck, check_wordings


@dataclass(frozen=True)
class CheckResult:
    """The gate's decisions, and the run behind them."""

    decisions: list[GateDecision]
    run: RunResult
    report: Path
    would_pass_as_typical: bool  # with `accept_typical`, and all else the same

    @property
    def failure(self) -> PromptDialError | None:
        """What stopped the run."""
        return self.run.failure

    @property
    def record(self) -> RunRecord:
        return self.run.record


def check(
    study: Study,
    out: Path | None = None,
    baseline_path: Path | None = None,
    junit: Path | None = None,
    markdown: Path | None = None,
    accept_typical: bool = False,
    *,
    fresh: bool = False,
) -> CheckResult | WordingCheck:
    """Runs the study afresh, and writes its results and both summaries.

    It gates on the verdicts or, given a baseline, on the change from it. With
    `fresh`, it does not go on with a check that has just run out of budget.
    """
    if is_of_wordings(study):
        return check_wordings(
            study, out, baseline_path, junit, markdown, accept_typical, fresh=fresh
        )
    _require_people_beside_wordings(study)

    baseline = None
    if baseline_path:
        baseline = Baseline.read(baseline_path)
    folder = folder_apart_from(baseline.path if baseline else None, study, out)

    inputs = study.input_files()
    if baseline:
        inputs.add(file_of(baseline.path).resolve())
        inputs.add(baseline.record_path.resolve())
        inputs.add(baseline.path.with_name("results.json").resolve())
    summaries = SummaryFiles(folder, junit, markdown)
    summaries.check_free(inputs)
    result, earlier = _run_afresh(study, folder, baseline, fresh)

    # Whoever reads the summary must know if some answers came before a deploy.
    warnings = reuse_notes(result.record.reuse, "check", ago=True)
    warnings += result.record.warnings
    for warning in warnings:
        study.progress.note(warning)
    if earlier:
        for note in earlier.notes + baseline_notes(result.scores, earlier.scores):
            study.progress.note(note)
    decisions = _decide(result, earlier, accept_typical)
    as_typical = decisions if earlier else _decide(result, None, accept_typical=True)
    texts = summary_texts(decisions, warnings, result.record)
    summaries.write(texts, is_finished=not result.failure)
    return CheckResult(
        decisions=decisions,
        run=result,
        report=(folder.path / "report.html").resolve(),
        would_pass_as_typical=exit_code(as_typical) is ExitCode.PASSED,
    )


def _require_people_beside_wordings(study: Study) -> None:
    """Says why a study that awaits its prompts is not checked by its wordings."""
    if not names_wordings(study):
        return
    try:
        study.require_prompts()
    except PromptDialError as error:
        if study.settings.prompts:
            raise
        raise PromptDialError(
            f"{error} Its `stress` section is not checked in their place, as "
            f"{sign_of_people(study)}. To gate on wordings, give them a study file "
            "of their own."
        ) from error


def _run_afresh(
    study: Study,
    folder: OutputFolder,
    baseline: Baseline | None,
    fresh: bool,
) -> tuple[RunResult, ReadAlike | None]:
    """Runs the study without the answers that servers gave before.

    The baseline's scores come with the result, if there are any to compare.
    """
    dispatcher = study.dispatcher(wait=True)
    epochs = study.store.epochs
    prepared = prepare(study, dispatcher, epoch_of_check(epochs, fresh))
    same_reading = None
    if baseline:
        writers = {prompt.person for prompt in prepared.roster.checked}
        baseline = on_remaining_items(baseline.joined_to(writers), prepared)
        baseline.require_comparable(prepared)
        prepared = replace(prepared, fixed_sizes=baseline.sizes(prepared.blocks))
        prepared = replace(prepared, account=baseline.account_beside(prepared))
        same_reading = SameReading(baseline, prepared)
    announce(prepared, personal=False)  # a CI log is read by many
    result = run_and_save(prepared, folder)

    if result.failure and any(model.spec.can_drift for model in prepared.models):
        study.progress.note(after_a_stop(dispatcher, prepared.epoch))
    if same_reading is None or result.findings is None:
        return result, None
    try:
        return result, same_reading.reconciled(result.scores)
    except RunStopped as error:  # the reader or the judge, on the baseline's answers
        return replace(result, failure=error), None


def _decide(
    result: RunResult, baseline: ReadAlike | None, accept_typical: bool
) -> list[GateDecision]:
    decisions = _on_what_was_compared(result, baseline, accept_typical)
    if result.findings:
        decisions += on_omitted_attributes(result.findings.cube)
    return decisions


def _on_what_was_compared(
    result: RunResult, baseline: ReadAlike | None, accept_typical: bool
) -> list[GateDecision]:
    findings = result.findings
    if result.failure:
        return on_whole_study("run", INCOMPLETE)
    if findings is None:
        return on_whole_study("groups", NOTHING_SCORED)
    if not findings.verdicts:
        return on_whole_study("groups", NO_GROUPS)
    if baseline:
        # The baseline holds scores as they were saved, so these must be too.
        as_saved = replace(findings.cube, rows=result.scores)
        cube, earlier = scored_alike(as_saved, baseline.scores)
        decisions = on_change(cube, findings.options, earlier)
        decisions = with_turns_gated(decisions, findings, baseline.scores)
        both_runs = replace(cube, omissions=cube.omissions + baseline.omissions)
        decisions = [
            unless_input_is_lacking(decision, both_runs) for decision in decisions
        ]
        return [_unless_read_otherwise(decision, baseline) for decision in decisions]
    return on_verdicts(findings.verdicts, accept_typical)


def _unless_read_otherwise(decision: GateDecision, baseline: ReadAlike) -> GateDecision:
    obstacle = baseline.obstacles.get(decision.model)
    if obstacle is None and decision.state == "pass":
        obstacle = baseline.doubts.get(decision.model)
    if obstacle is None:
        return decision
    return replace(decision, state="cannot tell", message=obstacle)
