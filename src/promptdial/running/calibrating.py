"""Reading a prompt's answers after the offsets that undo its tilt between labels.

Nothing here makes a call: a block's calibration requests are sent with its others.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np

from promptdial.core.calls import Answer, Status
from promptdial.core.records import Prompt
from promptdial.running.dispatch import stored_answer
from promptdial.running.grid import Block
from promptdial.running.spending import Spend
from promptdial.stats.label_bias import FEWEST_ITEMS, best_labels, label_offsets
from promptdial.store.answers import Answers


class Calibrated(NamedTuple):
    """What came of one prompt's calibration calls."""

    offsets: np.ndarray  # [labels]
    unusable: int  # how many of the calls gave no likelihoods
    failed: int  # how many of those might succeed another time
    is_untried: bool  # whether those took most of its items, or all its offsets
    spend: Spend


class Calibrator:
    """Works out each of a block's prompts' offsets once, from the stored answers."""

    def __init__(self, block: Block, answers: Answers) -> None:
        self._block = block
        self._answers = answers
        self._by_prompt: dict[Prompt, Calibrated] = {}

    def of(self, prompt: Prompt) -> Calibrated:
        """Raises if one of the prompt's calibration requests has not been sent."""
        if prompt not in self._by_prompt:
            self._by_prompt[prompt] = self._calibrated(prompt)
        return self._by_prompt[prompt]

    def by_person(self) -> dict[str, Calibrated]:
        """Empty if the block is not calibrated."""
        if not self._block.calibration_items:
            return {}
        return {prompt.person: self.of(prompt) for prompt in self._block.prompts}

    def corrected(self, answer: Answer, prompt: Prompt) -> Answer:
        """The answer, with the best label after the prompt's offsets as its text."""
        if not (self._block.calibration_items and answer.logprobs):
            return answer
        offsets = self.of(prompt).offsets
        if not offsets.any():  # so that even a tie falls as it did
            return answer
        (best,) = best_labels([answer.logprobs], offsets)
        return answer._replace(text=self._block.task.labels[best])

    def _calibrated(self, prompt: Prompt) -> Calibrated:
        block = self._block
        assert block.calibration is not None
        labels = block.task.labels
        items = block.calibration_items

        logprobs = np.full((len(items), len(labels)), np.nan)
        unusable = 0
        failed = 0
        spend = Spend()
        for row, request in enumerate(block.calibration_requests(prompt)):
            answer = stored_answer(self._answers, request)
            spend.add(Spend.of(block.model, request, answer))
            failed += answer.status is Status.FAILED
            if answer.logprobs:
                logprobs[row] = answer.logprobs
            else:
                unusable += 1

        classes = [labels.index(item.references[0]) for item in items]
        offsets = label_offsets(logprobs, classes, block.calibration.shares)
        answered = list(compress(classes, ~np.isnan(logprobs).all(axis=1)))
        is_enough = len(answered) >= FEWEST_ITEMS and len(set(answered)) > 1
        is_untried = 2 * failed > len(items) or (failed > 0 and not is_enough)
        return Calibrated(offsets, unusable, failed, is_untried, spend)
