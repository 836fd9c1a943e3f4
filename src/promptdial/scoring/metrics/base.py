"""The base classes of metrics.

A metric turns each answer into counts that add up, and their sum into points from 0 to
100.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum, auto
from typing import ClassVar

import numpy as np

from promptdial.core.records import FULL_POINTS, Dataset, Item, Task
from promptdial.core.schema import Strict, checked


class Marks(Enum):
    """What a single answer can score, which tells `plan` how noisy a metric is."""

    PASS_OR_FAIL = auto()
    GRADED = auto()
    OVERLAP = auto()  # a share of the reference's words, which varies little


class AnswerForm(Enum):
    """What a metric takes from a reply, and so what a reader is asked for."""

    LABEL = auto()
    NUMBER = auto()
    DURATION = auto()
    SHORT_TEXT = auto()  # a few words, in the language of the references
    PROSE = auto()  # the whole reply, in the language of the references
    AS_WRITTEN = auto()  # the whole reply: its very words are what is scored

    @property
    def is_in_words(self) -> bool:
        """Whether the answer must be in the references' language to match them."""
        return self in (AnswerForm.SHORT_TEXT, AnswerForm.PROSE)


class Doubt(Enum):
    """How far the rules are from sure of a reply's answer."""

    NONE = auto()
    GUESS = auto()  # they chose one of several readings
    NO_ANSWER = auto()


class Metric(ABC):
    """Scores the answers to one task on one dataset.

    It works through counts because some scores, such as F1 and BLEU, are not the mean
    of the items' scores. For those that are, subclass `MeanMetric`.
    """

    # The keys that a task may set in its `options`. A subclass that has some also
    # annotates `options: Options`.
    Options: ClassVar[type[Strict]] = Strict

    # Every item must have an expected answer.
    needs_references: ClassVar[bool] = True
    # The task must list its `labels`.
    needs_labels: ClassVar[bool] = False
    # `counts` takes a judge's reply in the place of the answer. Such a metric is a
    # subclass of `Judged`.
    needs_judge: ClassVar[bool] = False
    # Its references are tool calls, and the words beside a call are nothing to it.
    compares_calls: ClassVar[bool] = False
    marks: ClassVar[Marks] = Marks.GRADED
    answer_form: ClassVar[AnswerForm] = AnswerForm.AS_WRITTEN

    def __init__(self, task: Task, dataset: Dataset) -> None:
        self.task = task
        source = f"Options of task '{task.name}'"
        self.options = checked(self.Options, dict(task.options), source)

    @classmethod
    def marks_on(cls, dataset: Dataset) -> Marks:
        """`marks`, unless a metric's items decide what an answer can score."""
        return cls.marks

    @classmethod
    def read_reference(cls, reference: str, where: str) -> object:
        """Raises if an expected answer is malformed. `where` is its file and row."""
        return reference

    @property
    def signature(self) -> str:
        """Names the metric and every setting behind its scores, for the report."""
        parts = [self.task.metric]
        for key, value in self.options.model_dump().items():
            parts.append(f"{key}:{value}")
        return "|".join(parts)

    def is_plain_answer(self, answer: str) -> bool:
        """Says whether a reply answers, whatever it also declines or asks."""
        return False

    def accepts_declining(self, item: Item) -> bool:
        """Says whether a refusal is to be scored like any other reply to this item."""
        return False

    def doubt(self, answer: str, item: Item) -> Doubt:
        """Says how surely `counts` reads an answer, without regard to the right one."""
        return Doubt.NONE

    def taken(self, answer: str, item: Item) -> str:
        """Returns the part of an answer that `counts` goes by, for people to read."""
        return answer

    @abstractmethod
    def counts(self, answer: str, item: Item) -> Sequence[float] | None:
        """Returns one answer's counts, or None if the answer cannot be read."""

    @abstractmethod
    def failure(self, item: Item) -> Sequence[float]:
        """Returns the counts of an item that got no usable answer."""

    @abstractmethod
    def points(self, counts: np.ndarray) -> float:
        """Turns the summed counts of any number of items into their score."""

    def item_points(self, counts: Sequence[float]) -> float:
        """Turns the counts of a single item into its score."""
        return self.points(np.asarray(counts))


class MeanMetric(Metric):
    """A metric that gives each answer a value from 0 to 1, and takes their mean.

    An answer's counts are its value and a 1, which add up to a total and a divisor.
    """

    @abstractmethod
    def value(self, answer: str, item: Item) -> float | None:
        """Returns how good an answer is, from 0 to 1, or None if it cannot be read."""

    def counts(self, answer: str, item: Item) -> Sequence[float] | None:
        value = self.value(answer, item)
        if value is None:
            return None
        return (value, 1)

    def failure(self, item: Item) -> Sequence[float]:
        return (0, 1)

    def points(self, counts: np.ndarray) -> float:
        total_value = counts[0]
        item_count = counts[1]
        return float(FULL_POINTS * total_value / item_count)

    def item_points(self, counts: Sequence[float]) -> float:
        return FULL_POINTS * counts[0]


def candidate_lines(answer: str, best_line: bool) -> list[str]:
    """Lists the texts of which the best is scored: the whole answer, or each line.

    The paper's authors scored the best line, which forgives a preamble such as "Here is
    the translation:".
    """
    if not best_line:
        return [answer]
    lines = [line for line in answer.splitlines() if line.strip()]
    return lines if lines else [answer]
