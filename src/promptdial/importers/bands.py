"""Cutting numbers, such as ages, into bands that can be compared as groups."""

import math
from collections.abc import Sequence
from itertools import pairwise

from promptdial.importers.spans import Span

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


def band_of_span(span: Span, edges: Sequence[float], whole: bool) -> str | None:
    """The band that holds all of a span, or None if it reaches into several."""
    low = span.low
    if whole and math.isfinite(low):
        low = math.ceil(low)
    high = span.high
    if whole and math.isfinite(high):
        high = max(low, math.floor(high))
    name = band(low, edges, whole)
    return name if name == band(high, edges, whole) else None


def thirds(numbers: Sequence[float]) -> list[float]:
    """The edges that cut these numbers into three bands of about the same size."""
    import numpy as np

    edges: list[float] = np.quantile(numbers, _THIRDS, method="lower").tolist()
    return edges
