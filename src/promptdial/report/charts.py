"""Charts as positions in percent. The templates draw them as SVG whose text keeps its size on any screen."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shape or text always says the same.
SERIES_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")


class Axis(NamedTuple):
    low: float
    high: float
    step: float

    @classmethod
    def over(cls, values: Iterable[float]) -> "Axis":
        known = [value for value in values if math.isfinite(value)] or [0.0]
        low, high = min(known), max(known)
        span = high - low if high - low > 1e-6 else 1.0
        power = 10 ** math.floor(math.log10(span / 5))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= span / 5)
        return cls(low - 0.06 * span, high + 0.06 * span, step)

    def at(self, value: float) -> float:
        return round(100 * (min(max(value, self.low), self.high) - self.low) / (self.high - self.low), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        steps = range(math.ceil(self.low / self.step), math.floor(self.high / self.step) + 1)
        return [(self.at(n * self.step), f"{n * self.step:g}") for n in steps]


@dataclass
class Row:
    label: str
    value: float
    text: str = ""
    context: str = ""
    whisker: tuple[float, float] | None = None
    band: tuple[float, float] | None = None  # the margin, or the range that chance gives
    dots: list[float] = field(default_factory=list)
    marked: bool = False


@dataclass
class Strips:
    """Rows over one shared axis."""

    rows: list[Row]
    axis_title: str
    zero: bool = True

    def __post_init__(self) -> None:
        self.rows = [row for row in self.rows if math.isfinite(row.value)]
        values = [x for row in self.rows for x in (row.value, *(row.whisker or ()), *(row.band or ()), *row.dots)]
        self.axis = Axis.over(values + [0.0] * self.zero)


@dataclass
class Scatter:
    series: dict[str, np.ndarray]  # [points, 2]
    x_title: str
    y_title: str

    def __post_init__(self) -> None:
        self.series = {name: points[~np.isnan(points).any(axis=1)] for name, points in self.series.items()}
        x, y = np.concatenate(list(self.series.values())).T
        self.x, self.y = Axis.over([0, *x]), Axis.over([0, *y])
