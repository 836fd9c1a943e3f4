"""The second step of a run: from stored answers to scores.

It makes no calls, so rescoring is free.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from promptdial.core.progress import Progress
from promptdial.core.records import FAILURES, POINTS, Outcome, Prompt, Task
from promptdial.core.scores import SCORE_DECIMALS, ScoreRow, language_cell
from promptdial.running.calibrating import Calibrated
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.consulting import ReaderTally
from promptdial.running.deliveries import Deliveries
from promptdial.running.draws import Draw, DrawScorer, also_tasks
from promptdial.running.errors_met import ErrorsMet
from promptdial.running.grid import Block, total_size
from promptdial.running.judging import Judging
from promptdial.running.label_tally import LabelTally
from promptdial.running.marks import MARK
from promptdial.running.spending import Spend
from promptdial.running.stock_replies import only_reply, people_with_stock_replies
from promptdial.scoring.label_answers import LabelAnswers
from promptdial.scoring.metrics import metric_for
from promptdial.stats.moments import known_mean
from promptdial.store.answers import Answers

# So few answers are scored before a progress bar could be read.
INSTANT_ANSWERS = 5000
_CHANCE_DECIMALS = 4


@dataclass(frozen=True, eq=False)
class BlockScores:
    """The scores of everyone's prompt in one block."""

    block: Block
    signature: str  # every setting of the metric
    item_points: np.ndarray  # [prompts, items]; NaN where the judge failed
    # Likewise, what each item could gain or lose if its unsettled reply were read.
    item_gains: np.ndarray
    item_losses: np.ndarray
    item_turns: np.ndarray  # likewise, the person's messages
    item_failures: np.ndarray  # likewise, the share of its requests that failed
    marks: np.ndarray  # [prompts, items, repeats] of `MARK`
    rows: list[ScoreRow]  # by the task's own metric
    also_rows: list[ScoreRow]  # by its `also` metrics
    # The mean probability that the model gave to all the labels together, if they were
    # scored by likelihood.
    label_mass: float
    labels: LabelAnswers | None  # if the task has any
    spend: Spend  # what the answers cost, whenever they were asked
    reader: ReaderTally  # what the study's reader did, if it has one
    errors: ErrorsMet
    deliveries: Deliveries
    # By person, if the block is calibrated. `spend` leaves out those calls.
    calibrated: dict[str, Calibrated] = field(default_factory=dict)


def metric_column(metric: str) -> str:
    """A metric's name in scores.csv. For `file.py:function`, that is the function's."""
    return metric.rpartition(":")[2]


def check_metrics(blocks: Sequence[Block]) -> None:
    """Raises if a metric or one of its options is wrong. Call it before spending."""
    by_dataset = {block.dataset_key: block for block in blocks}
    for block in by_dataset.values():
        metric_for(block.task, block.dataset)
        for task in also_tasks(block.task):
            metric_for(task, block.dataset)


def score_blocks(
    blocks: Sequence[Block],
    answers: Answers,
    judge: ConfiguredModel | None,
    progress: Progress,
) -> list[BlockScores]:
    """Scores blocks that have been sent.

    `judge` is not called. It is needed to find its marks among the stored answers.
    """
    judging = Judging(judge, answers) if judge else None
    if total_size(blocks) <= INSTANT_ANSWERS:
        progress = Progress()  # a silent one
    prompt_count = sum(len(block.prompts) for block in blocks)
    progress.start("scoring", prompt_count)
    try:
        return [_score_block(block, answers, judging, progress) for block in blocks]
    finally:
        progress.finish()


def _score_block(
    block: Block,
    answers: Answers,
    judging: Judging | None,
    progress: Progress,
    cut_at: int | None = None,
) -> BlockScores:
    scorer = DrawScorer(block, answers, judging, cut_at)
    items = block.dataset.items
    shape = (len(block.prompts), len(items))
    item_points = np.full(shape, np.nan, np.float32)
    item_gains = np.zeros(shape, np.float32)
    item_losses = np.zeros(shape, np.float32)
    item_turns = np.ones(shape, np.float32)
    item_failures = np.zeros(shape, np.float32)
    marks = np.zeros((*shape, len(block.draws)), MARK)
    labels = LabelTally(block)
    rows = []
    also_rows = []
    only_replies = []
    for index, prompt in enumerate(block.prompts):
        draws = [scorer.score(prompt, repeat) for repeat in block.draws]
        points_by_draw = np.array([draw.item_points for draw in draws], float)
        item_points[index] = known_mean(points_by_draw)
        item_turns[index] = np.mean([draw.item_turns for draw in draws], axis=0)
        item_failures[index] = np.mean([draw.item_failures for draw in draws], axis=0)
        marks[index] = np.column_stack([draw.marks for draw in draws])
        for draw in draws:
            item_gains[index] += draw.stakes[0].item_gains / len(draws)
            item_losses[index] += draw.stakes[0].item_losses / len(draws)
        labels.add(index, draws)
        only_replies.append(only_reply(draws))
        prompt_rows = _score_rows(block, prompt, draws)
        rows.append(prompt_rows[0])
        also_rows += prompt_rows[1:]
        progress.advance()

    window = scorer.deliveries.window.cut_at()
    if window and not cut_at:  # only all the answers together show it
        return _score_block(block, answers, judging, Progress(), window)

    stock = people_with_stock_replies(items, rows, only_replies)
    return BlockScores(
        block=block,
        signature=scorer.metric.signature,
        item_points=item_points,
        item_gains=item_gains,
        item_losses=item_losses,
        item_turns=item_turns,
        item_failures=item_failures,
        marks=marks,
        rows=_marked(rows, stock),
        also_rows=_marked(also_rows, stock),
        label_mass=scorer.label_mass,
        labels=labels.answers(scorer.metric),
        spend=scorer.spend,
        reader=scorer.consulting.tally,
        errors=scorer.errors,
        deliveries=scorer.deliveries,
        calibrated=scorer.calibrator.by_person(),
    )


def _marked(rows: list[ScoreRow], with_stock_reply: set[str]) -> list[ScoreRow]:
    marked = []
    for row in rows:
        same_answer = row.person in with_stock_reply
        marked.append(row._replace(same_answer=int(same_answer)))
    return marked


def _score_rows(
    block: Block,
    prompt: Prompt,
    draws: list[Draw],
) -> list[ScoreRow]:
    """A row for the task's own metric, and then one for each of its `also` metrics."""
    task = block.task
    metrics = [task.metric, *task.also]
    scores_by_draw = np.array([draw.scores for draw in draws])
    scores = known_mean(scores_by_draw)
    repeats = len(draws)
    outcomes: Counter[Outcome] = Counter()
    for draw in draws:
        outcomes += draw.outcomes
    failures = sum(outcomes[outcome] for outcome in FAILURES)
    turns = fmean(fmean(draw.item_turns) for draw in draws)

    rows = []
    for place, (metric, score) in enumerate(zip(metrics, scores)):
        stakes = [draw.stakes[place] for draw in draws]
        row = ScoreRow(
            person=prompt.person,
            model=block.model.name,
            task=task.name,
            dataset=block.dataset.name,
            metric=metric_column(metric),
            score=round(float(score), SCORE_DECIMALS),
            scale=POINTS,
            n=len(block.dataset.items),
            unanswered=failures / repeats,
            unreadable=outcomes[Outcome.UNREADABLE] / repeats,
            refused=outcomes[Outcome.REFUSED] / repeats,
            truncated=outcomes[Outcome.TRUNCATED] / repeats,
            too_long=outcomes[Outcome.TOO_LONG] / repeats,
            unjudged=outcomes[Outcome.UNJUDGED] / repeats,
            chance=_chance(task),
            same_answer=0,  # known only when everyone is scored
            failed=outcomes[Outcome.FAILED] / repeats,
            turns=round(turns, SCORE_DECIMALS) if task.follow_up else math.nan,
            asked_back=fmean(draw.asked_back for draw in draws),
            guessed=fmean(draw.guessed for draw in draws),
            by_reader=fmean(draw.by_reader for draw in draws),
            languages=_mean_counts([draw.languages for draw in draws]),
            unsettled=_mean_counts([stake.languages for stake in stakes]),
            could_gain=round(fmean(stake.gain for stake in stakes), SCORE_DECIMALS),
            could_lose=round(fmean(stake.loss for stake in stakes), SCORE_DECIMALS),
        )
        rows.append(row)
    return rows


def _mean_counts(by_draw: list[Counter[str]]) -> str:
    totals: Counter[str] = sum(by_draw, Counter())
    return language_cell({code: totals[code] / len(by_draw) for code in totals})


def _chance(task: Task) -> float:
    """The points that guessing a label would get."""
    if not task.labels:
        return 0.0
    return round(100 / len(task.labels), _CHANCE_DECIMALS)
