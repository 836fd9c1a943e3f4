"""Each wording's points on each item: the table that a check takes as a baseline.

It names items by digests, so it quotes no request and no reply.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from promptdial.core.records import Item, digest
from promptdial.core.scores import SCORE_DECIMALS
from promptdial.running.grid import Block
from promptdial.scoring.metrics import needs_judge
from promptdial.study.study import Study
from promptdial.tables.writing import csv_bytes
from promptdial.text.placeholders import fill
from promptdial.workflows.audit.describing import public_name
from promptdial.workflows.audit.reading_record import reading_id
from promptdial.workflows.stress.result import StressResult, WordingKey
from promptdial.workflows.stress.wordings import Wording, wording_of


class PointsRow(NamedTuple):
    """A row of stress_points.csv."""

    model: str
    dataset: str
    wording: str
    standard: str
    request_id: str  # not the answers table's `item`, which is the same in all wordings
    points: float  # NaN where the judge gave no mark
    could_gain: float  # with `could_lose`, were an unsettled reply read
    could_lose: float
    turns: float
    failed: float  # the share of its requests that failed
    reading: str


def request_id(wording: Wording, item: Item) -> str:
    """Changes whenever the item's text in this wording does, or its right answer."""
    text = fill(wording.template, item.values)
    return digest(text, sorted(item.details.items()), *item.references)


def readings_of(study: Study, blocks: Sequence[Block]) -> dict[WordingKey, str]:
    """For each wording, a name for all that turns its answers into points."""
    judge = study.models.judge
    readings = {}
    for block in blocks:
        reading = reading_id(block)
        if judge and needs_judge(block.task):
            judges_name = public_name(judge.model.describe(), judge.fingerprint)
            reading += f"-{digest(judges_name, judge.system, block.task.rubric)}"
        for prompt in block.prompts:
            readings[block.model.name, block.dataset.name, wording_of(prompt)] = reading
    return readings


def item_points_csv(result: StressResult) -> str:
    return csv_bytes(PointsRow._fields, _rows(result)).decode()


def _rows(result: StressResult) -> Iterator[PointsRow]:
    datasets = {worded.dataset.name: worded for worded in result.plan.datasets}
    for scores in result.scores:
        worded = datasets[scores.dataset]
        figures = scores.figures().round(SCORE_DECIMALS)
        failures = np.broadcast_to(scores.failures, scores.points.shape)
        for row, wording in enumerate(worded.wordings):
            key = (scores.model, scores.dataset, wording.name)
            for column, item in enumerate(worded.dataset.items):
                if not wording.has(item):
                    continue
                points, gain, loss, turns = figures[:, row, column].tolist()
                yield PointsRow(
                    *key,
                    standard=wording.standard,
                    request_id=request_id(wording, item),
                    points=points,
                    could_gain=gain,
                    could_lose=loss,
                    turns=turns,
                    failed=round(float(failures[row, column]), SCORE_DECIMALS),
                    reading=result.readings[key],
                )
