"""How well two sets of marks from 0 to 1 agree."""

import math
from typing import NamedTuple

import numpy as np

_Z = 1.959963984540054


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


_UNDEFINED = Estimate(math.nan, math.nan, math.nan)


def pearson(first: np.ndarray, second: np.ndarray) -> Estimate:
    """With Fisher's interval."""
    if len(first) < 4 or np.ptp(first) < 1e-12 or np.ptp(second) < 1e-12:
        return _UNDEFINED
    r = float(np.corrcoef(first, second)[0, 1])
    centre, half = math.atanh(np.clip(r, -1 + 1e-15, 1 - 1e-15)), _Z / math.sqrt(len(first) - 3)
    return Estimate(r, math.tanh(centre - half), math.tanh(centre + half))


def kappa(first: np.ndarray, second: np.ndarray) -> Estimate:
    """Cohen's kappa on pass or fail at 0.5. Its interval rescales Wilson's for the share agreed."""
    a, b, n = first >= 0.5, second >= 0.5, len(first)
    by_chance = float(a.mean() * b.mean() + (1 - a.mean()) * (1 - b.mean())) if n else 1.0
    if by_chance >= 1:
        return _UNDEFINED
    agreed = float((a == b).mean())
    centre = (agreed + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * math.sqrt(agreed * (1 - agreed) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    return Estimate(
        *(
            float(np.clip((share - by_chance) / (1 - by_chance), -1, 1))
            for share in (agreed, centre - half, centre + half)
        )
    )
