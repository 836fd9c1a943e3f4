"""Scoring one draw: one prompt's stored answers to all the items, at one repeat."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from promptdial.core.calls import Request
from promptdial.core.records import FULL_POINTS, Item, Outcome, Prompt, Task
from promptdial.core.scores import ServerLimit
from promptdial.running.consulting import Consulting
from promptdial.running.conversations import Conversations, Ending, Turn
from promptdial.running.deliveries import Deliveries
from promptdial.running.errors_met import ErrorsMet
from promptdial.running.grid import Block
from promptdial.running.judging import Judging
from promptdial.running.marks import OUTCOME_CODES, Mark, packed
from promptdial.running.reply_languages import ReplyLanguages
from promptdial.running.spending import Spend
from promptdial.running.unsettled import Marked, Stakes, is_in_doubt, stakes_of
from promptdial.scoring.asking_back import asks_back
from promptdial.scoring.judge import Judged
from promptdial.scoring.marking import Marker, Reading
from promptdial.scoring.metrics.base import Marks
from promptdial.scoring.reader import form_of
from promptdial.store.answers import Answers


class Draw(NamedTuple):
    """The scores of one prompt's answers to all the items, at one repeat."""

    item_points: list[float]  # NaN where the judge gave no mark
    scores: list[float]  # by the task's own metric, and then by its `also` metrics
    outcomes: Counter[Outcome]
    distinct_answers: set[str]
    guessed: int
    by_reader: int
    languages: Counter[str]
    stakes: list[Stakes]  # by metric, as `scores`
    item_turns: list[int]  # the person's messages
    asked_back: int
    item_failures: list[bool]  # whether the request itself failed
    labels_given: Counter[str]  # empty if the task has no labels
    item_logprobs: list[tuple[float, ...]]  # of each label, where they were asked for
    marks: np.ndarray  # a `MARK` for each item


class MarkedAnswer(NamedTuple):
    """How one conversation ended, and how the task's own metric scored that."""

    ending: Ending
    marked: Marked
    judges_reply: str  # the one that holds the mark, if a judge gave one

    @property
    def in_brief(self) -> Mark:
        outcome = OUTCOME_CODES[self.marked.outcome]
        return Mark(self.marked.points, outcome, self.ending.request.key)


def also_tasks(task: Task) -> list[Task]:
    """Copies of a task, each with one of its `also` metrics as its own."""
    return [replace(task, metric=metric, options={}) for metric in task.also]


class DrawScorer:
    """Scores the draws of one block, and keeps totals over the answers it reads."""

    def __init__(
        self,
        block: Block,
        answers: Answers,
        judging: Judging | None,
        cut_at: int | None = None,
    ) -> None:
        self._block = block
        self._judging = judging
        self._marker = Marker(block.task, block.dataset, block.read_truncated)
        self._also_markers = []
        for task in also_tasks(block.task):
            self._also_markers.append(Marker(task, block.dataset))
        self._conversations = Conversations(block, self._marker, answers)
        self.calibrator = self._conversations.calibrator
        self.consulting = Consulting(block, self._marker, answers)
        self._languages = ReplyLanguages(block)
        self.metric = self._marker.metric
        self.spend = Spend()
        self.label_mass = 0.0
        self.errors = ErrorsMet()
        self.deliveries = Deliveries(block, answers, cut_at)

    def mark(self, prompt: Prompt, item: Item, repeat: int) -> MarkedAnswer:
        """Reads and scores one answer. Raises `RunStopped` if a call for it is due."""
        ending = self._conversations.ending(prompt, item, repeat)
        request = ending.request
        reading = self.consulting.settled(ending.reading, request, prompt, item)
        to_count = self._what_to_count(reading, request, item)
        marked = _marked(self._marker, item, reading, to_count)
        judges_reply = to_count.text if to_count and to_count is not reading else ""
        return MarkedAnswer(ending, marked, judges_reply)

    def so_far(self, prompt: Prompt, item: Item, repeat: int) -> list[Turn]:
        return self._conversations.so_far(prompt, item, repeat)

    def score(self, prompt: Prompt, repeat: int) -> Draw:
        replies = []
        marks = []
        limits = []
        item_turns = []
        item_logprobs = []
        asked_back = 0
        for item in self._block.dataset.items:
            answer = self.mark(prompt, item, repeat)
            marks.append(answer.in_brief)
            ending, reply, _ = answer
            self._add_to_totals(ending)
            limits.append(self._limit_on(ending))
            replies.append(reply)
            item_turns.append(1 + len(ending.earlier))
            item_logprobs.append(ending.answer.logprobs)
            asked_back += self._failed_by_asking(ending, reply)
        readings = [marked.reading for marked in replies]
        languages = self._languages_of(prompt, replies)

        by_marker = {self._marker: replies}
        for marker in self._also_markers:
            by_marker[marker] = [self._also_marked(marker, reply) for reply in replies]
        scores = []
        stakes = []
        for marker, marked in by_marker.items():
            scores.append(_points(marker, marked))
            stakes.append(stakes_of(marker, marked, languages, self._languages, limits))
        return Draw(
            item_points=[marked.points for marked in replies],
            scores=scores,
            outcomes=Counter(marked.outcome for marked in replies),
            distinct_answers={reading.text or reading.reply for reading in readings},
            guessed=sum(reading.is_guess for reading in readings),
            by_reader=sum(reading.by_reader for reading in readings),
            languages=Counter(filter(None, languages)),
            stakes=stakes,
            item_turns=item_turns,
            asked_back=asked_back,
            item_failures=[marked.outcome is Outcome.FAILED for marked in replies],
            labels_given=self._labels_given(readings),
            item_logprobs=item_logprobs,
            marks=packed(marks),
        )

    def _labels_given(self, readings: list[Reading]) -> Counter[str]:
        if not self._block.task.labels:
            return Counter()
        read = [reading for reading in readings if reading.outcome is Outcome.SCORED]
        return Counter(reading.text for reading in read)

    def _limit_on(self, ending: Ending) -> ServerLimit | None:
        limit = self.deliveries.note(ending.request, ending.answer)
        if limit is None and ending.request.key in self.consulting.unread:
            return ServerLimit.READER_FAILED
        return limit

    def _languages_of(self, prompt: Prompt, replies: list[Marked]) -> list[str | None]:
        form = form_of(self._marker)
        texts = [marked.reading.reply for marked in replies]
        in_doubt = []
        for marked in replies:
            in_doubt.append(marked.reading.by_reader or is_in_doubt(marked, form))
        return self._languages.of(prompt, texts, in_doubt)

    def _add_to_totals(self, ending: Ending) -> None:
        """A conversation counts as one call, with the cost of all its turns."""
        model = self._block.model
        answer = ending.answer
        self.spend.add(Spend.of(model, ending.request, answer))
        for request, earlier_answer in ending.earlier:
            assert earlier_answer is not None
            self.spend.add(replace(Spend.of(model, request, earlier_answer), calls=0))
        self.errors.note(ending.request, answer)
        if answer.logprobs:
            probability = sum(map(math.exp, answer.logprobs))
            scored_answers = len(self._block.prompts) * self._block.calls_per_prompt
            self.label_mass += probability / scored_answers

    def _failed_by_asking(self, ending: Ending, reply: Marked) -> bool:
        if self._block.task.follow_up:
            return ending.still_asks
        # This count changes no score, so most replies are spared the time it takes.
        is_poor = reply.points < FULL_POINTS / 2
        if not is_poor or self.metric.marks is Marks.OVERLAP:
            return False
        return asks_back(ending.answer, self._marker, reply.item)

    def _what_to_count(
        self,
        reading: Reading,
        request: Request,
        item: Item,
    ) -> Reading | None:
        """The answer itself or, if a judge scores the task, the judge's reply about it.

        None means that the judge gave no mark.
        """
        if self._judging is None or not isinstance(self.metric, Judged):
            return reading
        if reading.outcome is not Outcome.SCORED:
            return reading  # it has failed, so the judge was not asked
        question = self.metric.question(
            reading.text, item, request.text, request.history
        )
        reply = self._judging.reply(question, request)
        if reply is None:
            return None
        return Reading(Outcome.SCORED, reply)

    def _also_marked(self, marker: Marker, by_own_metric: Marked) -> Marked:
        item = by_own_metric.item
        reading = by_own_metric.reading
        if reading.by_reader and not self.consulting.serves(marker):
            reading = marker.read_text(reading.reply, item)
        return _marked(marker, item, reading, to_count=reading)


def _marked(
    marker: Marker,
    item: Item,
    reading: Reading,
    to_count: Reading | None,
) -> Marked:
    if to_count is None:
        return Marked(item, reading, Outcome.UNJUDGED, counts=None, points=math.nan)
    outcome, counts = marker.count(to_count, item)
    return Marked(item, reading, outcome, counts, marker.metric.item_points(counts))


def _points(marker: Marker, replies: Sequence[Marked]) -> float:
    """A metric's score, from the sum of its counts over the items.

    A mean of the items' own scores would be wrong for macro-F1 and for BLEU.
    """
    counts = [marked.counts for marked in replies if marked.counts is not None]
    if not counts:
        return math.nan
    totals = np.sum(counts, axis=0)
    return marker.metric.points(totals)
