"""Answering by likelihood: how probable each continuation of a prompt is.

A request becomes a *fork*, with one *branch* of tokens for each continuation. The
branches of many forks go into one trie, where a prompt runs once for all its branches.
The logits at a node predict the token after it, so a branch's log-probability is a sum
over the nodes of its last few inputs.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from promptdial.core.calls import Answer, Keep, Request, Status
from promptdial.models.local.chat import Chat
from promptdial.models.local.logits import BrokenLogits, check_highest
from promptdial.models.local.trie import Trie, common_length

# The function that a back end supplies. It takes a trie and its wanted nodes in rising
# order. It yields their logits in that order, in blocks of [nodes, vocabulary].
TrieLogits = Callable[[Trie, np.ndarray], Iterator[np.ndarray]]


class Branch(NamedTuple):
    """The tokens of a prompt with one of its continuations."""

    # All but the last token, which is only predicted and so never runs.
    inputs: list[int]
    # The continuation's tokens. Each is predicted by one of the last inputs.
    targets: list[int]


class Fork(NamedTuple):
    """A request for likelihoods as tokens, with a branch for each continuation."""

    request: Request
    prompt_length: int  # the tokens before the targets, in every branch
    branches: list[Branch]


def make_forks(
    chat: Chat,
    requests: list[Request],
    context: int,
    keep: Keep,
    render: Callable[[Request], str] | None = None,
) -> list[Fork]:
    """Tokenises requests for likelihoods.

    A request that is longer than the model's context is answered here instead.
    `render` stands in for the chat's own.
    """
    render = render or chat.render
    forks = []
    for request in requests:
        texts = _texts_of(request, render(request))
        sequences = chat.encode(texts)
        prompt = sequences[0]
        wholes = sequences[1:]  # the prompt with each continuation
        longest_inputs = max(map(len, wholes)) - 1
        if longest_inputs > context:
            too_long = Answer(status=Status.TOO_LONG, tokens_in=len(prompt))
            keep(request, too_long)
        else:
            fork = _fork(request, prompt, wholes)
            forks.append(fork)
    return forks


def _texts_of(request: Request, before_reply: str) -> list[str]:
    """Returns the prompt alone, and then the prompt with each continuation.

    Whole texts are tokenised, because the last token of a prompt can merge with what
    follows it.
    """
    prefill = request.settings.prefill.rstrip()
    prompt = before_reply + prefill
    separator = " " if prefill else ""
    texts = [prompt]
    for continuation in request.settings.continuations:
        texts.append(prompt + separator + continuation)
    return texts


def _fork(request: Request, prompt: list[int], wholes: list[list[int]]) -> Fork:
    prompt_length = _first_target(prompt, wholes)
    branches = []
    for whole in wholes:
        branch = Branch(
            inputs=whole[:-1],
            targets=whole[prompt_length:],
        )
        branches.append(branch)
    return Fork(request=request, prompt_length=prompt_length, branches=branches)


def _first_target(prompt: list[int], wholes: list[list[int]]) -> int:
    """Finds where scoring starts.

    That is the first token in which any whole text departs from the prompt alone.
    """
    first = len(prompt)
    for whole in wholes:
        shared = common_length(prompt, whole)
        last_token = len(whole) - 1  # every branch needs at least one target
        first = min(first, shared, last_token)
    return max(1, first)  # no node predicts token 0


def longest_branch(forks: list[Fork]) -> int:
    """Counts the inputs of the longest branch, which is the depth of the trie."""
    longest = 0
    for fork in forks:
        for branch in fork.branches:
            longest = max(longest, len(branch.inputs))
    return longest


class _RunningSums:
    """The log-probabilities of a fork's branches, while their targets are read."""

    def __init__(self, fork: Fork) -> None:
        self.fork = fork
        self._lengths = [len(branch.targets) for branch in fork.branches]
        self._logprobs = [0.0] * len(fork.branches)
        self.targets_left = sum(self._lengths)

    def add(self, branch_index: int, logprob: float) -> None:
        self._logprobs[branch_index] += logprob
        self.targets_left -= 1

    def answer(self) -> Answer:
        continuations = self.fork.request.settings.continuations
        likeliest = int(np.argmax(self._logprobs))
        if self._logprobs[likeliest] == -math.inf:
            raise BrokenLogits("it gives every label a probability of 0")
        return Answer(
            text=continuations[likeliest],
            status=Status.OK,
            tokens_in=self.fork.prompt_length,
            logprobs=tuple(self._logprobs),
            lengths=tuple(self._lengths),
        )


class _Target(NamedTuple):
    """A token to look up in a node's logits, and the sum that it counts towards."""

    token: int
    sums: _RunningSums
    branch_index: int


def score(forks: list[Fork], logits_of: TrieLogits) -> Iterator[tuple[Request, Answer]]:
    """Runs the forks as one trie, and yields each answer as soon as it is complete."""
    trie = _pack(forks)
    targets_at = _targets_by_node(forks, trie)
    wanted = sorted(targets_at)
    blocks = logits_of(trie, np.array(wanted))
    logits_in_order = chain.from_iterable(blocks)
    for node, logits in zip(wanted, logits_in_order):
        normaliser = _log_sum_exp(logits)
        for token, sums, branch_index in targets_at[node]:
            logprob = float(logits[token]) - normaliser
            sums.add(branch_index, logprob)
            if sums.targets_left == 0:
                yield sums.fork.request, sums.answer()


def _pack(forks: list[Fork]) -> Trie:
    """Merges all branches into a trie, whose tails predict the branches' targets."""
    sequences = []
    tail_lengths = []
    stems = []
    for fork in forks:
        for branch in fork.branches:
            sequences.append(branch.inputs)
            tail_lengths.append(len(branch.targets))
            stems.append(fork.request.stem)
    return Trie.pack(sequences, tail_lengths, stems)


def _targets_by_node(forks: list[Fork], trie: Trie) -> dict[int, list[_Target]]:
    targets_at = defaultdict(list)
    tails = iter(trie.tails)  # one for each branch, in the order of these loops
    for fork in forks:
        sums = _RunningSums(fork)
        for branch_index, branch in enumerate(fork.branches):
            tail = next(tails)
            for node, token in zip(tail, branch.targets):
                target = _Target(token=token, sums=sums, branch_index=branch_index)
                targets_at[node].append(target)
    return targets_at


def _log_sum_exp(logits: np.ndarray) -> float:
    """Returns what to subtract from logits [vocabulary] to get log-probabilities."""
    peak = logits.max()
    check_highest(peak)
    weights = np.exp(logits - peak)
    total = weights.sum()
    return float(peak) + float(np.log(total))
