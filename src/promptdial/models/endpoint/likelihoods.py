"""How likely each continuation is, from vLLM's `prompt_logprobs`.

Each continuation is sent as the end of a prompt, and the server returns a
log-probability for every token of that prompt.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from promptdial.core.calls import Answer


class PromptToken(NamedTuple):
    """One token of a prompt, with its log-probability given the tokens before it."""

    id: str
    logprob: float
    text: str


ScoredPrompt = list[PromptToken]


def read_prompt_logprobs(reply: Any) -> ScoredPrompt | None:
    """The prompt's tokens in a reply's JSON, or None if the server gave none."""
    try:
        # The first token follows nothing, so it has no log-probability.
        positions = reply["prompt_logprobs"][1:]
        tokens = [_prompt_token(candidates) for candidates in positions]
    except (KeyError, TypeError, AttributeError, ValueError, StopIteration):
        return None

    if not tokens:
        return None
    return tokens


def likeliest(continuations: Sequence[str], prompts: Sequence[ScoredPrompt]) -> Answer:
    """The answer that names the likeliest continuation.

    Each prompt ends in the continuation that has the same index.
    """
    start = _first_token_to_sum(continuations, prompts)

    logprobs = []
    lengths = []
    for prompt in prompts:
        ending = prompt[start:]
        ending_logprob = sum(token.logprob for token in ending)
        logprobs.append(ending_logprob)
        lengths.append(len(ending))

    best = logprobs.index(max(logprobs))
    prompt_tokens = sum(len(prompt) for prompt in prompts)
    return Answer(
        text=continuations[best],
        tokens_in=prompt_tokens,
        tokens_out=len(prompts),  # each call had to generate one token
        logprobs=tuple(logprobs),
        lengths=tuple(lengths),
    )


def _prompt_token(candidates: dict[str, Any]) -> PromptToken:
    """The prompt's token at one position, which the server lists before any others."""
    token_id, details = next(iter(candidates.items()))
    logprob = float(details["logprob"])
    text = details["decoded_token"]
    if not text:
        text = ""
    return PromptToken(id=token_id, logprob=logprob, text=text)


def _first_token_to_sum(
    continuations: Sequence[str],
    prompts: Sequence[ScoredPrompt],
) -> int:
    """The position from which the prompts' log-probabilities are compared.

    It is where the earliest continuation starts, or where the prompts' tokens first
    differ if that is earlier still.
    """
    starts = []
    for continuation, prompt in zip(continuations, prompts):
        starts.append(_start_of(continuation, prompt))
    earliest_start = min(starts)

    for position, tokens in enumerate(zip(*prompts)):
        if position == earliest_start:
            break
        distinct_ids = {token.id for token in tokens}
        if len(distinct_ids) > 1:
            return position
    return earliest_start


def _start_of(continuation: str, prompt: ScoredPrompt) -> int:
    """The position of the continuation's first token.

    It is reached by counting the continuation's characters back from the prompt's end.
    """
    characters_left = len(continuation.strip())
    position = len(prompt)
    while position > 0 and characters_left > 0:
        position -= 1
        token = prompt[position]
        characters_left -= len(token.text)
    return position
