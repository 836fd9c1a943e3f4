"""Charts as data, with axes that turn values into positions.

Positions are in percent, so that the templates can draw SVG which fills any screen
while its text keeps its size.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Final, NamedTuple

import numpy as np

# Okabe and Ito's colours, which colour-blind readers can tell apart. No chart relies
# on colour alone: a shape or a text always says the same.
SERIES_COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#000000",
)

_PLAIN, _LOSS, _GAIN = SERIES_COLOURS[:3]

_MOST_ROWS_IN_A_PANEL = 12
_MOST_STEPS = 5  # between the lowest and the highest value
_ROUND_STEPS = (1, 2, 5)  # each times a power of ten
_PADDING = 0.06  # the share of the values' span that is left free at each end
_NO_SPAN = 1e-6  # values that lie this close together count as one


class Tick(NamedTuple):
    """A number that is written on an axis."""

    position: float
    text: str


class Axis(NamedTuple):
    """The range that a chart shows in one direction, and the step between ticks."""

    low: float
    high: float
    step: float

    @classmethod
    def over(cls, values: Iterable[float]) -> "Axis":
        """An axis with room for all of these values that are finite."""
        finite = [value for value in values if math.isfinite(value)]
        lowest = min(finite, default=0.0)
        highest = max(finite, default=0.0)
        span = highest - lowest
        if span <= _NO_SPAN:
            span = 1.0
        padding = _PADDING * span
        return cls(
            low=lowest - padding,
            high=highest + padding,
            step=_round_step(at_least=span / _MOST_STEPS),
        )

    def at(self, value: float) -> float:
        """The value's position, in percent of the axis.

        A value beyond an end is put at that end.
        """
        clamped = min(max(value, self.low), self.high)
        length = self.high - self.low
        offset = clamped - self.low
        return round(100 * offset / length, 2)

    @property
    def ticks(self) -> list[Tick]:
        """A tick at each multiple of the step."""
        first = math.ceil(self.low / self.step)
        last = math.floor(self.high / self.step)
        ticks = []
        for multiple in range(first, last + 1):
            value = multiple * self.step
            tick = Tick(position=self.at(value), text=f"{value:g}")
            ticks.append(tick)
        return ticks


def _round_step(at_least: float) -> float:
    """The smallest large enough step among ... 0.5, 1, 2, 5, 10, 20 ..."""
    exponent = math.floor(math.log10(at_least))
    power: float = 10**exponent
    for multiple in _ROUND_STEPS:
        if multiple * power >= at_least:
            return multiple * power
    return 10 * power


@dataclass(frozen=True)
class Row:
    """One line of a `Strips` chart: a value, and what is drawn around it."""

    # What is written before the strip.
    name: str
    value: float
    # What is written after the strip.
    text: str = ""
    # A heading. Neighbouring rows with the same heading share it.
    context: str = ""
    # The ends of a line, such as the value's interval.
    whisker: tuple[float, float] | None = None
    # The ends of a grey bar: the margin, or the range that chance gives.
    band: tuple[float, float] | None = None
    # Single people's scores.
    dots: list[float] = field(default_factory=list)
    # Whether the row is drawn to stand out.
    marked: bool = False
    # Whether a marked row is good news, which is never drawn as an alarm.
    gain: bool = False

    @property
    def colour(self) -> str:
        if not self.marked:
            return _PLAIN
        return _GAIN if self.gain else _LOSS

    @property
    def drawn_values(self) -> list[float]:
        """Every value that needs room on the axis."""
        values = [self.value]
        if self.whisker:
            values += self.whisker
        if self.band:
            values += self.band
        return values + self.dots


class Strips:
    """A chart of rows over one shared axis.

    Rows with no value are left out. With `zero`, the chart shows a line at 0.
    """

    def __init__(self, rows: Iterable[Row], axis_title: str, zero: bool = True) -> None:
        self.rows: Final = [row for row in rows if math.isfinite(row.value)]
        self.axis_title: Final = axis_title
        self.zero: Final = zero

        values = []
        for row in self.rows:
            values += row.drawn_values
        if zero:
            values.append(0.0)
        self.axis: Final = Axis.over(values)

    @property
    def panels(self) -> list[list[Row]]:
        """The rows in runs that fit on a sheet of paper, each to get its own axis.

        The rows under one heading stay together, unless they are too many.
        """
        panels: list[list[Row]] = []
        for _, grouped in groupby(self.rows, key=attrgetter("context")):
            rows = list(grouped)
            if panels and len(panels[-1]) + len(rows) <= _MOST_ROWS_IN_A_PANEL:
                panels[-1] += rows
                continue
            count = math.ceil(len(rows) / _MOST_ROWS_IN_A_PANEL)
            size = math.ceil(len(rows) / count)
            panels += [rows[at : at + size] for at in range(0, len(rows), size)]
        return panels


class Scatter:
    """A chart of named series of points, on two axes that include 0.

    Each series is an array [points, 2]. A point that lacks its x or y is left out.
    """

    def __init__(
        self,
        series: Mapping[str, np.ndarray],
        x_title: str,
        y_title: str,
    ) -> None:
        self.series: Final[dict[str, np.ndarray]] = {}
        for name, points in series.items():
            self.series[name] = _complete(points)
        self.x_title: Final = x_title
        self.y_title: Final = y_title

        all_points = np.concatenate(list(self.series.values()))
        x_values, y_values = all_points.T
        self.x: Final = Axis.over([0, *x_values])
        self.y: Final = Axis.over([0, *y_values])


def _complete(points: np.ndarray) -> np.ndarray:
    incomplete = np.isnan(points).any(axis=1)
    return np.asarray(points[~incomplete])
