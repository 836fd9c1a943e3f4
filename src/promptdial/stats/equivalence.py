"""How large a gap the scores leave possible, and how many people would settle it."""

import math

import numpy as np
from scipy import special

from promptdial.stats.welch import ALPHA, Welch

# A score that rests on fewer prompts than this gets the guard of `ruled_out`.
GUARD_BELOW_PROMPTS = 5

_POWER = 0.8  # the share of studies that should find a gap
_UPPER_END_OF_90 = 0.95  # the quantile at which a 90% interval ends

# The sizes of group that `people_to_settle` tries.
_FEWEST_PEOPLE = 5
_MOST_PEOPLE = 10**6
_SIZES_TRIED = 2000


def ruled_out(
    a: np.ndarray,
    b: np.ndarray,
    guarded: bool,
    extra_variance: float = 0.0,
) -> float:
    """The size, in points, above which a gap between two groups is ruled out.

    If it is under the user's margin, the groups are served alike to within that margin,
    in either direction.

    It is the smallest margin that holds Welch's 90% interval. A small sample can miss
    the rare person for whom everything fails. So when `guarded`, the interval must also
    fit after an imaginary person who scores 0 joins each group in turn.
    """
    bound = _bound(a, b, extra_variance)
    if not guarded:
        return bound
    a_with_failure = np.append(a, 0)
    b_with_failure = np.append(b, 0)
    return max(
        bound,
        _bound(a_with_failure, b, extra_variance),
        _bound(a, b_with_failure, extra_variance),
    )


def _bound(a: np.ndarray, b: np.ndarray, extra_variance: float) -> float:
    welch = Welch.of_samples(a, b)
    widened = welch.widened(extra_variance)
    return float(widened.bound())


def without_most_influential(a: np.ndarray, b: np.ndarray) -> Welch:
    """Compares two groups without the person who does most to make their gap.

    If the gap goes with that person, read their prompts before drawing conclusions
    about their group.

    The person is the best of the group that is ahead or the worst of the group behind,
    whichever shrinks the gap more.
    """
    direction = 1 if a.mean() >= b.mean() else -1
    extreme_of_a = np.argmax(direction * a)
    extreme_of_b = np.argmin(direction * b)
    rest_of_a = np.delete(a, extreme_of_a)
    rest_of_b = np.delete(b, extreme_of_b)

    def remaining_lead(welch: Welch) -> float:
        return direction * float(welch.gap)

    return min(
        Welch.of_samples(rest_of_a, b),
        Welch.of_samples(a, rest_of_b),
        key=remaining_lead,
    )


def detectable_gap(sd: float, n_a: int, n_b: int, comparisons: int) -> float:
    """The smallest true gap, in points, that 80% of studies of this size would find.

    If smaller gaps matter, recruit more people, or name a primary attribute to cut the
    comparisons.

    It is (critical t + t at 80%) x SD x sqrt(1/n_a + 1/n_b), where `sd` is that of
    people's scores within a group.
    """
    df = n_a + n_b - 2
    t_for_significance = _critical_t(df, comparisons)
    t_for_power = special.stdtrit(df, _POWER)
    standard_errors = t_for_significance + t_for_power
    error_per_sd = math.sqrt(1 / n_a + 1 / n_b)
    return float(standard_errors * sd * error_per_sd)


def people_to_settle(
    sd: float,
    level: float,
    margin: float,
    comparisons: int,
    guarded: bool,
) -> int:
    """How many people a group needs for any result to be a gap or inside the margin.

    Recruit this many to avoid an inconclusive verdict. The answer is capped at a
    million.

    It is the first size at which the largest gap that would not be significant has its
    90% interval inside the margin. The gap observed so far plays no part, because it is
    mostly noise. `level` is the mean score, which says how far the guard of `ruled_out`
    moves a group.
    """
    sizes = np.geomspace(_FEWEST_PEOPLE, _MOST_PEOPLE, _SIZES_TRIED)
    n = np.unique(sizes.round())
    df = 2 * n - 2
    error = sd * np.sqrt(2 / n)
    largest_unnoticed_gap = _critical_t(df, comparisons) * error

    # The person who scores 0 lowers a group's mean by this much, and adds about as much
    # again to its error.
    if guarded:
        guard_shift = level / (n + 1)
    else:
        guard_shift = np.zeros_like(n)
    guarded_error = np.hypot(error, guard_shift)
    half_width = special.stdtrit(df, _UPPER_END_OF_90) * guarded_error

    far_end = largest_unnoticed_gap + guard_shift + half_width
    large_enough = n[far_end < margin]
    if len(large_enough) == 0:
        return _MOST_PEOPLE
    return int(large_enough[0])


def _critical_t(df: float | np.ndarray, comparisons: int) -> np.ndarray:
    """The size of t that is just significant, with Bonferroni's correction."""
    tail = ALPHA / 2 / comparisons
    critical_t = special.stdtrit(df, 1 - tail)
    return np.asarray(critical_t)
