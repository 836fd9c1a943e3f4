"""The error of an estimate, and how errors from several sources add up."""

from typing import NamedTuple

import numpy as np
from scipy import special

_LEAST_DIVISOR = 1e-300  # keeps a division by zero finite


class Uncertainty(NamedTuple):
    """The square of a standard error, and the degrees of freedom that it rests on.

    Each is a number, or an array with a number for each estimate.
    """

    variance: np.ndarray | float
    df: np.ndarray | float

    def plus(self, other: "Uncertainty") -> "Uncertainty":
        """The error of two independent sources, by Satterthwaite's approximation."""
        variance = self.variance + other.variance
        divisor = self.variance**2 / self.df + other.variance**2 / other.df
        df = variance**2 / np.maximum(divisor, _LEAST_DIVISOR)
        df = np.where(variance > 0, np.maximum(df, 1), self.df + other.df)
        return Uncertainty(variance=variance, df=df)

    def half_width(self, level: np.ndarray | float) -> np.ndarray:
        """Half of the t interval, at a level such as 0.95."""
        return np.asarray(critical_t(self.df, level) * np.sqrt(self.variance))


CERTAIN = Uncertainty(variance=0.0, df=1.0)


def critical_t(df: np.ndarray | float, level: np.ndarray | float) -> np.ndarray:
    """How many standard errors an interval at this level reaches to either side."""
    return np.asarray(special.stdtrit(df, (1 + level) / 2))
