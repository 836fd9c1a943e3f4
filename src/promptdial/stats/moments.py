"""Groups' sizes, means and sums of squares, as observed and under shuffles.

A shuffle changes who is in which group. Every test between groups needs only these
three numbers a group. One matrix product gives them for a whole block of shuffles,
which is what makes thousands of shuffles cheap.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from promptdial.stats.shuffles import shuffled_orders

# Scores that differ by less than this many points differ only through rounding.
ROUNDING = 1e-9
# Rounding leaves a constant group a sum of squares near 1e-16 of its column's. Up to
# this share counts as none.
_ROUNDING_SHARE_OF_SQUARES = 1e-12

# A block's arrays should stay in the processor's cache.
_VALUES_PER_BLOCK = 60_000
# A block's memberships are read only once, so they may be this many times larger.
_PEOPLE_PER_VALUE = 4


class Moments(NamedTuple):
    """What the tests need to know of each group's scores.

    Each array is [..., groups, columns], or a single number.
    """

    n: np.ndarray  # people with a score
    mean: np.ndarray
    squares: np.ndarray  # the sum of squared distances from the group's mean

    def of(self, groups: np.ndarray) -> "Moments":
        """The moments of the groups with these row numbers, in that order."""
        return Moments(
            n=self.n[..., groups, :],
            mean=self.mean[..., groups, :],
            squares=self.squares[..., groups, :],
        )

    def joined_by(self, score: np.ndarray | float, people: int = 1) -> "Moments":
        """The moments after people with this score [columns] join every group."""
        n = self.n + people
        distance = score - self.mean
        return Moments(
            n=n,
            mean=self.mean + distance * people / n,
            squares=self.squares + distance**2 * people * self.n / n,
        )

    @property
    def df(self) -> np.ndarray:
        """The degrees of freedom of `variance`: at least 1, so safe to divide by."""
        df = np.maximum(self.n - 1, 1)
        return np.asarray(df)

    @property
    def variance(self) -> np.ndarray:
        """The sample variance, which is 0 for a group of under two."""
        return np.asarray(self.squares / self.df)


def count_known(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """How many values along the axis are not NaN."""
    known = ~np.isnan(values)
    return np.asarray(np.count_nonzero(known, axis=axis))


def known_mean(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """The mean of the values that are not NaN.

    Where there are none it is NaN, without the warning that `np.nanmean` gives.
    """
    total = np.nansum(values, axis=axis)
    count = count_known(values, axis)
    with np.errstate(invalid="ignore"):
        return np.asarray(total / count)


def sample_moments(values: np.ndarray) -> Moments:
    """The moments of a single group's scores [people], none of which may be missing."""
    mean = values.mean()
    if np.ptp(values) > ROUNDING:
        distances = values - mean
        squares = np.sum(distances**2)
    else:
        squares = 0.0
    return Moments(
        n=np.array(len(values), dtype=float),
        mean=np.array(mean),
        squares=np.array(squares),
    )


class ScoreColumns:
    """Scores [people, columns], prepared so that any groups' moments come quickly.

    A column is one thing to test, such as one model on one dataset. The scores are
    centred to keep sums of squares precise, so add the column's `centre` to a group's
    mean to get its score.
    """

    def __init__(self, scores: np.ndarray) -> None:
        self.people, self.count = scores.shape
        self.centre = known_mean(scores)  # [columns]

        present = ~np.isnan(scores)
        centred = np.where(present, scores - self.centre, 0.0)
        # Rounding in a constant column would look like a gap with almost no spread, and
        # so be significant.
        largest_distance = np.abs(centred).max(axis=0, initial=0)
        is_constant = largest_distance < ROUNDING  # [columns]
        centred[:, is_constant] = 0

        squared = centred**2
        column_squares = squared.sum(axis=0)
        column_df = np.maximum(count_known(scores) - 1, 1)
        self.variance = column_squares / column_df  # [columns], over everyone
        self._negligible_squares = _ROUNDING_SHARE_OF_SQUARES * column_squares
        self._terms = np.hstack([present, centred, squared])  # [people, 3 x columns]

    def moments(self, members: np.ndarray) -> Moments:
        """Each group's moments in each column.

        `members` is [..., groups, people], and holds 1 for a member and otherwise 0.
        """
        group_axes = members.shape[:-1]
        all_groups = members.reshape(-1, self.people)
        sums = all_groups @ self._terms
        sums = sums.reshape(*group_axes, 3, self.count)
        n = sums[..., 0, :]
        total = sums[..., 1, :]
        squares_about_centre = sums[..., 2, :]

        mean = total / np.maximum(n, 1)
        squares = squares_about_centre - total * mean
        squares[squares <= self._negligible_squares] = 0
        return Moments(n=n, mean=mean, squares=squares)

    def shuffled(
        self,
        members: np.ndarray,
        shuffles: int,
        seed: int,
    ) -> Iterator[Moments]:
        """The moments that chance would give, as blocks [shuffles, groups, columns]."""
        for block in self.shuffled_members(members, shuffles, seed):
            yield self.moments(block)

    def shuffled_members(
        self,
        members: np.ndarray,
        shuffles: int,
        seed: int,
        smallest_block: int = 8,
    ) -> Iterator[np.ndarray]:
        """Shuffles `members` [groups, people], in blocks [shuffles, groups, people].

        A shuffle hands all of one person's groups to another person, so the attributes
        overlap as they really do.
        """
        groups = max(1, len(members))
        values_per_group = max(self.count, self.people // _PEOPLE_PER_VALUE)
        values_per_shuffle = groups * values_per_group
        shuffles_that_fit = _VALUES_PER_BLOCK // values_per_shuffle
        block = max(smallest_block, shuffles_that_fit)
        for orders in shuffled_orders(self.people, shuffles, seed, block):
            by_group = members[:, orders]  # [groups, shuffles, people]
            by_shuffle = by_group.swapaxes(0, 1)
            yield np.ascontiguousarray(by_shuffle)
