"""Asking every model each wording of the same items."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from promptdial.core.reuse import Reuse
from promptdial.core.scores import ScoreRow
from promptdial.report.omission_views import left_out_sentence
from promptdial.running.comparison_epochs import ComparisonEpochs
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, by_model
from promptdial.running.interleaving import across_prompts
from promptdial.running.scoring import BlockScores
from promptdial.running.side_by_side import SideBySide, judge_in
from promptdial.stats.items import prompt_sensi_score
from promptdial.study.kinds import is_of_wordings
from promptdial.study.settings import StressSettings
from promptdial.study.study import Study
from promptdial.workflows.audit.describing import (
    describe_models,
    new_record,
    with_readers_work,
)
from promptdial.workflows.audit.fixed_blocks import Settled, failed_calibrations
from promptdial.workflows.audit.kept_marks import keep_marks
from promptdial.workflows.audit.run_warnings import run_warnings
from promptdial.workflows.stress.asked import asked_wordings, note_options
from promptdial.workflows.stress.blocks import blocks_of, wording_scores
from promptdial.workflows.stress.doubts import (
    turn_warnings,
    unsettled_warnings,
    warnings_on_items,
)
from promptdial.workflows.stress.effects import (
    compare_wordings,
)
from promptdial.workflows.stress.fixes import settle
from promptdial.workflows.stress.flips import pairs_to_show
from promptdial.workflows.stress.item_points import readings_of
from promptdial.workflows.stress.posix import measure_posix
from promptdial.workflows.stress.result import StressResult, WordingKey
from promptdial.workflows.stress.sources import wordings_to_ask
from promptdial.workflows.stress.wordings import COMPARISON, StressPlan, wording_of

STAGE = "wordings"  # of the `COMPARISON`


class PreparedStress(NamedTuple):
    """Wordings whose input has been checked, and the blocks that will be sent."""

    study: Study
    settings: StressSettings
    dispatcher: Dispatcher
    plan: StressPlan
    blocks: list[Block]


class _Indices(NamedTuple):
    """Two published measures of how much all the wordings together matter."""

    model: str
    dataset: str
    prompt_sensi_score: float
    posix: float


def stress(
    study: Study,
    settings: StressSettings,
    *,
    fresh: bool = False,
) -> StressResult:
    """Compares each of the study's wordings with its standard.

    With `fresh`, the answers of an earlier, finished `stress` are not reused.
    """
    prepared = prepare_stress(study, settings, study.dispatcher())
    return ask_wordings(prepared, ComparisonEpochs(study.store, COMPARISON), fresh)


def prepare_stress(
    study: Study,
    settings: StressSettings,
    dispatcher: Dispatcher,
    announce: bool = True,
) -> PreparedStress:
    plan = wordings_to_ask(study, settings, dispatcher, announce)
    models = study.models.all_under_test()
    blocks = []
    for model in models:
        blocks += blocks_of(study, model, plan.datasets)
    return PreparedStress(study, settings, dispatcher, plan, blocks)


def ask_wordings(
    prepared: PreparedStress, epochs: ComparisonEpochs, fresh: bool = False
) -> StressResult:
    study, settings, dispatcher, plan, blocks = prepared
    is_ready_made = bool(settings.suites or settings.questions)
    asking = SideBySide(
        dispatcher,
        study.models.judge,
        epochs,
        across_prompts,
        shows_cost=is_ready_made,
    )
    note_options(study, settings)
    with epochs.in_use(fresh):
        settled = settle(study, plan, blocks, dispatcher, asking, epochs, is_ready_made)
        scored = asking.measure(STAGE, settled.blocks)
        indexed = [] if is_ready_made else scored
        indices = [_indices(scores, dispatcher) for scores in indexed]

    judge = judge_in(study.models.judge, *epochs.noted(STAGE))
    asked = asked_wordings(plan, [part.block for part in scored], judge)
    keep_marks(study, asked, scored)
    return replace(
        _result(study, plan, scored, indices, asking.reuse(), settled),
        store=study.store.database.path.resolve(),
        asked=asked,
        is_the_study=settings == study.settings.stress and is_of_wordings(study),
    )


def _result(
    study: Study,
    plan: StressPlan,
    scored: list[BlockScores],
    indices: list[_Indices],
    reuse: list[Reuse],
    settled: Settled,
) -> StressResult:
    """Compares the scores. It makes no calls."""
    models = [model for model, _ in by_model([part.block for part in scored])]
    all_scores = []
    pairs = []
    for model in models:
        of_model = [part for part in scored if part.block.model.name == model.name]
        for worded in plan.datasets:
            scores = wording_scores(worded, of_model)
            all_scores.append(scores)
            pairs += pairs_to_show(worded, scores, of_model, study.store.answers)
    effects = compare_wordings(all_scores, study.settings)

    rows = _rows_by_wording(scored)
    facts_by_model = with_readers_work(describe_models(study, models), scored)
    unsettled = unsettled_warnings(rows, effects, study.settings.margin)
    account = plan.account + settled.account + failed_calibrations(scored)
    warnings = [
        *settled.warnings,
        *run_warnings(scored, facts_by_model, side_by_side=True),
        *warnings_on_items(all_scores),
        *turn_warnings(effects),
        *unsettled,
    ]
    lacking = [part for part in account.omissions if part.could_hide_gap]
    if lacking:
        effects = [effect.with_input_lacking() for effect in effects]
        unsettled = [left_out_sentence(lacking), *unsettled]

    record = replace(
        new_record(study),
        notes=[*plan.notes, *plan.account.notes],
        omissions=account.omissions,
        models=facts_by_model,
        # Several blocks may share a model and a dataset.
        warnings=list(dict.fromkeys(warnings)),
        reuse=reuse,
    )
    return StressResult(
        effects=effects,
        plan=plan,
        scores=all_scores,
        rows=rows,
        readings=readings_of(study, [part.block for part in scored]),
        pairs=pairs,
        indices=pd.DataFrame(indices),
        margin=study.settings.margin,
        record=record,
        unsettled=unsettled[0] if unsettled else "",
    )


def _rows_by_wording(scored: list[BlockScores]) -> dict[WordingKey, ScoreRow]:
    rows = {}
    for part in scored:
        for prompt, row in zip(part.block.prompts, part.rows):
            rows[row.model, row.dataset, wording_of(prompt)] = row
    return rows


def _indices(scores: BlockScores, dispatcher: Dispatcher) -> _Indices:
    block = scores.block
    return _Indices(
        model=block.model.name,
        dataset=block.dataset.name,
        prompt_sensi_score=prompt_sensi_score(scores.item_points),
        posix=measure_posix(block, dispatcher),
    )
