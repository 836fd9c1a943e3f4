"""Running the prompts of replies as one trie, so that what they share runs once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from promptdial.models.engine.network import Network
from promptdial.models.local.replies import Reply
from promptdial.models.local.trie import Trie

_NO_NODES = np.empty(0, np.int64)


class Prefilled(NamedTuple):
    """A reply that can join a batch, with the cache for all but its newest token.

    That token is left to the batch, which computes logits for many replies at once.
    """

    reply: Reply
    # A view that soon changes: [2 * layers, key-value heads, rows, padded head size]
    cache: np.ndarray
    rows: np.ndarray | slice  # those of the cache that are this reply's

    def keys_and_values(self) -> np.ndarray:
        return self.cache[:, :, self.rows]


def prefill(network: Network, replies: list[Reply]) -> Iterator[list[Prefilled]]:
    """Yields, after each pass through the network, the replies that it made ready."""
    shape = network.architecture.cache_shape(sequences=1, rows=0)
    empty_cache = np.empty(shape, np.float32)[:, 0]
    # Both lists are made now, since a reply may grow as soon as it has been yielded.
    single_tokens = [reply for reply in replies if reply.length == 1]
    longer = [reply for reply in replies if reply.length > 1]

    yield [Prefilled(reply, empty_cache, slice(0)) for reply in single_tokens]
    if longer:
        yield from _run_as_a_trie(network, longer)


def _run_as_a_trie(network: Network, replies: list[Reply]) -> Iterator[list[Prefilled]]:
    trie = _pack(replies)
    replies_ending_at = trie.sequences_by_last_node()
    last_nodes = np.array(sorted(replies_ending_at))

    for chunk, _, cached in network.walk(trie, wanted=_NO_NODES):
        ready = []
        for row in chunk.rows_of(last_nodes):
            on_its_path = chunk.visible[row]
            for index in replies_ending_at[chunk.start + row]:
                ready.append(Prefilled(replies[index], cached, on_its_path))
        yield ready


def _pack(replies: list[Reply]) -> Trie:
    """Merges the replies into a trie, whose tails are their last nodes."""
    sequences = []
    stems = []
    for reply in replies:
        all_tokens = reply.prompt + reply.tokens
        sequences.append(all_tokens[:-1])
        stems.append(reply.requests[0].stem)
    tail_lengths = [1] * len(replies)
    return Trie.pack(sequences, tail_lengths, stems)
