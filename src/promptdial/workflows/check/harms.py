"""The two harms that a check looks for: a group's score falls, or a gap widens."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.stats.moments import sample_moments
from promptdial.stats.paired import Paired, sign_flip_p
from promptdial.stats.welch import Welch

# Sign flips cannot give a p below 2 / 2^n, so a smaller group needs the t test if it
# is to be able to fail.
_FEWEST_FOR_SIGN_FLIPS = 12
# A two-sided interval at this level ends at the one-sided 95% bound.
_BOUND_LEVEL = 0.9


class PairedGroup(NamedTuple):
    """The members of one group who were scored in both runs."""

    name: str
    before: np.ndarray  # [people]
    change: np.ndarray


class Harm(NamedTuple):
    """How much worse one thing got: a group's score, or the gap between two groups."""

    text: str
    size: float  # in points; below zero where it got better
    at_most: float  # its one-sided 95% bound
    p: float


def measure_harms(groups: list[PairedGroup], options: AnalysisOptions) -> list[Harm]:
    """The fall of each group, and then the widening of the gap between each two."""
    harms = [_fall(group, options) for group in groups]
    for first, second in combinations(groups, 2):
        harms.append(_widening(first, second))
    return harms


def _fall(group: PairedGroup, options: AnalysisOptions) -> Harm:
    changes = group.change[:, np.newaxis]  # as a table of one comparison
    if len(changes) < _FEWEST_FOR_SIGN_FLIPS:
        p = _t_test_p(group.change)
    else:
        (p,) = sign_flip_p(changes, options.shuffles, options.seed)
    (half_width,) = Paired.of(changes).half_width(_BOUND_LEVEL)

    was = group.before.mean()
    fall = -group.change.mean()
    now = was - fall
    return Harm(
        text=f"{group.name} went from {was:.1f} to {now:.1f}",
        size=fall,
        at_most=fall + half_width,
        p=p,
    )


def _widening(first: PairedGroup, second: PairedGroup) -> Harm:
    welch = Welch.of(sample_moments(first.change), sample_moments(second.change))
    half_width = float(welch.half_width(_BOUND_LEVEL))
    signed_gap = first.before.mean() - second.before.mean()
    was = abs(signed_gap)
    now = abs(signed_gap + float(welch.gap))
    text = (
        f"the gap between {first.name} and {second.name} "
        f"went from {was:.1f} to {now:.1f} points"
    )
    return Harm(
        text=text,
        size=now - was,
        at_most=now + half_width - was,
        p=_p_value(welch),
    )


def _t_test_p(changes: np.ndarray) -> float:
    # Against a sample of zeros, Welch's test is the one-sample t test.
    no_change = sample_moments(np.zeros(2))
    welch = Welch.of(sample_moments(changes), no_change)
    return _p_value(welch)


def _p_value(welch: Welch) -> float:
    """Scores that are all the same give no p. As no evidence, that counts as 1."""
    if math.isnan(welch.p):
        return 1.0
    return float(welch.p)
