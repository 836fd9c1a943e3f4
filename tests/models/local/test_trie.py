"""The flat trie and its tree mask, against the prefixes of the sequences themselves."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from promptdial.models.local.trie import Trie

LONGEST = 9
# With only three tokens, many prefixes are shared.
SEQUENCE = st.lists(st.integers(0, 2), min_size=1, max_size=LONGEST)
SEQUENCES = st.lists(SEQUENCE, min_size=1, max_size=12)


def pack(sequences):
    """Packs a trie whose tails hold all the nodes of each sequence."""
    lengths = [len(sequence) for sequence in sequences]
    stems = [""] * len(sequences)
    return Trie.pack(sequences, lengths, stems)


def distinct_prefixes(sequences):
    prefixes = set()
    for sequence in sequences:
        for length in range(1, len(sequence) + 1):
            prefixes.add(tuple(sequence[:length]))
    return prefixes


@given(sequences=SEQUENCES, chunk_size=st.integers(1, 7))
def test_in_any_trie_each_node_sees_exactly_its_own_prefix(sequences, chunk_size):
    trie = pack(sequences)
    cached_tokens = np.empty(0, int)  # stands for the key-value cache
    seen_by_node = []
    positions = []
    for chunk in trie.chunks(chunk_size):
        kept_tokens = cached_tokens[chunk.kept]
        cached_tokens = np.concatenate([kept_tokens, chunk.tokens])
        assert len(cached_tokens) <= LONGEST + chunk_size
        positions.extend(chunk.positions)
        for visible in chunk.visible:
            seen_by_node.append(cached_tokens[visible].tolist())

    for sequence, nodes in zip(sequences, trie.tails):
        assert len(nodes) == len(sequence)
        for position, node in enumerate(nodes):
            assert seen_by_node[node] == sequence[: position + 1]
            assert positions[node] == position
    assert len(seen_by_node) == len(distinct_prefixes(sequences))


@given(sequences=SEQUENCES)
def test_the_leaves_spell_the_sequences_that_nothing_continues(sequences):
    trie = pack(sequences)
    spelled = []
    for leaf in trie.leaves():
        tokens = trie.tokens[trie.path_to(leaf)]
        spelled.append(tuple(tokens))
    prefixes = distinct_prefixes(sequences)
    continued = {prefix[:-1] for prefix in prefixes}
    assert spelled == sorted(prefixes - continued)
