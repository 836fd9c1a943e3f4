"""The random draws behind permutation tests, in blocks small enough to use at once.

Results depend on these exact draws: one seed must always give the same ones, whatever
the size of the blocks.
"""

from collections.abc import Iterator

import numpy as np

_FLIPS_PER_BLOCK = 500


def shuffled_orders(
    people: int,
    shuffles: int,
    seed: int,
    block: int,
) -> Iterator[np.ndarray]:
    """Random orders of the numbers below `people`, as blocks [shuffles, people].

    Each block has at most `block` rows.
    """
    rng = np.random.default_rng(seed)
    in_order = np.arange(people)
    for size in _block_sizes(shuffles, block):
        copies = np.tile(in_order, (size, 1))
        yield rng.permuted(copies, axis=1)


def flipped_signs(units: int, shuffles: int, seed: int) -> Iterator[np.ndarray]:
    """A fair toss of -1 or 1 for each unit, as blocks [shuffles, units]."""
    rng = np.random.default_rng(seed)
    for size in _block_sizes(shuffles, _FLIPS_PER_BLOCK):
        flipped = rng.random((size, units)) < 0.5
        yield np.where(flipped, -1.0, 1.0)


def _block_sizes(total: int, block: int) -> Iterator[int]:
    for start in range(0, total, block):
        yield min(block, total - start)
