"""`check` for a study of wordings: a fresh `stress`, and the gate's decisions on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from promptdial.core.errors import Declined, RunStopped
from promptdial.outputs.folder import OutputFolder
from promptdial.outputs.names import STRESS
from promptdial.outputs.summary_files import SummaryFiles
from promptdial.report.age_sentences import reuse_notes
from promptdial.report.run_record import RunRecord
from promptdial.report.verdict_box import INCOMPLETE
from promptdial.running.comparison_epochs import CheckedEpochs
from promptdial.study.study import Study
from promptdial.workflows.audit.describing import new_record
from promptdial.workflows.check.gate import (
    ExitCode,
    GateDecision,
    exit_code,
    on_whole_study,
)
from promptdial.workflows.check.places import folder_apart_from
from promptdial.workflows.check.resuming import after_a_stop, epoch_of_check
from promptdial.workflows.check.summaries import summary_texts
from promptdial.workflows.check.wording_baseline import WordingBaseline
from promptdial.workflows.check.wording_change import against_baseline
from promptdial.workflows.check.wording_gate import on_effects
from promptdial.workflows.stress.item_points import readings_of
from promptdial.workflows.stress.page import STRESS_FILES
from promptdial.workflows.stress.result import StressResult
from promptdial.workflows.stress.run import (
    PreparedStress,
    ask_wordings,
    prepare_stress,
)
from promptdial.workflows.stress.saving import save_stress
from promptdial.workflows.stress.wordings import COMPARISON

_ONLY_WORDINGS = (
    "Only wordings were checked, and no group of people: the study has no prompts."
)
_STORE_MAY_BE_MISSING = (
    "If people's prompts were imported or collected for its tasks, then the store that "
    "holds them, {store}, was not here, and this check says nothing about them."
)
_TYPICAL_IS_FOR_PEOPLE = (
    "`--accept typical` is for small studies of people, and changes nothing here. "
    "To settle a wording, raise `items` or set a wider `margin`."
)


@dataclass(frozen=True)
class WordingCheck:
    """The gate's decisions on wordings, and the `stress` behind them."""

    decisions: Sequence[GateDecision]
    stress: StressResult | None  # None if it stopped
    record: RunRecord
    scope: str  # what was checked, and what was not
    report: Path
    failure: RunStopped | None = None

    @property
    def next_command(self) -> list[str]:
        """A command with its options, if any would help: mend a loss, or add items."""
        effects = self.stress.effects if self.stress else []
        not_cleared = [effect for effect in effects if not effect.loss_ruled_out]
        code = exit_code(self.decisions)
        if code is ExitCode.CANNOT_TELL:
            needs_items = any(each.open_reason == "few_items" for each in not_cleared)
            return ["plan"] if needs_items else []
        losses = [effect for effect in not_cleared if effect.is_loss]
        if code is ExitCode.PASSED or not losses:
            return []
        if len({effect.model for effect in effects}) == 1:
            return ["fix"]
        return ["fix", "--model", min(losses, key=lambda loss: loss.change).model]


def check_wordings(
    study: Study,
    out: Path | None = None,
    baseline_path: Path | None = None,
    junit: Path | None = None,
    markdown: Path | None = None,
    accept_typical: bool = False,
    *,
    fresh: bool = False,
) -> WordingCheck:
    """Asks every wording afresh, and writes the files of `stress` and both summaries.

    It gates on each wording's loss or, given a baseline, on the change from it.
    """
    baseline = WordingBaseline.read(baseline_path) if baseline_path else None
    folder = folder_apart_from(baseline.path if baseline else None, study, out)
    inputs = study.input_files()
    if baseline:
        inputs.add(baseline.path.resolve())
        inputs |= {baseline.path.with_name(name).resolve() for name in STRESS.heads}
    summaries = SummaryFiles(folder, junit, markdown)
    summaries.check_free(inputs)
    folder.check_free(STRESS_FILES)

    checked = _asked_and_decided(study, folder, baseline, fresh)

    # Whoever reads the summary must know if some answers came before a deploy.
    warnings = reuse_notes(checked.record.reuse, "check", ago=True)
    warnings += checked.record.warnings
    if accept_typical:
        warnings.append(_TYPICAL_IS_FOR_PEOPLE)
    for warning in warnings:
        study.progress.note(warning)
    texts = summary_texts(checked.decisions, warnings, checked.record, checked.scope)
    summaries.write(texts, is_finished=not checked.failure)
    return checked


def _asked_and_decided(
    study: Study,
    folder: OutputFolder,
    baseline: WordingBaseline | None,
    fresh: bool,
) -> WordingCheck:
    unfinished = WordingCheck(
        decisions=on_whole_study("run", INCOMPLETE),
        stress=None,
        record=new_record(study),
        scope=_scope(study),
        report=(folder.path / "stress.html").resolve(),
    )
    try:
        result = _ask_afresh(_prepare(study, baseline), fresh)
    except Declined:
        raise
    except RunStopped as error:
        return replace(unfinished, failure=error)

    save_stress(study, folder, result)
    if baseline:
        decisions = against_baseline(result, baseline, study.settings)
    else:
        decisions = on_effects(result, study.settings)
    return replace(unfinished, decisions=decisions, stress=result, record=result.record)


def _prepare(study: Study, baseline: WordingBaseline | None) -> PreparedStress:
    dispatcher = study.dispatcher(wait=True)
    # A CI log is read by many, so it gets no sample of the user's questions.
    prepared = prepare_stress(study, study.settings.stress, dispatcher, announce=False)
    if baseline:
        baseline.require_comparable(prepared.plan, readings_of(study, prepared.blocks))
    for line in [*prepared.plan.notes, *prepared.plan.account.lines()]:
        study.progress.note(line)
    return prepared


def _ask_afresh(prepared: PreparedStress, fresh: bool) -> StressResult:
    study = prepared.study
    epoch = epoch_of_check(study.store.epochs, fresh)
    try:
        return ask_wordings(prepared, CheckedEpochs(study.store, COMPARISON, epoch))
    except RunStopped as error:
        can_drift = any(block.model.spec.can_drift for block in prepared.blocks)
        if can_drift and not isinstance(error, Declined):
            study.progress.note(after_a_stop(prepared.dispatcher, epoch))
        raise


def _scope(study: Study) -> str:
    """Tasks may be meant for people, whose prompts a fresh checkout does not have."""
    if not study.tasks:
        return _ONLY_WORDINGS
    store = study.store.database.path.name
    return f"{_ONLY_WORDINGS} {_STORE_MAY_BE_MISSING.format(store=store)}"
