"""Whether groups' mean scores differ by more than luck: Welch's test, and ANOVA.

All of it works on `Moments`, so one call covers every pair of groups, every column and
a block of shuffles.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from promptdial.stats.moments import ROUNDING, Moments, sample_moments
from promptdial.stats.uncertainty import Uncertainty

# The share of fair studies in which a test may raise a false alarm.
ALPHA = 0.05
# A verdict has two ways to find a gap, and they share ALPHA between them.
ALPHA_OF_AVERAGE = 0.04
ALPHA_OF_DATASETS = 0.01

EQUIVALENCE_LEVEL = 0.9  # two one-sided tests at ALPHA

_LEAST_SIGNIFICANT_T = 1.95  # no smaller t reaches ALPHA, however large the groups
_PRIOR_PEOPLE = 10  # the weight of the column's variance in `shrunk_variance`

_GROUP_AXIS = -2  # of `Moments`

_LEAST_ERROR_VARIANCE = 1e-24  # keeps a division by zero finite


def t_ratio(gap: np.ndarray, error_variance: np.ndarray) -> np.ndarray:
    """How many standard errors a gap lies from zero, in either direction.

    The larger it is, the harder the gap is to put down to luck. With no error at all,
    it is 0 for equal means, and huge but finite for different ones. Both arrays have
    the same shape.
    """
    size = np.asarray(np.abs(gap), dtype=float)
    size[size <= ROUNDING] = 0
    error = np.sqrt(np.maximum(error_variance, _LEAST_ERROR_VARIANCE))
    # In place, because this runs for every shuffle and a new array would slow it.
    size /= error
    return size


class Welch(NamedTuple):
    """The gap between two groups' mean scores, and how sure it is.

    Report `gap` with `half_width`, and use `bound` to rule a gap out. Welch's method
    lets the groups differ in size and in spread. The arrays have the shape of the
    groups' moments.
    """

    gap: np.ndarray  # the first group's mean minus the second's
    error_variance: np.ndarray  # the square of the gap's standard error
    df: np.ndarray
    # False if a group has under two people, or everyone in both has the same score.
    defined: np.ndarray

    @classmethod
    def of(
        cls,
        a: Moments,
        b: Moments,
        *,
        least_variance: np.ndarray | float = 0.0,
    ) -> "Welch":
        """Compares group a with group b.

        For a cautious test, neither's variance is taken below `least_variance`.
        """
        gap = a.mean - b.mean
        error_of_a = Uncertainty(_variance_of_mean(a, least_variance), a.df)
        error_of_b = Uncertainty(_variance_of_mean(b, least_variance), b.df)
        error = error_of_a.plus(error_of_b)

        enough_people = (a.n > 1) & (b.n > 1)
        scores_differ = (error.variance > 0) | (np.abs(gap) > ROUNDING)
        return cls(
            gap=gap,
            error_variance=np.asarray(error.variance),
            df=np.asarray(error.df),
            defined=enough_people & scores_differ,
        )

    @classmethod
    def of_samples(cls, a: np.ndarray, b: np.ndarray) -> "Welch":
        """Compares two groups' scores [people], none of which may be missing."""
        return cls.of(sample_moments(a), sample_moments(b))

    def widened(self, extra: Uncertainty) -> "Welch":
        """The same comparison with further error, such as from the choice of items."""
        error = Uncertainty(self.error_variance, self.df).plus(extra)
        # More doubt must never narrow an interval.
        df = np.where(extra.variance > 0, np.minimum(error.df, self.df), self.df)
        return self._replace(error_variance=np.asarray(error.variance), df=df)

    @property
    def t(self) -> np.ndarray:
        """The gap's `t_ratio`, or 0 where the test is not defined."""
        t = t_ratio(self.gap, self.error_variance)
        t[~self.defined] = 0
        return t

    @property
    def p(self) -> np.ndarray:
        """How often luck would give so clear a gap in either direction.

        It is NaN where the test is not defined. It is not adjusted, so correct it with
        `holm` before acting on one of several.
        """
        both_tails = 2 * special.stdtr(self.df, -self.t)
        # Two constant groups with different scores leave no doubt.
        p = np.where(self.error_variance > 0, both_tails, 0.0)
        return np.where(self.defined, p, np.nan)

    @property
    def significant(self) -> np.ndarray:
        """Where `p` is under ALPHA.

        It is quick enough for shuffles, as it works p out only where t is large.
        """
        t = self.t
        candidates = t > _LEAST_SIGNIFICANT_T
        lower_tail = special.stdtr(self.df[candidates], -t[candidates])
        significant = np.zeros_like(candidates)
        significant[candidates] = lower_tail < ALPHA / 2
        return significant

    def half_width(self, level: np.ndarray | float) -> np.ndarray:
        """How far the true gap may lie to either side of `gap`.

        It is half of the interval, at a level such as 0.95.
        """
        return Uncertainty(self.error_variance, self.df).half_width(level)

    def bound(self) -> np.ndarray:
        """The size above which a gap is ruled out: the far end of the 90% interval."""
        size = np.abs(self.gap)
        half_width = self.half_width(EQUIVALENCE_LEVEL)
        return np.asarray(size + half_width)


def _variance_of_mean(group: Moments, least_variance: np.ndarray | float) -> np.ndarray:
    variance = np.maximum(group.variance, least_variance)
    variance /= np.maximum(group.n, 1)
    return variance


def shrunk_variance(
    groups: Moments,
    column_variance: np.ndarray | float,
) -> np.ndarray:
    """Each group's variance, pulled towards everyone's as if by ten more people.

    Where scores are skewed, a small group is often uniform by luck, and its own
    variance would make any gap look clear.
    """
    squares = groups.squares + _PRIOR_PEOPLE * column_variance
    df = groups.n + (_PRIOR_PEOPLE - 1)
    return np.asarray(squares / df)


def cautious_variance(
    groups: Moments,
    column_variance: np.ndarray | float,
) -> np.ndarray:
    """`shrunk_variance`, except that a widely spread group keeps its own."""
    shrunk = shrunk_variance(groups, column_variance)
    return np.asarray(np.maximum(shrunk, groups.variance))


def t_of_pairs(
    groups: Moments,
    variances: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
) -> np.ndarray:
    """How clear each gap is, if the groups' scores have these variances.

    `first` and `second` [pairs] are the groups to compare, and the result is [...,
    pairs, columns]. It is 0 where a group has under two people.
    """
    variance_of_mean = variances / np.maximum(groups.n, 1)
    variance_of_mean[groups.n < 2] = np.inf
    # Indexing copies, so these can be worked on in place, which is much quicker.
    gaps = groups.mean[..., first, :]
    gaps -= groups.mean[..., second, :]
    error_variance = variance_of_mean[..., first, :]
    error_variance += variance_of_mean[..., second, :]
    return t_ratio(gaps, error_variance)


def anova_p(groups: Moments) -> np.ndarray:
    """How often luck would spread the groups' means this widely, as [..., columns].

    A small p says that some group differs, but not which. It assumes that all groups
    are equally spread, so use it only to repeat the paper.

    It is the classical one-way F test. It is NaN if under two groups have scores, if
    none has two people, or if everyone has the same score.
    """
    people = groups.n.sum(axis=_GROUP_AXIS)
    scored_groups = np.count_nonzero(groups.n, axis=_GROUP_AXIS)
    df_between = scored_groups - 1
    df_within = people - scored_groups

    total = np.sum(groups.n * groups.mean, axis=_GROUP_AXIS)
    grand_mean = total / np.maximum(people, 1)
    distances = groups.mean - grand_mean[..., None, :]
    squares_between = np.sum(groups.n * distances**2, axis=_GROUP_AXIS)
    squares_within = groups.squares.sum(axis=_GROUP_AXIS)

    with np.errstate(all="ignore"):
        variance_between = squares_between / df_between
        variance_within = squares_within / df_within
        f = variance_between / variance_within
        p = special.fdtrc(df_between, df_within, f)

    enough_people = (df_between > 0) & (df_within > 0)
    scores_differ = (squares_within > 0) | (squares_between > ROUNDING**2)
    defined = enough_people & scores_differ
    return np.where(defined, p, np.nan)
