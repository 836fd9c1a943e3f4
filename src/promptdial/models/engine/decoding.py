"""Generating text, in a batch that new replies join as others end.

A reply goes through two stages:

1. *Prefill.* All prompts run as one trie, so that what they share runs once. That gives
   each reply its first token, and the keys and values of its prompt.
2. *Decoding.* The reply takes a slot in the batch, where each step adds one token to
   every reply. A larger batch is faster, since a step reads all the weights once
   however many replies there are.

The stages take turns: the trie pauses whenever the batch has no room for the next
reply.

The batch's keys and values must fit a memory budget. Most replies end far below their
cap, so keeping room for every cap would leave the batch small. A first round therefore
looks only a short *horizon* ahead. If the replies do outgrow the budget, the shortest
are *set aside*, as they are the cheapest to run again. They go on from where they
stopped in a second round, which keeps room for their whole cap.
"""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from promptdial.core.calls import Keep
from promptdial.models.engine.batch_cache import BatchCache
from promptdial.models.engine.network import CHUNK_TOKENS, Network
from promptdial.models.local.chat import Chat
from promptdial.models.local.replies import Reply
from promptdial.models.local.trie import Trie

_USUAL_REPLY_TOKENS = 64  # the first round's horizon


def generate(
    network: Network,
    replies: list[Reply],
    chat: Chat,
    keep: Keep,
    budget_bytes: int,
) -> None:
    """Writes every reply to its end.

    Keys and values take at most `budget_bytes`, unless a single reply needs more.
    """
    longest_prompt = max(len(reply.prompt) for reply in replies)
    longest = max(reply.length_at_cap for reply in replies)
    # The trie's own cache, and the copy that a prompt takes into the batch, come out of
    # the same budget.
    trie_cache_tokens = longest_prompt + CHUNK_TOKENS
    budget_tokens = budget_bytes // network.architecture.cache_bytes_per_token
    batch_tokens = budget_tokens - trie_cache_tokens - longest_prompt

    batch = _DecodingBatch(
        network,
        chat,
        keep,
        longest=longest,
        token_budget=batch_tokens,
    )
    horizon = _USUAL_REPLY_TOKENS
    while replies:
        prefilled = _prefill(network, replies, chat, keep)
        replies = batch.run_round(prefilled, horizon)
        horizon = longest


class _Prefilled(NamedTuple):
    """A reply that can join the batch, with the cache for all but its newest token."""

    reply: Reply
    # [2 * layers, key-value heads, tokens, padded head size]
    keys_and_values: np.ndarray


def _prefill(
    network: Network,
    replies: list[Reply],
    chat: Chat,
    keep: Keep,
) -> Iterator[_Prefilled]:
    """Runs the replies as one trie to give each a token. Yields those that go on."""
    trie = _pack(replies)
    replies_ending_at = defaultdict(list)
    for reply, tail in zip(replies, trie.tails):
        last_node = tail[0]
        replies_ending_at[last_node].append(reply)
    last_nodes = np.array(sorted(replies_ending_at))

    for chunk_pass in network.walk(trie, last_nodes):
        if len(chunk_pass.wanted_rows) == 0:
            continue
        chunk_logits = network.logits(chunk_pass.hidden)  # [wanted rows, vocabulary]
        for row, logits in zip(chunk_pass.wanted_rows, chunk_logits):
            node = chunk_pass.chunk.start + row
            for reply in replies_ending_at[node]:
                goes_on = reply.advance(logits, chat, keep)
                if goes_on:
                    yield _Prefilled(
                        reply=reply,
                        keys_and_values=chunk_pass.keys_and_values(row),
                    )


def _pack(replies: list[Reply]) -> Trie:
    """Merges the replies into a trie, whose tails are their last nodes."""
    sequences = []
    stems = []
    for reply in replies:
        sequences.append(reply.prompt + reply.tokens)
        request = reply.requests[0]
        stems.append(request.stem)
    tail_lengths = [1] * len(replies)
    return Trie.pack(sequences, tail_lengths, stems)


class _DecodingBatch:
    """The replies that are under way.

    Reply i has slot i of the cache, since the attention kernel takes no gaps.
    """

    def __init__(
        self,
        network: Network,
        chat: Chat,
        keep: Keep,
        *,
        longest: int,
        token_budget: int,
    ) -> None:
        self._network = network
        self._chat = chat
        self._keep = keep
        self._token_budget = token_budget
        self._cache = BatchCache(network.architecture, longest, token_budget)
        self._replies: list[Reply] = []
        self._set_aside: list[Reply] = []

    def run_round(self, prefilled: Iterator[_Prefilled], horizon: int) -> list[Reply]:
        """Decodes until each reply ends or is set aside, and returns the latter."""
        self._set_aside = []
        for reply, keys_and_values in prefilled:
            while not self._has_room_for(reply, horizon):
                self._step()
            free_slot = len(self._replies)
            self._cache.fill(free_slot, keys_and_values)
            self._replies.append(reply)
        while self._replies:
            self._step()
        return self._set_aside

    def _has_room_for(self, reply: Reply, horizon: int) -> bool:
        if not self._replies:
            return True
        if len(self._replies) == self._cache.slots:
            return False
        peak = _peak_tokens([*self._replies, reply], horizon)
        return peak <= self._token_budget

    def _step(self) -> None:
        """Adds one token to every reply, and removes those that end."""
        self._shrink_to_budget()
        logits = self._next_logits()
        # Backwards, so that a removal moves only a reply that has had its turn.
        for slot in reversed(range(len(self._replies))):
            reply = self._replies[slot]
            goes_on = reply.advance(logits[slot], self._chat, self._keep)
            if not goes_on:
                self._remove(slot)

    def _shrink_to_budget(self) -> None:
        """Sets aside the shortest replies until the rest fit, but keeps the last."""
        while len(self._replies) > 1:
            lengths = [reply.length for reply in self._replies]
            if sum(lengths) <= self._token_budget:
                return
            shortest_slot = lengths.index(min(lengths))
            self._set_aside.append(self._replies[shortest_slot])
            self._remove(shortest_slot)

    def _next_logits(self) -> np.ndarray:
        """Runs each reply's newest token, and returns logits [replies, vocabulary]."""
        count = len(self._replies)
        newest_tokens = np.empty(count, np.int64)
        last_rows = np.empty(count, np.int64)
        for slot, reply in enumerate(self._replies):
            newest_tokens[slot] = reply.tokens[-1]
            last_rows[slot] = reply.length - 1
        rows_in_use = last_rows.max() + 1
        # No mask is needed, since the kernel stops at each reply's last row.
        bias_shape = (count, 1, 1, rows_in_use)
        no_bias = np.zeros(bias_shape, np.float32)
        # A slot holds one plain text, so a token's row is its position.
        positions = last_rows[:, None]
        hidden = self._network.forward(
            tokens=newest_tokens[:, None],
            positions=positions,
            last_rows=last_rows,
            bias=no_bias,
            cache=self._cache.first_slots(count),
            wanted=np.zeros(1, np.int64),
        )
        return self._network.logits(hidden)

    def _remove(self, slot: int) -> None:
        """Takes a reply out of the batch, and moves the last reply into the gap."""
        last_reply = self._replies.pop()
        last_slot = len(self._replies)
        self._cache.release(slot)
        if slot != last_slot:
            self._replies[slot] = last_reply
            self._cache.move(
                source=last_slot,
                destination=slot,
                tokens=last_reply.length,
            )


def _peak_tokens(replies: list[Reply], horizon: int) -> int:
    """Returns the most tokens that the replies hold in the next `horizon` steps.

    It assumes that no reply ends before its cap. The total grows at each step and drops
    when a reply ends, so it peaks at some reply's last step. By then only the replies
    with at least as many tokens left are running, and each has grown by the same number
    of steps.
    """
    longest_running_first = sorted(
        replies,
        key=attrgetter("tokens_left"),
        reverse=True,
    )
    peak = 0
    tokens_now = 0
    for still_running, reply in enumerate(longest_running_first, start=1):
        tokens_now += reply.length
        steps = min(horizon, reply.tokens_left)
        growth = steps * still_running
        peak = max(peak, tokens_now + growth)
    return peak
