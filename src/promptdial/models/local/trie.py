"""Token sequences merged into a trie, so that a shared prefix runs only once.

The sequences "Is it good", "Is it bad" and "Is this" have eight tokens, but make only
five nodes. The nodes are numbered depth first, so each node's descendants come straight
after it, and stop before its `end`:

    node     0    1    2     3    4
    token    Is   it   good  bad  this
    depth    0    1    2     2    1
    end      5    4    3     4    5

The model reads the nodes as if they were one text. Each node still gets the result that
it would get in a sequence of its own, because its position is its depth, and because a
*tree mask* lets it attend only to itself and its ancestors:

             Is   it   good  bad  this
    Is       x
    it       x    x
    good     x    x    x
    bad      x    x          x
    this     x                    x

A large trie runs a chunk of consecutive nodes at a time. Between chunks, the key-value
cache drops every node whose descendants have all run. So it never holds more than one
path from a root, plus one chunk.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

Tokens = Sequence[int]


def common_length(first: Tokens, second: Tokens) -> int:
    """Counts the tokens with which both sequences start."""
    length = 0
    for first_token, second_token in zip(first, second):
        if first_token != second_token:
            break
        length += 1
    return length


def packing_order(sequences: Sequence[Tokens], stems: Sequence[str]) -> list[int]:
    """Returns the indices of the sequences, in the order in which they enter a trie.

    `stems` holds the stem of each sequence's request. Stems keep the order in which
    they first appear, which is balanced between groups of people. Within a stem,
    sorting puts the sequences that share most next to each other.
    """
    stem_ranks: dict[str, int] = {}
    for stem in stems:
        stem_ranks.setdefault(stem, len(stem_ranks))

    def sort_key(index: int) -> tuple[int, Tokens]:
        stem_rank = stem_ranks[stems[index]]
        return stem_rank, sequences[index]

    indices = range(len(sequences))
    return sorted(indices, key=sort_key)


class Chunk(NamedTuple):
    """A run of consecutive nodes that go through the model in one pass.

    Before the pass, the rows `kept` of the key-value cache move to its front, and its
    other rows are dropped. The pass then appends a row for each new node.
    """

    start: int  # the number of the first new node
    tokens: np.ndarray  # [new nodes]
    positions: np.ndarray  # [new nodes]
    # [kept nodes]: the previous chunk's cache rows that hold ancestors of new nodes
    kept: np.ndarray
    # [new nodes, kept nodes + new nodes]: the tree mask, true where a node may attend
    visible: np.ndarray

    def rows_of(self, nodes: np.ndarray) -> np.ndarray:
        """Returns this chunk's rows that hold any of `nodes`, which must be sorted."""
        end = self.start + len(self.tokens)
        first_inside = np.searchsorted(nodes, self.start)
        first_beyond = np.searchsorted(nodes, end)
        nodes_inside = nodes[first_inside:first_beyond]
        return nodes_inside - self.start


@dataclass(frozen=True)
class Trie:
    """A trie laid out flat.

    Node j is node i or one of its ancestors exactly when j <= i < ends[j].
    """

    tokens: np.ndarray  # [nodes]
    depths: np.ndarray  # [nodes]
    ends: np.ndarray  # [nodes]
    tails: list[list[int]]  # for each sequence, the nodes of its last tokens

    @classmethod
    def pack(
        cls,
        sequences: Sequence[Tokens],
        tail_lengths: Sequence[int],
        stems: Sequence[str],
    ) -> Self:
        """Merges the sequences into a trie.

        `tail_lengths` says, for each sequence, how many of its last nodes go into
        `tails`. `stems` sets the order, as in `packing_order`.
        """
        builder = _TrieBuilder()
        tails: list[list[int]] = [[] for _ in sequences]
        for index in packing_order(sequences, stems):
            path = builder.add(sequences[index])
            tail_start = len(path) - tail_lengths[index]
            tails[index] = path[tail_start:]
        builder.retreat_to(0)
        return cls(
            tokens=np.array(builder.tokens, np.int64),
            depths=np.array(builder.depths, np.int64),
            ends=np.array(builder.ends, np.int64),
            tails=tails,
        )

    def __len__(self) -> int:
        return len(self.tokens)

    def sequences_by_last_node(self) -> dict[int, list[int]]:
        """Returns the indices of the sequences that end at each node, if any do."""
        ending_at = defaultdict(list)
        for index, tail in enumerate(self.tails):
            ending_at[tail[-1]].append(index)
        return dict(ending_at)

    def leaves(self) -> np.ndarray:
        """Returns the nodes that have no descendants, in rising order."""
        nodes = np.arange(len(self))
        is_leaf = self.ends == nodes + 1
        return nodes[is_leaf]

    def path_to(self, node: int) -> np.ndarray:
        """Returns the nodes from a root down to `node`."""
        ends_so_far = self.ends[: node + 1]
        return np.flatnonzero(ends_so_far > node)

    def chunks(self, size: int) -> Iterator[Chunk]:
        """Cuts the trie into chunks of at most `size` nodes, to run in this order."""
        # The node in each row of the key-value cache.
        cached_nodes = np.empty(0, np.int64)
        for start in range(0, len(self), size):
            stop = min(start + size, len(self))
            new_nodes = np.arange(start, stop)
            has_descendants_left = self.ends[cached_nodes] > start
            kept = np.flatnonzero(has_descendants_left)
            ancestors = cached_nodes[kept]
            cached_nodes = np.concatenate([ancestors, new_nodes])
            yield Chunk(
                start=start,
                tokens=self.tokens[new_nodes],
                positions=self.depths[new_nodes],
                kept=kept,
                visible=self._tree_mask(new_nodes, cached_nodes),
            )

    def _tree_mask(self, new_nodes: np.ndarray, cached_nodes: np.ndarray) -> np.ndarray:
        """Returns which cached nodes each new node may see: itself and its ancestors.

        The shape is [new nodes, cached nodes].
        """
        new_column = new_nodes[:, None]
        starts_before = cached_nodes <= new_column
        ends_after = new_column < self.ends[cached_nodes]
        return starts_before & ends_after


class _TrieBuilder:
    """Lays out nodes depth first.

    A sequence shares nodes only with the one that was added just before it.
    """

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self.ends: list[int] = []
        self._previous: Tokens = ()
        # The nodes of the previous sequence, whose ends are not known yet.
        self._path: list[int] = []

    def add(self, sequence: Tokens) -> list[int]:
        """Adds a sequence, and returns its nodes in a list that later calls change."""
        shared = common_length(self._previous, sequence)
        self.retreat_to(shared)
        for depth in range(shared, len(sequence)):
            node = len(self.tokens)
            self._path.append(node)
            self.tokens.append(sequence[depth])
            self.depths.append(depth)
            self.ends.append(0)  # set when the node leaves the path
        self._previous = sequence
        return self._path

    def retreat_to(self, depth: int) -> None:
        """Ends the path's nodes from `depth` down, as they get no more descendants."""
        for node in self._path[depth:]:
            self.ends[node] = len(self.tokens)
        del self._path[depth:]
