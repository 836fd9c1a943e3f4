"""Token sequences merged into a trie and laid out flat, so that shared prefixes run once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


def common_length(first: Sequence[int], second: Sequence[int]) -> int:
    for index, (a, b) in enumerate(zip(first, second)):
        if a != b:
            return index
    return min(len(first), len(second))


def packing_order(sequences: Sequence[Sequence[int]], clusters: Sequence[str]) -> list[int]:
    """Clusters keep their given order, which is balanced between groups; sorting within one finds the sharing."""
    rank = {cluster: place for place, cluster in enumerate(dict.fromkeys(clusters))}
    return sorted(range(len(sequences)), key=lambda index: (rank[clusters[index]], sequences[index]))


class Chunk(NamedTuple):
    """Consecutive nodes, with what the key-value cache must hold for them."""

    start: int
    tokens: np.ndarray
    positions: np.ndarray
    kept: np.ndarray  # rows of the previous chunk's cache that are still ancestors; they move to the front
    visible: np.ndarray  # [new nodes, kept + new nodes]: each node sees its ancestors and itself


@dataclass(frozen=True)
class Trie:
    """Nodes in depth-first order: node j is an ancestor of node i exactly when j <= i < ends[j]."""

    tokens: np.ndarray
    depths: np.ndarray
    ends: np.ndarray
    tails: list[list[int]]  # per sequence, the nodes of its last few tokens

    @classmethod
    def pack(cls, sequences: Sequence[Sequence[int]], tail_lengths: Sequence[int], clusters: Sequence[str]) -> "Trie":
        tokens: list[int] = []
        depths: list[int] = []
        ends: list[int] = []
        tails: list[list[int]] = [[] for _ in sequences]
        path: list[int] = []
        previous: Sequence[int] = ()
        for index in packing_order(sequences, clusters):
            sequence = sequences[index]
            shared = common_length(previous, sequence)
            for node in path[shared:]:
                ends[node] = len(tokens)
            path[shared:] = range(len(tokens), len(tokens) + len(sequence) - shared)
            tokens.extend(sequence[shared:])
            depths.extend(range(shared, len(sequence)))
            ends.extend([0] * (len(sequence) - shared))
            tails[index] = path[len(path) - tail_lengths[index] :]
            previous = sequence
        for node in path:
            ends[node] = len(tokens)
        return cls(np.array(tokens, np.int64), np.array(depths, np.int64), np.array(ends, np.int64), tails)

    def chunks(self, size: int) -> Iterator[Chunk]:
        cached = np.empty(0, np.int64)
        for start in range(0, len(self.tokens), size):
            new = np.arange(start, min(start + size, len(self.tokens)))
            kept = np.flatnonzero(self.ends[cached] > start)
            cached = np.concatenate([cached[kept], new])
            visible = (cached <= new[:, None]) & (new[:, None] < self.ends[cached])
            yield Chunk(start, self.tokens[new], self.depths[new], kept, visible)
