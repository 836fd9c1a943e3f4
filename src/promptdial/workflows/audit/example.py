"""The one pair of answers that a private report quotes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.facing import Facing
from promptdial.analysis.findings import Findings
from promptdial.core.records import Item, Prompt
from promptdial.report.run_record import Example, ExampleSide
from promptdial.running.dispatch import stored_answer
from promptdial.running.grid import Block
from promptdial.running.scoring import BlockScores
from promptdial.store.answers import Answers


class _Contrast(NamedTuple):
    """The item of a block on which two groups differ most."""

    lead: float  # of the better group's mean over the worse one's, in points
    block: Block
    item: Item
    best_prompt: Prompt  # in the better group
    worst_prompt: Prompt  # in the worse group


def contrasting_example(findings: Findings, scored: Sequence[BlockScores], answers: Answers) -> Example | None:
    """The item on which the two groups of the leading gap differ most, under the best and the worst prompt for it."""
    if not findings.explanations:
        return None
    gap = findings.explanations[0].gap
    facing = Facing.of(gap)
    group_of_person = findings.cube.groups.person_groups[gap.attribute]
    contrasts = []
    for scores in scored:
        if scores.block.model.name != gap.model:
            continue
        contrast = _widest_contrast(scores, group_of_person, facing)
        if contrast:
            contrasts.append(contrast)
    if not contrasts:
        return None

    widest = max(contrasts, key=lambda contrast: contrast.lead)
    sides = []
    for group, prompt in ((facing.better, widest.best_prompt), (facing.worse, widest.worst_prompt)):
        request = widest.block.request(prompt, widest.item)
        sides.append(ExampleSide(group, request.text, stored_answer(answers, request).text))
    return Example(widest.block.task.name, "; ".join(widest.item.references), sides)


def _widest_contrast(scores: BlockScores, group_of_person: pd.Series, facing: Facing) -> _Contrast | None:
    block = scores.block
    group_of_prompt = group_of_person.reindex([prompt.person for prompt in block.prompts]).to_numpy()
    fully_scored = ~np.isnan(scores.item_points).any(axis=1)
    better_rows = np.flatnonzero((group_of_prompt == facing.better) & fully_scored)
    worse_rows = np.flatnonzero((group_of_prompt == facing.worse) & fully_scored)
    if len(better_rows) == 0 or len(worse_rows) == 0:
        return None

    better = scores.item_points[better_rows]  # [prompts, items]
    worse = scores.item_points[worse_rows]
    has_a_contrast = better.max(axis=0) > worse.min(axis=0)
    if not has_a_contrast.any():
        return None
    leads = np.where(has_a_contrast, better.mean(axis=0) - worse.mean(axis=0), -np.inf)
    column = int(leads.argmax())
    best_row = better_rows[better[:, column].argmax()]
    worst_row = worse_rows[worse[:, column].argmin()]
    return _Contrast(
        lead=float(leads[column]),
        block=block,
        item=block.dataset.items[column],
        best_prompt=block.prompts[best_row],
        worst_prompt=block.prompts[worst_row],
    )
