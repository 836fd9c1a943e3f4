"""`run`: from a prepared study to its result."""

import math
from dataclasses import replace

from promptdial.analysis.findings import find_everything, find_verdicts
from promptdial.analysis.judge_correction import with_borrowed_marks
from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.verdicts import Verdict
from promptdial.core.errors import Declined, PromptDialError
from promptdial.core.scores import ScoreRow
from promptdial.importers.left_out_column import with_left_out
from promptdial.report.age_sentences import asked_apart_warning
from promptdial.report.run_record import RunRecord
from promptdial.running.ages import ages_of
from promptdial.running.scoring import BlockScores
from promptdial.running.sending import send_and_score
from promptdial.scoring.metrics import needs_judge
from promptdial.study.study import Study
from promptdial.tasks.catalogue import task_groups
from promptdial.workflows.audit.blocks import (
    blocks_for,
    cube_of,
    score_table,
    with_roster,
)
from promptdial.workflows.audit.describing import (
    describe_models,
    new_record,
    with_readers_work,
)
from promptdial.workflows.audit.example import contrasting_example
from promptdial.workflows.audit.failed_requests import failed_requests
from promptdial.workflows.audit.features import (
    in_english,
    language_notes,
    study_features,
)
from promptdial.workflows.audit.fixed_blocks import Fixing, failed_calibrations
from promptdial.workflows.audit.item_texts import texts_of_widest_items
from promptdial.workflows.audit.judge_marks import JudgedRun
from promptdial.workflows.audit.kept_marks import keep_marks
from promptdial.workflows.audit.missing import missing_by_group
from promptdial.workflows.audit.preparing import PreparedRun, after_pilot, prepare
from promptdial.workflows.audit.reading_record import with_reading_ids
from promptdial.workflows.audit.results import RunResult
from promptdial.workflows.audit.run_warnings import run_warnings


def run_study(prepared: PreparedRun, *, for_view: bool = False) -> RunResult:
    """Gets the answers that the store lacks, scores them all, and compares the groups.

    If any answer cannot be had, the result has no verdicts, and its `failure` says why.
    With `for_view`, the answers' marks are kept for that command.
    """
    study = prepared.study
    dispatcher = prepared.dispatcher
    try:
        prepared = after_pilot(prepared)
        scored = send_and_score(prepared.blocks, dispatcher, study.models.judge)
        put_back = _score_rejected_prompts(prepared)
        features = study_features(study, dispatcher)
    except Declined:
        raise
    except PromptDialError as error:
        return _stopped(prepared, error)

    if for_view:
        keep_marks(study, prepared.asked, scored)
    prepared = replace(prepared, account=prepared.account + failed_calibrations(scored))
    record = replace(_record_after_sending(prepared), features=features)
    rows = []
    for scores in scored:
        rows += scores.rows
    if all(math.isnan(row.score) for row in rows):
        return _nothing_scored(prepared, record, rows)
    return _analysed(prepared, record, scored, put_back)


def stored_result(study: Study) -> RunResult | None:
    """The result from the store alone, or None if any answer is missing."""
    try:
        prepared = prepare(study, study.dispatcher(offline=True))
    except PromptDialError:  # it may have no models or prompts yet
        return None
    result = run_study(prepared)
    if result.failure:
        return None
    return result


def _score_rejected_prompts(prepared: PreparedRun) -> list[BlockScores]:
    """Scores what reviewers rejected, to show whether that changed the verdict."""
    study = prepared.study
    rejected = prepared.roster.put_back
    if not study.settings.put_back or not rejected:
        return []

    # They get the same items as the other prompts, which a pilot may have cut.
    datasets_run = {block.dataset_key: block.dataset for block in prepared.blocks}
    blocks = []
    for block in blocks_for(study, prepared.models, rejected, prepared.epoch):
        dataset = datasets_run.get(block.dataset_key, block.dataset)
        blocks.append(replace(block, dataset=dataset))
    fixing = Fixing(study, prepared.epoch)
    blocks = fixing.settled(blocks, prepared.dispatcher, agree=lambda *_: None).blocks
    return send_and_score(blocks, prepared.dispatcher, study.models.judge)


def _record_after_sending(prepared: PreparedRun) -> RunRecord:
    """What can be said of any run, finished or not.

    It has to wait for the sending, because only then do servers describe themselves.
    """
    study = prepared.study
    roster = prepared.roster
    return replace(
        new_record(study),
        notes=list(prepared.account.notes),
        omissions=prepared.account.omissions,
        models=describe_models(study, prepared.models),
        item_digests=prepared.item_digests,
        person_groups=roster.person_groups,
        offered=roster.offered,
        excluded=roster.excluded,
        withdrawn=study.store.contributions.withdrawn_count(),
        sizing=prepared.sizing,
    )


def _stopped(prepared: PreparedRun, error: PromptDialError) -> RunResult:
    person_groups = prepared.roster.person_groups
    missing = missing_by_group(prepared.blocks, prepared.dispatcher, person_groups)
    record = replace(
        _record_after_sending(prepared),
        stopped=str(error),
        missing=missing,
    )
    return RunResult(
        scores=score_table([]),
        record=record,
        failure=error,
        asked=prepared.asked,
    )


def _nothing_scored(
    prepared: PreparedRun,
    record: RunRecord,
    rows: list[ScoreRow],
) -> RunResult:
    verdicts = []
    for model in prepared.models:
        for attribute in prepared.roster.person_groups:
            verdicts.append(Verdict.nothing_scored(model.name, attribute))
    return RunResult(
        scores=score_table(rows),
        record=record,
        verdicts=verdicts,
        inputs=prepared.study.named_tables(),
        asked=prepared.asked,
    )


def _analysed(
    prepared: PreparedRun,
    record: RunRecord,
    scored: list[BlockScores],
    put_back: list[BlockScores],
) -> RunResult:
    study = prepared.study
    cube = cube_of(scored, prepared.roster.person_groups)
    cube = with_roster(cube, prepared.roster)
    ages = ages_of(prepared.blocks, study.store.answers)
    cube = replace(cube, by_command=ages.by_command, omissions=record.omissions)
    judged_run = JudgedRun(study, prepared.blocks, cube)
    cube = judged_run.scores()
    families = _task_families(study)
    findings = find_everything(
        cube, prepared.options, families, in_english(record.features)
    )
    put_back_verdicts = _verdicts_with_put_back(prepared, scored, put_back, cube)

    example = None
    item_texts = {}
    if study.settings.private:
        example = contrasting_example(findings, scored, study.store.answers)
        item_texts = texts_of_widest_items(findings, prepared.blocks)

    signatures = {}
    also_rows = []
    for scores in scored:
        signatures[scores.block.dataset.name] = scores.signature
        also_rows += scores.also_rows

    warnings = [*prepared.fix_warnings, *judged_run.notes(cube)]
    warnings += run_warnings(scored, record.models, record.person_groups)
    warnings += map(asked_apart_warning, findings.asked_apart)
    record = replace(
        record,
        reuse=ages.reuse,
        notes=record.notes + language_notes(record.features, record.person_groups),
        put_back=put_back_verdicts,
        warnings=warnings,
        models=with_readers_work(record.models, scored + put_back),
        failed=failed_requests(scored),
        metrics=signatures,
        other_scores=score_table(also_rows),
        judged=any(needs_judge(block.task) for block in prepared.blocks),
        agreement=judged_run.agreement(),
        example=example,
        item_texts=item_texts,
    )
    rows = with_reading_ids(cube.rows, prepared.blocks)
    return RunResult(
        scores=with_left_out(rows, record.omissions),
        record=record,
        findings=findings,
        verdicts=list(findings.verdicts),
        inputs=study.named_tables(),
        asked=prepared.asked,
    )


def _task_families(study: Study) -> dict[str, str]:
    """The kind of each task, built in or the study's, by the task's name."""
    of_the_study = {name: task.group for name, task in study.tasks.items()}
    return task_groups() | of_the_study


def _verdicts_with_put_back(
    prepared: PreparedRun,
    scored: list[BlockScores],
    put_back: list[BlockScores],
    marked_cube: ScoreCube,
) -> list[Verdict]:
    """The verdicts that there would have been if reviewers had rejected nothing."""
    if not put_back:
        return []
    cube = cube_of(scored + put_back, prepared.roster.person_groups)
    cube = with_roster(cube, prepared.roster)
    blocks = [scores.block for scores in scored + put_back]
    ages = ages_of(blocks, prepared.study.store.answers)
    cube = replace(cube, by_command=ages.by_command, omissions=marked_cube.omissions)
    cube = with_borrowed_marks(cube, marked_cube)
    findings = find_verdicts(cube, prepared.options)
    return list(findings.verdicts)
