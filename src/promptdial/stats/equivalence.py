"""How many people would settle a verdict, and what a sample of them can miss."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from promptdial.stats.sequential import ONE_LOOK, Looks
from promptdial.stats.uncertainty import critical_t
from promptdial.stats.welch import ALPHA, ALPHA_OF_AVERAGE, EQUIVALENCE_LEVEL

# The sizes of group that `people_to_settle` tries.
_FEWEST_PEOPLE = 5
_MOST_PEOPLE = 10**6
_SIZES_TRIED = 2000


def most_failing(failures: int, people: int) -> float:
    """The largest share of a group that could fail, when so many of these people did.

    It is Clopper and Pearson's one-sided 95% bound: 11% for none among 25.
    """
    if failures >= people:
        return 1.0
    return float(special.betaincinv(failures + 1, people - failures, 1 - ALPHA))


def people_to_settle(
    sd: float,
    level: float,
    margin: float,
    comparisons: int,
    looks: Looks = ONE_LOOK,
    cluster_size: int = 1,
) -> int:
    """How many people a group needs for any result to be a gap or inside the margin.

    Recruit this many to avoid an inconclusive verdict. The answer is capped at a
    million.

    It is the first size at which the largest gap that would not be significant has its
    90% interval inside the margin. The gap observed so far plays no part, because it is
    mostly noise. `level` is the mean score, which says how far the guard's
    imaginary person moves a group.
    """
    sizes = _sizes_tried(comparisons, looks, cluster_size)
    n = sizes.people
    error = sd * np.sqrt(2 / n)
    largest_unnoticed_gap = sizes.t_of_a_gap * error

    # The person or cluster that scores 0 lowers a group's mean by this much, and adds
    # about as much again to its error.
    guard_shift = level * cluster_size / (n + cluster_size)
    half_width = sizes.t_of_a_bound * np.hypot(error, guard_shift)

    far_end = largest_unnoticed_gap + guard_shift + half_width
    large_enough = n[far_end < margin]
    if len(large_enough) == 0:
        return _MOST_PEOPLE
    return int(large_enough[0])


class _Sizes(NamedTuple):
    """Sizes of group, and the critical values of t at each."""

    people: np.ndarray
    t_of_a_gap: np.ndarray  # just significant, with Bonferroni's correction
    t_of_a_bound: np.ndarray


# These are slow to work out, and the same for all of a study's gaps.
@cache
def _sizes_tried(comparisons: int, looks: Looks, cluster_size: int) -> _Sizes:
    sizes = np.geomspace(_FEWEST_PEOPLE, _MOST_PEOPLE, _SIZES_TRIED)
    n = np.unique(sizes.round())
    df = np.maximum(2 * n / cluster_size - 2, 1)
    level_of_a_gap = 1 - ALPHA_OF_AVERAGE / comparisons
    return _Sizes(
        people=n,
        t_of_a_gap=critical_t(df, looks.level(level_of_a_gap, n)),
        t_of_a_bound=critical_t(df, looks.level(EQUIVALENCE_LEVEL, n)),
    )
