"""One mean change with its error, and what a plain paired t test leaves out of it.

A plain test takes the units as independent, the items as the only ones, and the rare
unit that changes a great deal as seen in its true share.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from promptdial.stats.moments import ROUNDING, count_known, known_mean, sample_moments
from promptdial.stats.uncertainty import Uncertainty
from promptdial.stats.welch import ALPHA, EQUIVALENCE_LEVEL


class Change(NamedTuple):
    """A mean change in points, and how precisely it is known."""

    size: float
    error_variance: float  # the square of its standard error
    df: float

    @classmethod
    def of(cls, differences: np.ndarray) -> Self:
        """The mean of differences [units]. One unit gives no bounds, and a p of 1."""
        units = len(differences)
        if units < 2:
            return cls(float(known_mean(differences)), math.inf, df=1)
        moments = sample_moments(differences)
        return cls(float(moments.mean), float(moments.variance) / units, df=units - 1)

    @classmethod
    def with_worst_again(cls, differences: np.ndarray, seen: np.ndarray) -> Self:
        """The mean change after an imaginary unit joins, with the lowest of `seen`.

        Where a few units lose a great deal, a sample with too few of them looks both
        better and more precise than it is.
        """
        if len(differences) < 2:
            return cls.of(differences)
        return cls.of(np.append(differences, seen.min()))

    def minus(self, other: "Change") -> "Change":
        """By how much this change exceeds that of other units, as in Welch's test."""
        return self.plus(other._replace(size=-other.size))

    def plus(self, other: "Change") -> "Change":
        """The sum of two independent changes, with Satterthwaite's df."""
        size = self.size + other.size
        variance = self.error_variance + other.error_variance
        if variance == 0 or math.isinf(variance):
            return Change(size, variance, min(self.df, other.df))
        joint = self._uncertainty.plus(other._uncertainty)
        return Change(size, variance, df=float(joint.df))

    def half_width(self, level: float) -> float:
        """Half of the interval at a level such as 0.9."""
        return float(self._uncertainty.half_width(level))

    @property
    def _uncertainty(self) -> Uncertainty:
        return Uncertainty(self.error_variance, self.df)

    @property
    def largest_fall(self) -> float:
        """The fall above which one is ruled out: the one-sided 95% bound."""
        return self.half_width(EQUIVALENCE_LEVEL) - self.size

    def as_best_of(self, candidates: int) -> Self:
        """Widens the error of a change that was picked as the best of several.

        A one-sided test on the result has Bonferroni's correction.
        """
        alone = special.stdtrit(self.df, 1 - ALPHA)
        among_several = special.stdtrit(self.df, 1 - ALPHA / candidates)
        widening = float(among_several / alone) ** 2
        return self._replace(error_variance=widening * self.error_variance)

    @property
    def rise_p(self) -> float:
        """How often luck would give so clear a rise. It is one-sided."""
        if math.isinf(self.error_variance):
            return 1.0
        if self.error_variance == 0:
            return 0.0 if self.size > ROUNDING else 1.0
        t = self.size / math.sqrt(self.error_variance)
        return float(special.stdtr(self.df, -t))

    @property
    def p(self) -> float:
        """How often luck would give so clear a change in either direction."""
        as_a_rise = self._replace(size=abs(self.size))
        return min(1.0, 2 * as_a_rise.rise_p)


NO_CHANGE = Change(size=0.0, error_variance=0.0, df=math.inf)


def unit_means(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Averages the rows of `values` that `units` gives the same name, leaving out NaN.

    People from one site, or copies of one item, then count once. The units keep the
    order in which they first appear.
    """
    _, first_rows, unit_of_row = np.unique(
        units,
        return_index=True,
        return_inverse=True,
    )
    shape = (len(first_rows), *values.shape[1:])
    totals = np.zeros(shape)
    counts = np.zeros(shape)
    np.add.at(totals, unit_of_row, np.nan_to_num(values))
    np.add.at(counts, unit_of_row, ~np.isnan(values))
    with np.errstate(invalid="ignore"):
        means = totals / counts
    return np.asarray(means[np.argsort(first_rows)])


def over_equal_tasks(values: np.ndarray) -> np.ndarray:
    """A value for each unit of [units, tasks], whose mean is that of the tasks' means.

    So a task counts in full, however many skipped it. Units and tasks with no value are
    left out. A unit's distance from a task's mean is enlarged by as much as the unit
    weighs on that task, so that the spread of the result gives the mean's error.
    """
    values = values[count_known(values, axis=1) > 0]
    if len(values) == 0:
        return np.empty(0)
    values = values[:, count_known(values) > 0]

    task_means = known_mean(values)
    distances = np.nan_to_num(values - task_means)
    weights = (len(values) - 1) / np.maximum(count_known(values) - 1, 1)
    return np.asarray(task_means.mean() + (distances * weights).mean(axis=1))


def item_error(changes: np.ndarray, weights: np.ndarray) -> Change:
    """The error that the choice of items adds to a weighted sum of people's changes.

    Add it with `Change.plus`. `changes` is [people, items], and `weights` [people]
    makes a mean or a difference of means. It is the variance of that sum between items,
    less what noise alone would give, divided by the items.
    """
    people, items = changes.shape
    if people < 2 or items < 2:
        return NO_CHANGE

    person_means = np.nan_to_num(known_mean(changes, axis=1))
    about_person = np.nan_to_num(changes - person_means[:, np.newaxis])
    between_items = np.var(weights @ about_person, ddof=1)

    residuals = about_person - about_person.mean(axis=0)
    noise_by_person = residuals.var(axis=1, ddof=1) * people / (people - 1)
    from_noise = weights**2 @ noise_by_person
    beyond_noise = float(between_items - from_noise)
    if beyond_noise <= ROUNDING:
        return NO_CHANGE
    return Change(size=0.0, error_variance=beyond_noise / items, df=items - 1)
