"""The second step of a run: from stored answers to scores. It makes no calls, so rescoring is free."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from promptdial.core.calls import Request
from promptdial.core.progress import Progress
from promptdial.core.records import FAILURES, POINTS, Item, Outcome, Prompt, Task
from promptdial.core.scores import ScoreRow
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import stored_answer
from promptdial.running.grid import Block, total_size
from promptdial.running.judging import Judging
from promptdial.running.spending import Spend
from promptdial.scoring.judge import Judged
from promptdial.scoring.marking import Marker, Reading
from promptdial.scoring.metrics import metric_for
from promptdial.stats.moments import known_mean
from promptdial.store.answers import Answers

_INSTANT_ANSWERS = 5000  # so few are scored before a progress bar could be read


@dataclass(frozen=True, eq=False)
class BlockScores:
    """The scores of everyone's prompt in one block."""

    block: Block
    signature: str  # every setting of the metric
    item_points: np.ndarray  # [prompts, items]; NaN where the judge failed
    rows: list[ScoreRow]  # by the task's own metric
    other_rows: list[ScoreRow]  # by its `also` metrics
    label_mass: float  # the mean probability that the model put on the labels, where they were scored by likelihood
    spend: Spend  # what the answers cost, whenever they were asked


class _Draw(NamedTuple):
    """One prompt's answers to all the items, at one repeat."""

    item_points: list[float]
    scores: list[float]  # by the task's own metric, and then by each of its `also` metrics
    outcomes: Counter[Outcome]
    distinct_answers: set[str]


def _scored_by(task: Task, metric: str) -> Task:
    return replace(task, metric=metric, options={})


def _points(marker: Marker, counts: list[Sequence[float]]) -> float:
    """A metric's counts add up over the items. Macro-F1 and BLEU are no means of the items' own scores."""
    if not counts:
        return math.nan
    return marker.metric.points(np.sum(counts, axis=0))


class _BlockScorer:
    def __init__(self, block: Block, answers: Answers, judging: Judging | None) -> None:
        self._block = block
        self._answers = answers
        self._judging = judging
        self._marker = Marker(block.task, block.dataset, block.read_truncated)
        self._other_markers = [Marker(_scored_by(block.task, name), block.dataset) for name in block.task.also]
        self._right_answers_differ = len({item.references for item in block.dataset.items}) > 1
        self._spend = Spend()
        self._label_mass = 0.0

    def score(self, progress: Progress) -> BlockScores:
        block = self._block
        item_points = np.full((len(block.prompts), len(block.dataset.items)), np.nan, np.float32)
        rows = []
        other_rows = []
        for index, prompt in enumerate(block.prompts):
            draws = [self._score_draw(prompt, repeat) for repeat in block.draws]
            item_points[index] = known_mean(np.array([draw.item_points for draw in draws], float))
            row, *rows_of_other_metrics = self._rows(prompt, draws)
            rows.append(row)
            other_rows += rows_of_other_metrics
            progress.advance()
        return BlockScores(
            block=block,
            signature=self._marker.metric.signature,
            item_points=item_points,
            rows=rows,
            other_rows=other_rows,
            label_mass=self._label_mass,
            spend=self._spend,
        )

    def _score_draw(self, prompt: Prompt, repeat: int) -> _Draw:
        items = self._block.dataset.items
        readings = []
        outcomes: Counter[Outcome] = Counter()
        counts = []
        item_points = []
        for item in items:
            request = self._block.request(prompt, item, repeat)
            reading = self._read(request, item)
            readings.append(reading)
            marked = self._as_marked(reading, request, item)
            if marked is None:
                outcomes[Outcome.UNJUDGED] += 1
                item_points.append(math.nan)
                continue
            outcome, item_counts = self._marker.count(marked, item)
            outcomes[outcome] += 1
            counts.append(item_counts)
            item_points.append(self._marker.metric.item_points(item_counts))

        scores = [_points(self._marker, counts)]
        for marker in self._other_markers:
            other_counts = [marker.count(reading, item)[1] for reading, item in zip(readings, items)]
            scores.append(_points(marker, other_counts))
        return _Draw(item_points, scores, outcomes, {reading.text for reading in readings})

    def _read(self, request: Request, item: Item) -> Reading:
        answer = stored_answer(self._answers, request)
        self._spend.add(Spend.of(self._block.model, request, answer))
        if answer.logprobs:
            self._label_mass += sum(map(math.exp, answer.logprobs)) / self._block.size
        return self._marker.read(answer, item)

    def _as_marked(self, reading: Reading, request: Request, item: Item) -> Reading | None:
        """What the metric counts: the answer itself, or the judge's reply about it. None if the judge gave no mark."""
        metric = self._marker.metric
        if self._judging is None or not isinstance(metric, Judged) or reading.outcome is not Outcome.SCORED:
            return reading
        reply = self._judging.reply(metric.question(reading.text, item, request.text), request)
        if reply is None:
            return None
        return Reading(Outcome.SCORED, reply)

    def _rows(self, prompt: Prompt, draws: list[_Draw]) -> list[ScoreRow]:
        """A row for the task's own metric, and then one for each of its `also` metrics."""
        block = self._block
        task = block.task
        outcomes: Counter[Outcome] = Counter()
        distinct_answers = set()
        for draw in draws:
            outcomes += draw.outcomes
            distinct_answers |= draw.distinct_answers
        failures = sum(outcomes[outcome] for outcome in FAILURES)
        scores = known_mean(np.array([draw.scores for draw in draws]))

        return [
            ScoreRow(
                person=prompt.person,
                model=block.model.name,
                task=task.name,
                dataset=block.dataset.name,
                metric=metric_column(metric),
                score=round(float(score), 10),
                scale=POINTS,
                n=len(block.dataset.items),
                unanswered=failures / len(draws),
                unreadable=outcomes[Outcome.UNREADABLE] / len(draws),
                refused=outcomes[Outcome.REFUSED] / len(draws),
                truncated=outcomes[Outcome.TRUNCATED] / len(draws),
                too_long=outcomes[Outcome.TOO_LONG] / len(draws),
                unjudged=outcomes[Outcome.UNJUDGED] / len(draws),
                chance=round(100 / len(task.labels), 4) if task.labels else 0.0,
                same_answer=int(self._right_answers_differ and len(distinct_answers) == 1),
            )
            for metric, score in zip([task.metric, *task.also], scores)
        ]


def metric_column(metric: str) -> str:
    """A metric's name in scores.csv. A user's `file.py:function` goes by the function's name."""
    return metric.rpartition(":")[2]


def check_metrics(blocks: Sequence[Block]) -> None:
    """Raises if a metric or one of its options is wrong, so that a run can stop before it spends anything."""
    one_per_dataset = {block.dataset_key: block for block in blocks}
    for block in one_per_dataset.values():
        metric_for(block.task, block.dataset)
        for name in block.task.also:
            metric_for(_scored_by(block.task, name), block.dataset)


def score_blocks(
    blocks: Sequence[Block],
    answers: Answers,
    judge: ConfiguredModel | None,
    progress: Progress,
) -> list[BlockScores]:
    """Scores blocks that have been sent. `judge` only tells which of the stored answers are its marks."""
    judging = Judging(judge, answers) if judge else None
    if total_size(blocks) <= _INSTANT_ANSWERS:
        progress = Progress()
    progress.start("scoring", sum(len(block.prompts) for block in blocks))
    try:
        return [_BlockScorer(block, answers, judging).score(progress) for block in blocks]
    finally:
        progress.finish()
