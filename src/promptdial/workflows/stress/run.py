"""Asking every model each wording of the same items."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.quality import MOST_UNJUDGED, uninformative
from promptdial.analysis.unsettled import Unsettled
from promptdial.core.errors import counted
from promptdial.report.omission_views import left_out_sentence
from promptdial.report.run_record import RunRecord
from promptdial.report.unsettled_sentences import unsettled_sentence
from promptdial.running.comparison_epochs import ComparisonEpochs
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, by_model
from promptdial.running.interleaving import across_prompts
from promptdial.running.scoring import BlockScores
from promptdial.running.side_by_side import SideBySide
from promptdial.stats.items import prompt_sensi_score
from promptdial.study.settings import StressSettings
from promptdial.study.study import Study
from promptdial.workflows.audit.blocks import cube_of, new_block, score_table
from promptdial.workflows.audit.describing import (
    describe_models,
    new_record,
    with_readers_work,
)
from promptdial.workflows.audit.run_warnings import run_warnings
from promptdial.workflows.stress.effects import (
    WordingEffect,
    WordingScores,
    compare_wordings,
)
from promptdial.workflows.stress.pairs import plan_from_pairs
from promptdial.workflows.stress.posix import measure_posix
from promptdial.workflows.stress.rules import plan_by_rules
from promptdial.workflows.stress.turns import turn_warnings
from promptdial.workflows.stress.wordings import wording_of


class _Indices(NamedTuple):
    """Two published measures of how much all the wordings together matter."""

    model: str
    dataset: str
    prompt_sensi_score: float
    posix: float


@dataclass(frozen=True, eq=False)
class StressResult:
    """What each wording does to the scores."""

    effects: list[WordingEffect]
    indices: pd.DataFrame  # of sensitivity, with a row for each model and dataset
    rule_made: dict[str, str]  # each wording's text; empty for a table of pairs
    margin: float
    record: RunRecord
    # Why a wording is inconclusive, if that is for input or replies that were not read.
    unsettled: str = ""


def stress(
    study: Study,
    settings: StressSettings,
    *,
    fresh: bool = False,
) -> StressResult:
    """Compares the wordings in a table of pairs or, with none, those made by rule.

    With `fresh`, the answers of an earlier, finished `stress` are not reused.
    """
    dispatcher = study.dispatcher()
    if settings.pairs:
        plan = plan_from_pairs(study, settings, settings.pairs)
    else:
        plan = plan_by_rules(study, settings)
    study.models.require_judge_for(worded.task for worded in plan.datasets)

    models = study.models.all_under_test()
    blocks = []
    for model in models:
        for task, dataset, prompts in plan.datasets:
            block = new_block(study, model, task, dataset, prompts)
            if settings.pairs:
                # The item is the whole request, so quotes would change the wording.
                block = replace(block, quote=False)
            blocks.append(block)

    epochs = ComparisonEpochs(study.store, "stress")
    asking = SideBySide(dispatcher, study.models.judge, epochs, across_prompts)
    with epochs.in_use(fresh):
        scored = asking.measure("wordings", blocks)
        indices = [_indices(scores, dispatcher) for scores in scored]

    models = [model for model, _ in by_model([scores.block for scores in scored])]
    facts_by_model = with_readers_work(describe_models(study, models), scored)
    wording_scores = [_by_wording(scores) for scores in scored]
    warnings = run_warnings(scored, facts_by_model)
    warnings += _warnings_on_items(wording_scores)
    warnings += turn_warnings(scored, study.settings)
    effects = compare_wordings(wording_scores, study.settings)
    unsettled = _unsettled_warnings(scored, effects, study.settings.margin)
    warnings += unsettled
    lacking = [part for part in plan.account.omissions if part.could_hide_gap]
    if lacking:
        effects = list(map(_with_nothing_ruled_out, effects))
        unsettled = [left_out_sentence(lacking), *unsettled]
    record = replace(
        new_record(study),
        notes=[*plan.notes, *plan.account.notes],
        omissions=plan.account.omissions,
        models=facts_by_model,
        warnings=warnings,
        reuse=asking.reuse(),
    )
    return StressResult(
        effects=effects,
        indices=pd.DataFrame(indices),
        rule_made=plan.rule_made,
        margin=study.settings.margin,
        record=record,
        unsettled=unsettled[0] if unsettled else "",
    )


def _with_nothing_ruled_out(effect: WordingEffect) -> WordingEffect:
    """A wording may matter on the items that were left out."""
    if effect.finding == "within_margin":
        return replace(effect, finding="inconclusive")
    return effect


def _indices(scores: BlockScores, dispatcher: Dispatcher) -> _Indices:
    block = scores.block
    return _Indices(
        model=block.model.name,
        dataset=block.dataset.name,
        prompt_sensi_score=prompt_sensi_score(scores.item_points),
        posix=measure_posix(block, dispatcher),
    )


def _by_wording(scores: BlockScores) -> WordingScores:
    block = scores.block
    cube = cube_of([scores], person_groups=pd.DataFrame())
    return WordingScores(
        model=block.model.name,
        dataset=block.dataset.name,
        wordings=[wording_of(prompt) for prompt in block.prompts],
        points=scores.item_points,
        requests=_original_requests(block),
        uninformative=bool(uninformative(cube)),
        gains=scores.item_gains,
        losses=scores.item_losses,
    )


def _original_requests(block: Block) -> np.ndarray:
    """Each item's request in the first wording, whatever its case and spacing."""
    original = block.prompts[0]
    requests = []
    for item in block.dataset.items:
        words = block.request(original, item).text.casefold().split()
        requests.append(" ".join(words))
    return np.array(requests, object)


def _unsettled_warnings(
    scored: list[BlockScores],
    effects: list[WordingEffect],
    margin: float,
) -> list[str]:
    """Names the wordings whose unsettled replies may be why a finding is left open."""
    left_open = set()
    for effect in effects:
        if effect.finding == "inconclusive":
            left_open.add((effect.model, effect.dataset, effect.original))
            left_open.add((effect.model, effect.dataset, effect.wording))

    warnings = []
    for scores in scored:
        for prompt, row in zip(scores.block.prompts, scores.rows):
            wording = wording_of(prompt)
            replies = Unsettled.among(score_table([row]))
            matters = row.could_gain + row.could_lose >= margin / 2
            if replies and matters and (row.model, row.dataset, wording) in left_open:
                whose = f"the replies of {row.model} to '{wording}' on {row.dataset}"
                consequence = "so a change may not be real"
                warnings.append(unsettled_sentence(replies, whose, consequence))
    return warnings


def _warnings_on_items(all_scores: list[WordingScores]) -> list[str]:
    """Says where the items give less evidence than their number suggests."""
    warnings = []
    for scores in all_scores:
        distinct = len(set(scores.requests))
        if distinct < len(scores.requests):
            warnings.append(
                f"The {len(scores.requests):,} items of {scores.dataset} make only "
                f"{counted(distinct, 'distinct request')}. Copies count once."
            )
        unmarked_shares = np.isnan(scores.points).mean(axis=1)
        if unmarked_shares.max() > MOST_UNJUDGED:
            warnings.append(
                f"The judge left over {MOST_UNJUDGED:.0%} of a wording's answers "
                f"unmarked for {scores.model} on {scores.dataset}, "
                "so a change cannot be ruled out there."
            )
    return list(dict.fromkeys(warnings))  # every model has the same copies
