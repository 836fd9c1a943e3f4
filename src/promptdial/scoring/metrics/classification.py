"""Accuracy and macro-F1. Their answers are labels, already read from the reply."""

from collections.abc import Sequence

import numpy as np

from promptdial.core.records import Item
from promptdial.scoring.metrics.base import MeanMetric, Metric


class Accuracy(MeanMetric):
    def value(self, answer: str, item: Item) -> float:
        return float(answer == item.references[0])


class MacroF1(Metric):
    """Counts are, per label: hits, times given and times true. No answer misses its true label and gives none."""

    def counts(self, answer: str, item: Item) -> Sequence[float]:
        truth = item.references[0]
        return [n for label in self.task.labels for n in (answer == label == truth, answer == label, truth == label)]

    def failure(self, item: Item) -> Sequence[float]:
        return self.counts("", item)

    def points(self, counts: np.ndarray) -> float:
        hits, given, true = counts.reshape(-1, 3).T
        seen = given + true > 0
        return float(100 * np.mean(2 * hits[seen] / (given + true)[seen]))

    def item_points(self, counts: Sequence[float]) -> float:
        return 100.0 * sum(counts[::3])
