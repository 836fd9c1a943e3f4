"""The calls behind POSIX, an index of how much a model's reply depends on the wording."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from promptdial.core.calls import Answer, CallSettings, Request
from promptdial.models.base import Likelihoods
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.stats.items import posix
from promptdial.stats.moments import known_mean

# It takes wordings squared likelihoods an item, so it is measured on a few short replies.
_ITEMS = 5
_REPLY_TOKENS = 24


def measure_posix(block: Block, dispatcher: Dispatcher) -> float:
    """The mean over a few items; NaN for a model that gives no likelihoods.

    Each wording's greedy reply is scored after every other wording.
    """
    model = block.model
    if not model.by_likelihood and model.spec.gives_likelihoods is not Likelihoods.ALWAYS:
        return math.nan
    greedy = replace(block.settings, temperature=0.0, top_p=1.0, max_tokens=_REPLY_TOKENS, prefill="", continuations=())
    requests = []
    for item in block.dataset.items[:_ITEMS]:
        requests += [block.request(prompt, item) for prompt in block.prompts]
    answers = _ask_again(model, requests, greedy, dispatcher)

    values = []
    for start in range(0, len(requests), len(block.prompts)):
        of_item = slice(start, start + len(block.prompts))
        replies = tuple(answer.text for answer in answers[of_item])
        if not all(reply.strip() for reply in replies):
            continue
        scored = _ask_again(model, requests[of_item], replace(greedy, continuations=replies), dispatcher)
        if all(answer.logprobs for answer in scored):
            logprobs = np.array([answer.logprobs for answer in scored])  # [wordings, replies]
            lengths = np.diag([answer.lengths for answer in scored])  # of each reply, after its own wording
            values.append(posix(logprobs, lengths))
    return float(known_mean(np.array(values)))


def _ask_again(
    model: ConfiguredModel,
    requests: Sequence[Request],
    settings: CallSettings,
    dispatcher: Dispatcher,
) -> list[Answer]:
    """The answers to the same texts under other settings."""
    changed = [model.request(settings, request.text, request.person, request.task) for request in requests]
    return dispatcher.answers(model, changed)
