"""A figure beside its chance level, found by shuffling who is in which group."""

from typing import NamedTuple

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.stats.moments import known_mean

_MOST_SHUFFLES = 1000  # enough to place a chance level to a few tenths of a point
_ENDS_OF_95_RANGE = (0.025, 0.975)


def chance_shuffles(options: AnalysisOptions) -> int:
    """How many shuffles a chance level rests on.

    It needs fewer than the verdict's p-values do.
    """
    return min(options.shuffles, _MOST_SHUFFLES)


class BesideChance(NamedTuple):
    """Observed figures, with their mean and 95% range if groups made no difference.

    A figure inside its range is no evidence of a gap, however large it looks. The four
    arrays have one shape, and their names are fields of results.json.
    """

    value: np.ndarray
    chance: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, draws: np.ndarray) -> "BesideChance":
        """Sums up `draws` [1 + shuffles, ...], whose first is the observed one."""
        observed = draws[0]
        shuffled = draws[1:]
        chance = known_mean(shuffled)
        # A shuffle may leave no two groups with scores. It then counts as an average
        # one.
        filled = np.where(np.isnan(shuffled), chance, shuffled)
        low, high = np.quantile(filled, _ENDS_OF_95_RANGE, axis=0)
        return cls(value=observed, chance=chance, low=low, high=high)

    @property
    def above_chance(self) -> np.ndarray:
        """Where the observed figure is higher than the whole of its range."""
        return np.asarray(self.value > self.high)
