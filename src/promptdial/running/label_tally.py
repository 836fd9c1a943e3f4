"""Gathers the labels of one block's answers, and their likelihoods, as it is scored."""

from collections.abc import Sequence

import numpy as np

from promptdial.running.draws import Draw
from promptdial.running.grid import Block
from promptdial.scoring.label_answers import LabelAnswers
from promptdial.scoring.metrics.base import Metric

# Some servers write an impossible token as a number too low for half precision.
_LOWEST_LOGPROB = -10_000


class LabelTally:
    """It holds two bytes for each label of each answer."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self._labels = block.task.labels
        prompts = len(block.prompts)
        self._shares = np.zeros((prompts, len(self._labels)), np.float32)
        self._is_calibrated = bool(block.calibration_items)
        self._logprobs = None
        if block.settings.continuations and not self._is_calibrated:
            shape = (prompts, len(block.dataset.items), len(self._labels))
            self._logprobs = np.full(shape, np.nan, np.float16)

    def add(self, place: int, draws: Sequence[Draw]) -> None:
        """Notes the draws of the prompt at this place in the block."""
        for draw in draws:
            counts = np.array([draw.labels_given[label] for label in self._labels])
            self._shares[place] += counts / self._block.calls_per_prompt

        item_logprobs = draws[0].item_logprobs
        answered = [item for item, known in enumerate(item_logprobs) if known]
        if self._logprobs is not None and answered:
            logprobs = np.array([item_logprobs[item] for item in answered])
            self._logprobs[place, answered] = _below_the_highest(logprobs)

    def answers(self, metric: Metric) -> LabelAnswers | None:
        """None if the task has no labels."""
        if not self._labels:
            return None
        return LabelAnswers(
            metric=metric,
            items=self._block.dataset.items,
            shares=self._shares,
            logprobs=self._logprobs,
            is_calibrated=self._is_calibrated,
        )


def _below_the_highest(logprobs: np.ndarray) -> np.ndarray:
    """Small numbers keep their precision, and only the differences matter."""
    with np.errstate(invalid="ignore"):  # no label at all may be possible
        relative = logprobs - logprobs.max(axis=-1, keepdims=True)
    return np.where(relative < _LOWEST_LOGPROB, -np.inf, relative)
