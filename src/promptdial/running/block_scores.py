"""Stored answers to scores. It makes no calls, so rescoring is free."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from promptdial.core.progress import Progress
from promptdial.core.records import FAILURES, POINTS, Outcome, Prompt
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, all_requests, by_caller
from promptdial.running.judging import Judging
from promptdial.running.spending import Spend
from promptdial.scoring.judge import Judged
from promptdial.scoring.marking import Marker
from promptdial.scoring.metrics import metric_for
from promptdial.stats.moments import known_mean

_INSTANT_ANSWERS = 5000  # so few are scored before a progress bar could be read


@dataclass
class BlockScores:
    block: Block
    signature: str
    item_points: np.ndarray  # [prompts, items]; NaN where the judge failed
    rows: list[dict[str, Any]] = field(default_factory=list)  # as in scores.csv
    other_rows: list[dict[str, Any]] = field(default_factory=list)  # the task's `also` metrics
    label_mass: float = 0.0  # the mean probability that the model put on the labels, where they were forced
    spend: Spend = field(default_factory=Spend)


class _Counter:
    def __init__(self, block: Block, dispatcher: Dispatcher, judging: Judging | None) -> None:
        self._block, self._dispatcher, self._judging = block, dispatcher, judging
        self._marker = Marker(block.task, block.dataset, block.read_truncated)
        self._others = [Marker(replace(block.task, metric=name, options={}), block.dataset) for name in block.task.also]
        shape = len(block.prompts), len(block.dataset.items)
        self.tally = BlockScores(block, self._marker.metric.signature, np.full(shape, np.nan, np.float32))
        self._items_differ = len({item.references for item in block.dataset.items}) > 1

    def count(self, row: int, prompt: Prompt) -> None:
        block, marker, metric, tally = self._block, self._marker, self._marker.metric, self.tally
        outcomes, given = Counter[Outcome](), set()
        scores: list[list[float]] = []
        points = np.full((len(block.draws), len(block.dataset.items)), np.nan)
        for repeat in block.draws:
            counts: list[Sequence[float]] = []
            other_counts: list[list[Sequence[float]]] = [[] for _ in self._others]
            for column, item in enumerate(block.dataset.items):
                request = block.request(prompt, item, repeat)
                answer = self._dispatcher.stored(request)
                tally.spend.add(Spend.of(block.caller, request, answer))
                tally.label_mass += sum(map(math.exp, answer.logprobs)) / block.size
                reading = marker.read(answer, item)
                given.add(reading.text)
                for other, own in zip(self._others, other_counts):
                    own.append(other.count(reading, item)[1])
                if self._judging and isinstance(metric, Judged) and reading.outcome is Outcome.SCORED:
                    verdict = self._judging.reply(metric.question(reading.text, item, request.text), request)
                    if verdict is None:
                        outcomes[Outcome.UNJUDGED] += 1
                        continue
                    reading = reading._replace(text=verdict)
                outcome, item_counts = marker.count(reading, item)
                outcomes[outcome] += 1
                counts.append(item_counts)
                points[repeat, column] = metric.item_points(item_counts)
            everything = zip([marker, *self._others], [counts, *other_counts])
            scores.append([one.metric.points(np.sum(own, axis=0)) if own else math.nan for one, own in everything])
        tally.item_points[row] = known_mean(points)
        self._add_rows(prompt, known_mean(np.array(scores)), outcomes, self._items_differ and len(given) == 1)

    def _add_rows(self, prompt: Prompt, scores: np.ndarray, outcomes: Counter[Outcome], same_answer: bool) -> None:
        block, task, draws = self._block, self._block.task, len(self._block.draws)
        for number, (name, score) in enumerate(zip([task.metric, *task.also], scores)):
            row = {
                "person": prompt.person,
                "model": block.caller.name,
                "task": task.name,
                "dataset": block.dataset.name,
                "metric": name.rpartition(":")[2],
                "score": round(float(score), 10),
                "scale": POINTS,
                "n": len(block.dataset.items),
                "unanswered": sum(outcomes[kind] for kind in FAILURES) / draws,
                **{kind.value: outcomes[kind] / draws for kind in (*FAILURES, Outcome.UNJUDGED)},
                "chance": round(100 / len(task.labels), 4) if task.labels else 0.0,
                "same_answer": int(same_answer),
            }
            (self.tally.other_rows if number else self.tally.rows).append(row)


def check_metrics(blocks: Sequence[Block]) -> None:
    """A wrong metric or option should stop the run before it spends anything."""
    for block in {(block.task.name, block.dataset.name): block for block in blocks}.values():
        metric_for(block.task, block.dataset)
        for name in block.task.also:
            metric_for(replace(block.task, metric=name, options={}), block.dataset)


def run_blocks(blocks: Sequence[Block], dispatcher: Dispatcher, judge: ConfiguredModel | None) -> list[BlockScores]:
    check_metrics(blocks)
    dispatcher.send([(caller, partial(all_requests, own)) for caller, own in by_caller(blocks)])
    judging = Judging(judge, dispatcher) if judge else None
    if judging:
        judging.ask(blocks)
    tallies = []
    progress = dispatcher.progress if sum(block.size for block in blocks) > _INSTANT_ANSWERS else Progress()
    progress.start("scoring", sum(len(block.prompts) for block in blocks))
    try:
        for block in blocks:
            counter = _Counter(block, dispatcher, judging)
            for row, prompt in enumerate(block.prompts):
                counter.count(row, prompt)
                progress.advance()
            tallies.append(counter.tally)
    finally:
        progress.finish()
    return tallies
