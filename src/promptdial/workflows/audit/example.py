"""The one pair of answers that a private report quotes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.facing import Facing
from promptdial.analysis.findings import Findings
from promptdial.core.records import Item, Prompt
from promptdial.report.run_record import Example, ExampleSide
from promptdial.running.conversations import Conversations, marker_of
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


def contrasting_example(
    findings: Findings,
    scored: Sequence[BlockScores],
    answers: Answers,
) -> Example | None:
    """An item that goes well for one group and badly for another, if there is one.

    It is the item on which the two groups of the leading gap differ most, under the
    better group's best prompt for it and the worse group's worst.
    """
    if not findings.explanations:
        return None
    stated = findings.explanations[0].stated
    gap = stated.gap
    facing = Facing.of(gap)
    group_by_person = findings.cube.groups.person_groups[gap.attribute]

    contrasts = []
    for scores in scored:
        block = scores.block
        dataset = (block.task.name, block.dataset.name)
        if block.model.name != gap.model or stated.dataset not in (None, dataset):
            continue
        contrast = _widest_contrast(scores, group_by_person, facing)
        if contrast:
            contrasts.append(contrast)
    if not contrasts:
        return None

    widest = max(contrasts, key=lambda contrast: contrast.lead)
    return _quoted(widest, facing, answers)


def _quoted(contrast: _Contrast, facing: Facing, answers: Answers) -> Example:
    block = contrast.block
    conversations = Conversations(block, marker_of(block), answers)

    def side(group: str, prompt: Prompt) -> ExampleSide:
        first = block.request(prompt, contrast.item)
        last = conversations.ending(prompt, contrast.item)
        return ExampleSide(group, first.text, last.answer.text)

    return Example(
        task=contrast.block.task.name,
        expected="; ".join(contrast.item.references),
        sides=[
            side(facing.better, contrast.best_prompt),
            side(facing.worse, contrast.worst_prompt),
        ],
    )


def _widest_contrast(
    scores: BlockScores,
    group_by_person: pd.Series,
    facing: Facing,
) -> _Contrast | None:
    """None if nobody of the better group beats anybody of the worse on any item."""
    better_rows = _fully_scored_rows(scores, group_by_person, facing.better)
    worse_rows = _fully_scored_rows(scores, group_by_person, facing.worse)
    if len(better_rows) == 0 or len(worse_rows) == 0:
        return None

    better = scores.item_points[better_rows]  # [prompts, items]
    worse = scores.item_points[worse_rows]
    has_a_contrast = better.max(axis=0) > worse.min(axis=0)
    if not has_a_contrast.any():
        return None

    leads = better.mean(axis=0) - worse.mean(axis=0)
    leads[~has_a_contrast] = -np.inf
    column = int(leads.argmax())
    best_row = better_rows[better[:, column].argmax()]
    worst_row = worse_rows[worse[:, column].argmin()]
    block = scores.block
    return _Contrast(
        lead=float(leads[column]),
        block=block,
        item=block.dataset.items[column],
        best_prompt=block.prompts[best_row],
        worst_prompt=block.prompts[worst_row],
    )


def _fully_scored_rows(
    scores: BlockScores,
    group_by_person: pd.Series,
    group: str,
) -> np.ndarray:
    """The places of the group's prompts that have a score on every item."""
    writers = [prompt.person for prompt in scores.block.prompts]
    in_group = group_by_person.reindex(writers).to_numpy() == group
    lacks_a_score = np.isnan(scores.item_points).any(axis=1)
    return np.flatnonzero(in_group & ~lacks_a_score)
