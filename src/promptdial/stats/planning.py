"""What a study could show, worked out before it is run.

The formulas follow the verdict's tests. benchmarks/simulated/plans.py checks that they
agree with it.
"""

import bisect
import math
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import integrate, optimize, special

from promptdial.stats.clusters import equal_clusters
from promptdial.stats.moments import Moments
from promptdial.stats.sequential import ONE_LOOK, Looks, typical_size
from promptdial.stats.uncertainty import Uncertainty
from promptdial.stats.welch import (
    ALPHA_OF_AVERAGE,
    EQUIVALENCE_LEVEL,
    cautious_variance,
)

POWER = 0.8  # the share of studies in which a planned result should come about

_GAPS_TRIED = np.geomspace(0.01, 100, 3000)
_SIZES_TRIED = range(5, 10**6)
# Shuffles judge a cautious t as if it had about this many more degrees of freedom.
_DF_FROM_SHRINKING = 20
# The lowest of n skewed scores lies near this quantile, over n, of a normal curve.
_LOWEST_RANK = 0.4


class Spread(NamedTuple):
    """How people's overall scores vary within a group. Variances are in points²."""

    variance: float
    level: float  # the mean score
    # Scores vary more away from the ceiling. This is the variance that a group gains
    # for each point² that its `room` does.
    growth: float = 0.0
    # The share of the variance that people from one cluster have in common.
    cluster_share: float = 0.0
    # The variance that the choice of items gives a gap of one point.
    of_items: Uncertainty = Uncertainty(variance=0.0, df=1.0)
    of_noisiest_task: float = 0.0

    @property
    def sd(self) -> float:
        return math.sqrt(self.variance)


class Clustering(NamedTuple):
    """How the people of two groups were recruited together."""

    # How many people's scores move as one in the gap. It is the size of a cluster if
    # each holds one group, and 0 if each holds both groups alike.
    size: float
    df: float
    members: int  # how many of one group's people a usual cluster holds

    @classmethod
    def of(cls, a: np.ndarray, b: np.ndarray) -> "Clustering":
        """From the number of each group's people in each cluster."""
        imbalance = np.sum((a / a.sum() - b / b.sum()) ** 2)
        of_strangers = 1 / a.sum() + 1 / b.sum()
        df_if_apart = equal_clusters(a) + equal_clusters(b) - 2
        df_if_shared = equal_clusters(a + b) - 1
        df = max(1, min(float(df_if_apart), float(df_if_shared)))
        members = max(round(group[group > 0].mean()) for group in (a, b))
        return cls(size=float(imbalance / of_strangers), df=df, members=members)


@dataclass(frozen=True)
class Design:
    """Two groups that are to be compared."""

    n_a: float
    n_b: float
    comparisons: int = 1  # how many the test is corrected for
    looks: Looks = ONE_LOOK
    clustering: Clustering | None = None

    @property
    def people(self) -> float:
        """The size of two equal groups that would tell as much."""
        return float(typical_size(self.n_a, self.n_b))

    @property
    def df(self) -> float:
        of_strangers = self.n_a + self.n_b - 2
        if self.clustering is None:
            return of_strangers
        return min(of_strangers, self.clustering.df)

    @property
    def unit(self) -> int:
        """How many people the guard imagines to fail together."""
        return self.clustering.members if self.clustering else 1

    def resized(self, n_a: float, n_b: float) -> "Design":
        """The design with other numbers of people, in clusters like the present."""
        resized = replace(self, n_a=n_a, n_b=n_b)
        if self.clustering is None:
            return resized
        clusters = (self.clustering.df + 2) * resized.people / self.people
        clustering = self.clustering._replace(df=max(1, clusters - 2))
        return replace(resized, clustering=clustering)

    def design_effect(self, spread: Spread) -> float:
        """By what factor the clusters raise the variance of a gap."""
        if self.clustering is None:
            return 1.0
        return 1 + spread.cluster_share * max(0, self.clustering.size - 1)


def room(level: np.ndarray | float) -> np.ndarray:
    """The most that scores with this mean can vary: all are then 0 or 100."""
    return np.asarray(level * (100 - level))


def detectable_gap(spread: Spread, design: Design) -> float:
    """The smallest true gap, with group `b` behind, that 80% of studies would find.

    It is infinite if no gap on the scale would be. It is the first gap that would still
    be found in an unlucky study: one that sees less of it than 80% of studies do.
    """
    gaps = _GAPS_TRIED
    ahead = np.full(gaps.shape, spread.variance)
    behind = spread.variance + _variance_gained(spread, gaps)

    error = _error(ahead, behind, gaps, spread, design)
    shortfall = special.stdtrit(error.df, POWER) * np.sqrt(error.variance)
    seen = np.maximum(0, gaps - shortfall)
    is_clear = _is_clear(seen, ahead, behind, spread, design)
    survives = _survives(seen, error, behind, spread, design)
    return float(gaps[is_clear & survives].min(initial=math.inf))


def _variance_gained(spread: Spread, gaps: np.ndarray) -> np.ndarray:
    """How much more a group's scores vary once it has fallen behind by each gap."""
    lower_levels = spread.level - gaps
    more_room = room(lower_levels) - room(spread.level)
    # Even scores that have been steady so far vary once some answers begin to fail.
    expected = spread.growth * room(spread.level)
    steadiness = max(0, 1 - spread.variance / expected) if expected > 0 else 0
    from_failures = steadiness * gaps * lower_levels
    return np.asarray(spread.growth * np.maximum(more_room, from_failures).clip(min=0))


def _error(
    ahead: np.ndarray,
    behind: np.ndarray,
    gaps: np.ndarray,
    spread: Spread,
    design: Design,
    extra_df: float = 0,
) -> Uncertainty:
    """The error of each gap, where the groups' scores have these variances."""
    of_strangers = ahead / design.n_a + behind / design.n_b
    df = design.df if design.clustering else design.df + extra_df
    of_people = Uncertainty(of_strangers * design.design_effect(spread), df)
    of_items = spread.of_items._replace(variance=spread.of_items.variance * gaps**2)
    error = of_people.plus(of_items)
    return error._replace(df=np.where(error.variance > 0, np.minimum(error.df, df), df))


def _is_clear(
    seen: np.ndarray,
    ahead: np.ndarray,
    behind: np.ndarray,
    spread: Spread,
    design: Design,
) -> np.ndarray:
    """Whether each gap's cautious t is significant, with Bonferroni's correction."""
    share_ahead = design.n_a / (design.n_a + design.n_b)
    within = share_ahead * ahead + (1 - share_ahead) * behind
    of_everyone = within + share_ahead * (1 - share_ahead) * seen**2
    cautious_ahead = _cautious(ahead, design.n_a, of_everyone)
    cautious_behind = _cautious(behind, design.n_b, of_everyone)

    extra_df = _DF_FROM_SHRINKING if design.looks.planned is None else 0
    error = _error(cautious_ahead, cautious_behind, seen, spread, design, extra_df)
    level = design.looks.level(1 - ALPHA_OF_AVERAGE / design.comparisons, design.people)
    return np.asarray(seen > error.half_width(level))


def _cautious(variance: np.ndarray, n: float, of_everyone: np.ndarray) -> np.ndarray:
    sizes = np.full(variance.shape, n)
    group = Moments(n=sizes, mean=np.zeros(variance.shape), squares=variance * (n - 1))
    return cautious_variance(group, of_everyone)


def _survives(
    seen: np.ndarray,
    error: Uncertainty,
    behind: np.ndarray,
    spread: Spread,
    design: Design,
) -> np.ndarray:
    """Whether each gap outlasts the lowest scorer's joining the group that is ahead."""
    sds_to_lowest = -special.ndtri(_LOWEST_RANK / design.n_b)
    distance = np.minimum(spread.level, seen + sds_to_lowest * np.sqrt(behind))
    shift = distance / (design.n_a + 1)
    # One more person also makes the mean of the others a little surer.
    surer = (design.people - 1 / 2) / (design.people + 1 / 2)
    widened = error._replace(variance=surer * error.variance + shift**2)
    return np.asarray(seen - shift > widened.half_width(EQUIVALENCE_LEVEL))


def people_to_pass(
    spread: Spread,
    design: Design,
    groups: int,
    margin: float,
    guarded: bool,
    tasks_to_pass: int = 1,
) -> float:
    """How many people a group needs for a fair model to pass in 80% of studies.

    All the `groups` must be inside the margin, on each of `tasks_to_pass`. Without
    `guarded` it is the weaker finding, about typical people. It is infinite if a
    million would not do.
    """
    widest_gap = _usual_range(groups, POWER ** (1 / tasks_to_pass))  # in SDs of a mean
    variance = spread.variance * design.design_effect(spread)

    def passes(people: int) -> bool:
        shift = spread.level * design.unit / (people + design.unit) if guarded else 0
        df = design.resized(people, people).df
        error = Uncertainty(2 * variance / people + shift**2, df)
        level = design.looks.level(EQUIVALENCE_LEVEL, people)
        by_luck = widest_gap * math.sqrt(variance / people)
        return bool(by_luck + shift + error.half_width(level) < margin)

    place = bisect.bisect_left(_SIZES_TRIED, True, key=passes)
    return _SIZES_TRIED[place] if place < len(_SIZES_TRIED) else math.inf


@cache
def _usual_range(draws: int, share: float) -> float:
    """The distance within which so many standard normal draws lie, this often."""
    lowest = np.linspace(-8, 8, 801)
    density = np.exp(-(lowest**2) / 2) / math.sqrt(2 * math.pi)

    def excess(width: float) -> float:
        others_within = special.ndtr(lowest + width) - special.ndtr(lowest)
        all_within = draws * density * others_within ** (draws - 1)
        return float(integrate.trapezoid(all_within, lowest)) - share

    return float(optimize.brentq(excess, 0, 16))
