"""Tests and intervals that stay valid however often a growing study is looked at.

Someone who reruns a test after every few recruits, and stops at the first finding,
gives luck many chances. Robbins's normal-mixture confidence sequence allows for every
look that could ever be taken, at the price of intervals about 1.6 times as wide.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

# At a level of 95%, the sequence is tightest at about this many times its prior weight.
_TIGHTEST_AT = 8.2
_LEAST_P = 1e-300


class Looks(NamedTuple):
    """How often the results are read: once, or at any time while people are added.

    In its methods, `people` is the size of a group; for two unequal groups, use
    `typical_size`.
    """

    # The people a group that a sequential study expects to need, or None for one look.
    # Any number is valid. The intervals are tightest at half of it.
    planned: int | None = None

    def p(self, one_look: np.ndarray | float, people: np.ndarray | float) -> np.ndarray:
        """The two-sided p that holds at every look, from that of an ordinary test."""
        if self.planned is None:
            return np.asarray(one_look)
        z = special.ndtri(np.maximum(one_look, _LEAST_P) / 2)
        prior_share = _prior_share(self.planned, people)
        log_evidence = (np.log(prior_share) + (1 - prior_share) * z**2) / 2
        return np.asarray(np.minimum(1, np.exp(-log_evidence)))

    def level(self, wanted: float, people: np.ndarray | float) -> np.ndarray:
        """The level of an ordinary interval that holds at `wanted` over all looks."""
        if self.planned is None:
            return np.asarray(wanted)
        prior_share = _prior_share(self.planned, people)
        log_evidence_needed = -np.log(1 - wanted)
        z_squared = (2 * log_evidence_needed - np.log(prior_share)) / (1 - prior_share)
        return np.asarray(1 - 2 * special.ndtr(-np.sqrt(z_squared)))


ONE_LOOK = Looks()


def _prior_share(planned: int, people: np.ndarray | float) -> np.ndarray:
    prior_people = planned / 2 / _TIGHTEST_AT
    return np.asarray(prior_people / (np.maximum(people, 1) + prior_people))


def typical_size(n_a: np.ndarray | float, n_b: np.ndarray | float) -> np.ndarray:
    """The size of two equal groups that would measure a gap as well as these do."""
    return np.asarray(2 * n_a * n_b / np.maximum(n_a + n_b, 1))
