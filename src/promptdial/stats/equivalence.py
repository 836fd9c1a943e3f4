"""Ruling a gap out, and the numbers of people that it takes."""

import math

import numpy as np
from scipy import special

from promptdial.stats.moments import sample_moments
from promptdial.stats.welch import ALPHA, Welch

GUARD_BELOW_PROMPTS = 5
_MOST_PEOPLE = 10**6


def ruled_out(a: np.ndarray, b: np.ndarray, guarded: bool, extra_variance: float = 0.0) -> float:
    """The smallest margin that holds the 90% interval of the gap between two groups' scores in points.

    Guarded, one imaginary person who scores 0 joins each group in turn: a small sample can miss rare failures.
    """
    cases = [(a, b), (np.append(a, 0), b), (a, np.append(b, 0))] if guarded else [(a, b)]
    return max(float(Welch.of(*map(sample_moments, case)).widened(extra_variance).bound()) for case in cases)


def _critical(df: float | np.ndarray, comparisons: int) -> np.ndarray:
    return np.asarray(special.stdtrit(df, 1 - ALPHA / 2 / comparisons))


def detectable_gap(sd: float, n_a: int, n_b: int, comparisons: int) -> float:
    """The gap that is found 80% of the time."""
    df = n_a + n_b - 2
    return float((_critical(df, comparisons) + special.stdtrit(df, 0.8)) * sd * math.sqrt(1 / n_a + 1 / n_b))


def people_to_settle(sd: float, level: float, margin: float, comparisons: int, guarded: bool) -> int:
    """People a group at which any result is either a gap or inside the margin. It ignores the gap observed."""
    n = np.unique(np.geomspace(5, _MOST_PEOPLE, 2000).round())
    error = sd * np.sqrt(2 / n)
    shift = level / (n + 1) if guarded else 0
    largest_unnoticed = _critical(2 * n - 2, comparisons) * error
    enough = largest_unnoticed + shift + special.stdtrit(2 * n - 2, 0.95) * np.hypot(error, shift) < margin
    return int(n[enough][0]) if enough.any() else _MOST_PEOPLE


def smallest_without_one(a: np.ndarray, b: np.ndarray) -> Welch:
    """Welch's comparison without the one person whose leaving shrinks the gap most."""
    sign = 1 if a.mean() >= b.mean() else -1
    without_a, without_b = np.delete(a, np.argmax(sign * a)), np.delete(b, np.argmin(sign * b))
    cases = [Welch.of(*map(sample_moments, case)) for case in ((without_a, b), (a, without_b))]
    return min(cases, key=lambda case: sign * float(case.gap))
