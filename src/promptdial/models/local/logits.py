"""Refusing logits that are no numbers, from which the first label would always win."""

import math

from promptdial.core.errors import PromptDialError


class BrokenLogits(PromptDialError):
    """The model's output holds no probabilities. `LocalModel` adds the remedy."""


def check_highest(logit: float) -> None:
    """Checks a row of logits by its maximum, which NumPy makes NaN if any of them is.

    So it costs no pass over the vocabulary. Minus infinity, for a token that the model
    rules out, is in order unless every token has it.
    """
    if not math.isfinite(logit):
        raise BrokenLogits("its logits are NaN or infinite")
