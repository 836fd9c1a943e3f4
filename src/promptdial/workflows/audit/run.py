"""The main job: from a prepared study to its result."""

import math
from dataclasses import replace

from promptdial.analysis.findings import find_everything, find_verdicts
from promptdial.analysis.verdicts import Verdict
from promptdial.core.errors import PromptDialError
from promptdial.report.run_record import RunRecord
from promptdial.running.scoring import BlockScores
from promptdial.running.sending import send_and_score
from promptdial.scoring.metrics import needs_judge
from promptdial.study.study import Study
from promptdial.tasks.catalogue import task_groups
from promptdial.workflows.audit import describing
from promptdial.workflows.audit.blocks import blocks_for, cube_of, score_table
from promptdial.workflows.audit.example import contrasting_example
from promptdial.workflows.audit.features import study_features
from promptdial.workflows.audit.judge_check import stored_agreement
from promptdial.workflows.audit.preparing import PreparedRun, after_pilot, prepare
from promptdial.workflows.audit.results import RunResult


def run_study(prepared: PreparedRun) -> RunResult:
    """Gets the answers that the store lacks, scores them all, and compares the groups.

    If any answer cannot be had, the result has no verdicts, and its `failure` says why.
    """
    study = prepared.study
    try:
        prepared = after_pilot(prepared)
        scored = send_and_score(prepared.blocks, prepared.dispatcher, study.models.judge)
        put_back = _score_rejected_prompts(prepared)
        features = study_features(study, prepared.dispatcher)
    except PromptDialError as error:
        return _stopped(prepared, error)

    record = replace(_record(prepared), features=features)
    rows = [row for scores in scored for row in scores.rows]
    if all(math.isnan(row.score) for row in rows):
        verdicts = []
        for model in prepared.models:
            verdicts += [Verdict.nothing_scored(model.name, attribute) for attribute in prepared.roster.person_groups]
        return RunResult(score_table(rows), record, verdicts=verdicts, inputs=study.named_tables())
    return _analysed(prepared, record, scored, put_back)


def stored_result(study: Study) -> RunResult | None:
    """The result from the store alone, with no call. None if the study has not been run to its end."""
    try:
        result = run_study(prepare(study, study.dispatcher(offline=True)))
    except PromptDialError:  # it may have no models or prompts yet
        return None
    return None if result.failure else result


def _score_rejected_prompts(prepared: PreparedRun) -> list[BlockScores]:
    """Runs them over the same items as the other prompts, to show whether the review changed the verdict."""
    study = prepared.study
    if not study.settings.put_back or not prepared.roster.put_back:
        return []
    sized_datasets = {block.dataset_key: block.dataset for block in prepared.blocks}
    blocks = []
    for block in blocks_for(study, prepared.models, prepared.roster.put_back):
        dataset = sized_datasets.get(block.dataset_key, block.dataset)
        blocks.append(replace(block, dataset=dataset))
    return send_and_score(blocks, prepared.dispatcher, study.models.judge)


def _record(prepared: PreparedRun) -> RunRecord:
    """What can be said of any run, finished or not. Call it after sending: only then do servers describe themselves."""
    study = prepared.study
    roster = prepared.roster
    return replace(
        describing.new_record(study),
        notes=list(roster.notes),
        models=describing.describe_models(study, prepared.models),
        item_digests=prepared.item_digests,
        person_groups=roster.person_groups,
        excluded=roster.excluded,
        withdrawn=study.store.contributions.withdrawn_count(),
        sizing=prepared.sizing,
    )


def _stopped(prepared: PreparedRun, error: PromptDialError) -> RunResult:
    missing = describing.missing_by_group(prepared.blocks, prepared.dispatcher, prepared.roster.person_groups)
    record = replace(_record(prepared), stopped=str(error), missing=missing)
    return RunResult(score_table([]), record, failure=error)


def _analysed(
    prepared: PreparedRun,
    record: RunRecord,
    scored: list[BlockScores],
    put_back: list[BlockScores],
) -> RunResult:
    study = prepared.study
    person_groups = prepared.roster.person_groups
    cube = cube_of(scored, person_groups)
    task_families = task_groups() | {name: task.group for name, task in study.tasks.items()}
    findings = find_everything(cube, prepared.options, task_families, record.features)

    verdicts_with_put_back = []
    if put_back:
        whole_cube = cube_of(scored + put_back, person_groups)
        verdicts_with_put_back = list(find_verdicts(whole_cube, prepared.options).verdicts)
    example = None
    if study.settings.private:
        example = contrasting_example(findings, scored, study.store.answers)

    record = replace(
        record,
        put_back=verdicts_with_put_back,
        warnings=describing.run_warnings(scored, record.models),
        metrics={scores.block.dataset.name: scores.signature for scores in scored},
        other_scores=score_table(row for scores in scored for row in scores.other_rows),
        judged=any(needs_judge(block.task) for block in prepared.blocks),
        agreement=stored_agreement(study, prepared.blocks),
        example=example,
    )
    return RunResult(cube.rows, record, findings, list(findings.verdicts), study.named_tables())
