"""The labels that a model gave on one dataset, kept so that they can be rescored."""

from dataclasses import dataclass

import numpy as np

from promptdial.core.records import Item
from promptdial.scoring.metrics.base import Metric

NO_LABEL = -1


@dataclass(frozen=True, eq=False)
class LabelAnswers:
    """Everyone's answers to one classification. A label is its place in `labels`."""

    metric: Metric
    items: tuple[Item, ...]
    # [prompts, labels]: the share of the answers that gave each. The rest gave none.
    shares: np.ndarray
    # [prompts, items, labels], less each answer's highest, in half precision. An answer
    # with no likelihoods has NaN, and a label that a server did not list has -inf.
    # It is None if the labels were read from replies, or are calibrated.
    logprobs: np.ndarray | None = None
    # Whether a fix had already removed the tilt from the labels that were scored.
    is_calibrated: bool = False

    @property
    def labels(self) -> tuple[str, ...]:
        return self.metric.task.labels

    @property
    def classes(self) -> np.ndarray:
        """Each item's right label, or `NO_LABEL`."""
        places = {label: place for place, label in enumerate(self.labels)}
        references = [next(iter(item.references), "") for item in self.items]
        return np.array([places.get(text, NO_LABEL) for text in references])

    @property
    def true_shares(self) -> np.ndarray:
        """The share of the items for which each label is right."""
        is_right = self.classes[:, None] == np.arange(len(self.labels))
        return np.asarray(is_right.mean(axis=0))

    def scores_with(self, given: np.ndarray) -> np.ndarray:
        """Each prompt's points, had it got the labels `given` [prompts, items]."""
        totals = np.zeros(())
        for item, of_item in zip(self.items, given.T):
            distinct, which = np.unique(of_item, return_inverse=True)
            counts = np.array([self._counts(label, item) for label in distinct])
            totals = totals + counts[which]
        return np.array([self.metric.points(of_prompt) for of_prompt in totals])

    def _counts(self, label: int, item: Item) -> list[float]:
        counts = None
        if label != NO_LABEL:
            counts = self.metric.counts(self.labels[label], item)
        return list(self.metric.failure(item) if counts is None else counts)
