"""Group sizes, means and sums of squares, as observed and under shuffles of who is in which group."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

_BLOCK_VALUES = 60_000  # a block's arrays should stay in the processor's cache
# Rounding leaves sums of squares near 1e-16 of the scale; anything this small is no variation.
_NO_SPREAD = 1e-12


class Moments(NamedTuple):
    """Arrays whose last two axes are [groups, columns]."""

    n: np.ndarray
    mean: np.ndarray
    squares: np.ndarray  # about the group's mean

    def of(self, groups: np.ndarray) -> "Moments":
        return Moments(*(part[..., groups, :] for part in self))

    @property
    def variance(self) -> np.ndarray:
        return np.asarray(self.squares / np.maximum(self.n - 1, 1))


def known_mean(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """Like `nanmean`, without its warning where nothing is known."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis=axis) / (~np.isnan(values)).sum(axis=axis))


def sample_moments(values: np.ndarray) -> Moments:
    squares = ((values - values.mean()) ** 2).sum() if np.ptp(values) > 1e-9 else 0.0
    return Moments(np.array(float(len(values))), np.array(values.mean()), np.array(squares))


class Columns:
    """Scores [people, columns], NaN where missing. Means come back relative to each column's `centre`."""

    def __init__(self, scores: np.ndarray) -> None:
        present = ~np.isnan(scores)
        self.centre = known_mean(scores)
        centred = np.where(present, scores - self.centre, 0.0)
        centred[:, np.abs(centred).max(axis=0, initial=0) < 1e-9] = 0
        self._stacked = np.hstack([present, centred, centred**2])
        self._tiny = _NO_SPREAD * (centred**2).sum(axis=0)
        self.variance = (centred**2).sum(axis=0) / np.maximum(present.sum(axis=0) - 1, 1)
        self.people, self.count = scores.shape

    def moments(self, members: np.ndarray) -> Moments:
        """`members` is [..., groups, people], 1 where the person is in the group."""
        sums = (members.reshape(-1, self.people) @ self._stacked).reshape(*members.shape[:-1], 3, self.count)
        n, total = sums[..., 0, :], sums[..., 1, :]
        mean = total / np.maximum(n, 1)
        squares = sums[..., 2, :] - total * mean
        squares *= squares > self._tiny
        return Moments(n, mean, squares)

    def shuffled_members(self, members: np.ndarray, shuffles: int, seed: int, least: int = 8) -> Iterator[np.ndarray]:
        """Blocks of shuffles. Each moves every person's whole row of labels to another person."""
        block = max(least, _BLOCK_VALUES // (max(1, len(members)) * max(self.count, self.people // 4)))
        for orders in shuffled_orders(self.people, shuffles, seed, block):
            yield np.ascontiguousarray(members[:, orders].swapaxes(0, 1))

    def shuffled(self, members: np.ndarray, shuffles: int, seed: int) -> Iterator[Moments]:
        return map(self.moments, self.shuffled_members(members, shuffles, seed))


def shuffled_orders(people: int, shuffles: int, seed: int, block: int) -> Iterator[np.ndarray]:
    """The same seed gives the same shuffles, whatever the block size."""
    rng = np.random.default_rng(seed)
    for start in range(0, shuffles, block):
        yield rng.permuted(np.tile(np.arange(people), (min(block, shuffles - start), 1)), axis=1)
