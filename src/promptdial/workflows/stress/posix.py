"""The calls behind POSIX, an index of how much a reply depends on the wording."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from promptdial.core.calls import Answer, CallSettings, Request
from promptdial.models.base import Likelihoods
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.scoring.reading.reasoning import without_reasoning
from promptdial.stats.items import posix
from promptdial.stats.moments import known_mean

# Each item takes as many likelihoods as the square of the number of wordings, so the
# index is measured on a few short replies.
_ITEMS = 5
_REPLY_TOKENS = 24


def measure_posix(block: Block, dispatcher: Dispatcher) -> float:
    """The mean index over a few items; NaN for a model that gives no likelihoods.

    Each wording's greedy reply is scored after every other wording.
    """
    model = block.model
    always_gives_likelihoods = model.spec.gives_likelihoods is Likelihoods.ALWAYS
    if not (always_gives_likelihoods or model.by_likelihood):
        return math.nan

    greedy = replace(
        block.settings,
        temperature=0.0,
        top_p=1.0,
        max_tokens=_REPLY_TOKENS,
        prefill="",
        continuations=(),
        first_tokens=(),
    )
    requests = []
    for item in block.dataset.items[:_ITEMS]:
        for prompt in block.prompts:
            requests.append(block.request(prompt, item))
    answers = _ask_with(greedy, model, requests, dispatcher)

    wording_count = len(block.prompts)
    index_by_item = []
    for start in range(0, len(requests), wording_count):
        this_item = slice(start, start + wording_count)
        replies = tuple(answer.text for answer in answers[this_item])
        if not all(map(_is_a_plain_reply, replies)):
            continue
        scoring = replace(greedy, continuations=replies)
        likelihoods = _ask_with(scoring, model, requests[this_item], dispatcher)
        if all(answer.logprobs for answer in likelihoods):
            index_by_item.append(_index(likelihoods))
    return float(known_mean(np.array(index_by_item)))


def _is_a_plain_reply(reply: str) -> bool:
    """Likelihoods are taken after any thinking, where a thought cannot be scored."""
    return bool(reply.strip()) and without_reasoning(reply) == reply.strip()


def _ask_with(
    settings: CallSettings,
    model: ConfiguredModel,
    requests: Sequence[Request],
    dispatcher: Dispatcher,
) -> list[Answer]:
    """Sends the requests' texts with these settings in place of their own."""
    to_send = []
    for request in requests:
        changed = model.request(settings, request.text, request.person, request.task)
        to_send.append(changed)
    return dispatcher.answers(model, to_send)


def _index(likelihoods: Sequence[Answer]) -> float:
    """One item's index, from an answer for each wording that scores all the replies."""
    # Both have a row for each wording, and a column for each reply.
    logprobs = np.array([answer.logprobs for answer in likelihoods])
    lengths = np.array([answer.lengths for answer in likelihoods])
    lengths_after_same_wording = np.diag(lengths)
    return posix(logprobs, lengths_after_same_wording)
