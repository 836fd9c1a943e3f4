"""Figures as they are shown, so that a reader's own sums come out right.

Rounded one by one, 88.66 and 76.44 would read 88.7 and 76.4, and their gap 12.2. So a
difference is shown as the difference of the rounded figures, which is within one last
digit of the true one. Files for programs keep the exact values.
"""

import math
from collections.abc import Sequence

from promptdial.analysis.facing import AnyGap, Facing
from promptdial.core.records import FULL_POINTS

_NO_DIFFERENCE = 1e-6


def shown_difference(first: float, second: float, digits: int = 1) -> float:
    """`first` less `second`, as a reader gets it from the two rounded figures."""
    difference = round(float(first), digits) - round(float(second), digits)
    return round(difference, digits) + 0.0


def shown_interval(value: float, low: float, high: float) -> tuple[float, float]:
    """The ends of an interval around a shown difference in points.

    It holds the shown value, and stops where two scores can be no further apart.
    """
    low = min(max(low, -FULL_POINTS), value)
    high = max(min(high, FULL_POINTS), value)
    return low, high


def shown_gap(gap: AnyGap, like: AnyGap | None = None) -> Facing:
    """`Facing.of`, with the size and the interval that go on a page."""
    facing = Facing.of(gap, like)
    size = facing.size
    if math.isclose(
        size, facing.better_mean - facing.worse_mean, abs_tol=_NO_DIFFERENCE
    ):
        size = shown_difference(facing.better_mean, facing.worse_mean)
    low, high = shown_interval(size, facing.low, facing.high)
    return facing._replace(size=size, low=low, high=high)


def shown_parts(total: float, parts: Sequence[float], digits: int = 1) -> list[float]:
    """The parts of a shown `total`, rounded so that they add up to it.

    What rounding leaves over goes to the parts that it took most from, but never to
    one that would be shown as zero while there is another.
    """
    step = 10.0**-digits
    shown = [round(float(part), digits) for part in parts]
    places = [place for place, part in enumerate(shown) if part] or range(len(shown))
    if not places:
        return []

    steps_over = round((total - sum(shown)) / step)
    direction = math.copysign(1, steps_over)
    for _ in range(abs(steps_over)):
        place = max(places, key=lambda at: direction * (parts[at] - shown[at]))
        shown[place] = round(shown[place] + direction * step, digits)
    return shown
