"""How many people would settle a verdict, and what a sample of them can miss."""

import numpy as np
from scipy import special

from promptdial.stats.sequential import ONE_LOOK, Looks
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
    guarded: bool = True,
    looks: Looks = ONE_LOOK,
    cluster_size: int = 1,
) -> int:
    """How many people a group needs for any result to be a gap or inside the margin.

    Recruit this many to avoid an inconclusive verdict. The answer is capped at a
    million.

    It is the first size at which the largest gap that would not be significant has its
    90% interval inside the margin. The gap observed so far plays no part, because it is
    mostly noise. `level` is the mean score, which says how far the guard's
    imaginary person moves a group. Without `guarded`, it is about typical people only.
    """
    sizes = np.geomspace(_FEWEST_PEOPLE, _MOST_PEOPLE, _SIZES_TRIED)
    n = np.unique(sizes.round())
    df = np.maximum(2 * n / cluster_size - 2, 1)
    error = sd * np.sqrt(2 / n)
    largest_unnoticed_gap = _critical_t(df, comparisons, looks, n) * error

    # The person or cluster that scores 0 lowers a group's mean by this much, and adds
    # about as much again to its error.
    if guarded:
        guard_shift = level * cluster_size / (n + cluster_size)
    else:
        guard_shift = np.zeros_like(n)
    guarded_error = np.hypot(error, guard_shift)
    half_width = _t_at(df, looks.level(EQUIVALENCE_LEVEL, n)) * guarded_error

    far_end = largest_unnoticed_gap + guard_shift + half_width
    large_enough = n[far_end < margin]
    if len(large_enough) == 0:
        return _MOST_PEOPLE
    return int(large_enough[0])


def _critical_t(
    df: float | np.ndarray,
    comparisons: int,
    looks: Looks,
    people: float | np.ndarray,
) -> np.ndarray:
    """The size of t that is just significant, with Bonferroni's correction."""
    level = 1 - ALPHA_OF_AVERAGE / comparisons
    return _t_at(df, looks.level(level, people))


def _t_at(df: float | np.ndarray, level: np.ndarray) -> np.ndarray:
    """How many standard errors an interval at this level reaches to either side."""
    return np.asarray(special.stdtrit(df, (1 + level) / 2))
