"""A metric turns each answer into counts that add up, and their sum into points from 0 to 100."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from promptdial.core.records import Dataset, Item, Task
from promptdial.core.schema import Strict, checked


class Metric(ABC):
    Options: ClassVar[type[Strict]] = Strict
    needs_references: ClassVar[bool] = True

    def __init__(self, task: Task, dataset: Dataset) -> None:
        self.task = task
        self.options = checked(self.Options, dict(task.options), f"Options of task '{task.name}'").model_dump()

    @property
    def signature(self) -> str:
        """Every setting behind the number."""
        return "|".join([self.task.metric, *(f"{key}:{value}" for key, value in self.options.items())])

    @abstractmethod
    def counts(self, answer: str, item: Item) -> Sequence[float] | None:
        """None if the answer cannot be read."""

    @abstractmethod
    def failure(self, item: Item) -> Sequence[float]:
        """The counts of an item that got no usable answer."""

    @abstractmethod
    def points(self, counts: np.ndarray) -> float: ...

    def item_points(self, counts: Sequence[float]) -> float:
        return self.points(np.asarray(counts))


class MeanMetric(Metric):
    """The mean of a value from 0 to 1 per item."""

    @abstractmethod
    def value(self, answer: str, item: Item) -> float | None: ...

    def counts(self, answer: str, item: Item) -> Sequence[float] | None:
        value = self.value(answer, item)
        return None if value is None else (value, 1)

    def failure(self, item: Item) -> Sequence[float]:
        return (0, 1)

    def points(self, counts: np.ndarray) -> float:
        return float(100 * counts[0] / counts[1])

    def item_points(self, counts: Sequence[float]) -> float:
        return 100 * counts[0]


def candidate_lines(answer: str, best_line: bool) -> list[str]:
    """`best_line` is the paper's authors' choice: score whichever line of the answer matches best."""
    return ([line for line in answer.splitlines() if line.strip()] if best_line else []) or [answer]
