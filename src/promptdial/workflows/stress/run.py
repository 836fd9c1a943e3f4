"""Asking every model each wording of the same items."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from promptdial.analysis.quality import uninformative
from promptdial.report.run_record import RunRecord
from promptdial.running.scoring import BlockScores
from promptdial.running.sending import send_and_score
from promptdial.stats.items import prompt_sensi_score
from promptdial.study.settings import StressSettings
from promptdial.study.study import Study
from promptdial.workflows.audit import describing
from promptdial.workflows.audit.blocks import cube_of, new_block
from promptdial.workflows.stress.effects import WordingEffect, WordingScores, compare_wordings
from promptdial.workflows.stress.posix import measure_posix
from promptdial.workflows.stress.wordings import plan_by_rules, plan_from_pairs, wording_of


class _Indices(NamedTuple):
    model: str
    dataset: str
    prompt_sensi_score: float
    posix: float


@dataclass(frozen=True, eq=False)
class StressResult:
    """What each wording does to the scores."""

    effects: list[WordingEffect]
    indices: pd.DataFrame  # of sensitivity over all the wordings, for each model and dataset
    rule_made: dict[str, str]  # each wording's text; empty for a table of pairs
    margin: float
    record: RunRecord


def stress(study: Study, settings: StressSettings) -> StressResult:
    """Compares the wordings in a table of pairs, if the settings name one; or else those that rules make."""
    dispatcher = study.dispatcher()
    if settings.pairs:
        plan = plan_from_pairs(study, settings, settings.pairs)
    else:
        plan = plan_by_rules(study, settings)
    study.models.require_judge_for(worded.task for worded in plan.datasets)

    models = study.models.all_under_test()
    blocks = []
    for model in models:
        for worded in plan.datasets:
            blocks.append(new_block(study.settings, model, worded.task, worded.dataset, worded.prompts))
    if settings.pairs:  # the item is the whole request, so quotes around it would change the wording
        blocks = [replace(block, quote=False) for block in blocks]
    scored = send_and_score(blocks, dispatcher, study.models.judge)

    indices = [
        _Indices(
            model=scores.block.model.name,
            dataset=scores.block.dataset.name,
            prompt_sensi_score=prompt_sensi_score(scores.item_points),
            posix=measure_posix(scores.block, dispatcher),
        )
        for scores in scored
    ]
    described = describing.describe_models(study, models)
    record = replace(
        describing.new_record(study),
        notes=plan.notes,
        models=described,
        warnings=describing.run_warnings(scored, described),
    )
    return StressResult(
        effects=compare_wordings([_by_wording(scores) for scores in scored], study.settings),
        indices=pd.DataFrame(indices),
        rule_made=plan.rule_made,
        margin=study.settings.margin,
        record=record,
    )


def _by_wording(scores: BlockScores) -> WordingScores:
    block = scores.block
    return WordingScores(
        model=block.model.name,
        dataset=block.dataset.name,
        wordings=[wording_of(prompt) for prompt in block.prompts],
        points=scores.item_points,
        useless=bool(uninformative(cube_of([scores], pd.DataFrame()))),
    )
