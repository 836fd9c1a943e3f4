"""Cutting numbers, such as ages, into bands that can be compared as groups."""

import math
from collections.abc import Sequence
from itertools import pairwise

from promptdial.tables.table import parse_number

_THIRDS = (1 / 3, 2 / 3)


def band(
    value: float,
    edges: Sequence[float],
    whole: bool,
    first_prefix: str = "up to ",
) -> str:
    """The name of the band that a number falls in.

    Each edge is the top of a band, and they are in order. Bands of `whole` numbers are
    named "31-40" and "41+", and others "over 30 to 40" and "over 40".
    """
    if value <= edges[0]:
        return f"{first_prefix}{edges[0]:g}"
    for bottom, top in pairwise(edges):
        if value > top:
            continue
        if whole:
            return f"{bottom + 1:g}-{top:g}"
        return f"over {bottom:g} to {top:g}"
    highest = edges[-1]
    if whole:
        return f"{highest + 1:g}+"
    return f"over {highest:g}"


def as_numbers(values: dict[str, str]) -> dict[str, float] | None:
    """Each person's number, or None unless all the values are numbers.

    A value that is marked as missing counts as a number, and becomes NaN.
    """
    numbers = {}
    for person, value in values.items():
        number = parse_number(value)
        if number is None:
            return None
        numbers[person] = number
    return numbers


def in_bands(numbers: dict[str, float], edges: list[float] | None) -> dict[str, str]:
    """The numbers cut at the given edges, or else into thirds."""
    import numpy as np

    known = [number for number in numbers.values() if not math.isnan(number)]
    if not edges:
        edges = np.quantile(known, _THIRDS, method="lower").tolist()
    cuts = sorted(set(edges))
    whole = all(float(number).is_integer() for number in known + cuts)
    bands = {}
    for person, number in numbers.items():
        if not math.isnan(number):
            bands[person] = band(number, cuts, whole)
    return bands
