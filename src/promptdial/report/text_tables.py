"""Numbers and tables as text, ready for a page, the terminal, Markdown or LaTeX."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

NumberFormat = Callable[[float], str]

_MISSING = "–"
_SMALLEST_P_SHOWN = 0.001
# Beside the names, on a sheet of A4.
_MOST_FIGURES_ACROSS = 8


def number(value: object, digits: int = 1) -> str:
    """A float to so many decimals, never as "-0.0".

    A missing value is a dash, and anything else is its plain text.
    """
    if value is None:
        return _MISSING
    if not isinstance(value, float):
        return str(value)
    if not math.isfinite(value):
        return _MISSING
    return f"{value:z.{digits}f}"


def percent(share: float) -> str:
    """A share from 0 to 1, as in "12.5%"."""
    if not math.isfinite(share):
        return _MISSING
    return f"{100 * share:z.1f}%"


def p_value(p: float) -> str:
    """A p to three decimals, or "<0.001"."""
    if math.isnan(p):
        return _MISSING
    if p < _SMALLEST_P_SHOWN:
        return f"<{_SMALLEST_P_SHOWN}"
    return f"{p:.3f}"


def interval(value: float, low: float, high: float) -> str:
    """A value with its interval, as in "3.0 (1.5 to 4.5)"."""
    if not math.isfinite(value):
        return _MISSING
    return f"{number(value)} ({number(low)} to {number(high)})"


@dataclass(frozen=True)
class TextTable:
    """A titled table whose cells are already text.

    Whatever shows the table must escape that text.
    """

    title: str
    columns: list[str]
    # A line break in a cell starts its small print.
    rows: list[list[str]]
    note: str = ""
    # How many leading columns hold names, and so are aligned left.
    names: int = 1

    @classmethod
    def of(
        cls,
        title: str,
        frame: pd.DataFrame,
        note: str = "",
        formats: Mapping[str, NumberFormat] | None = None,
    ) -> "TextTable":
        """A DataFrame as text.

        `formats` says how to write some of its columns, and `number` writes the rest.
        """
        if formats is None:
            formats = {}
        column_formats = [formats.get(column, number) for column in frame.columns]

        # As objects, whole numbers stay whole beside a column of floats.
        values = frame.astype(object).to_numpy().tolist()
        rows = []
        for row in values:
            cells = [write(value) for write, value in zip(column_formats, row)]
            rows.append(cells)

        headings = [str(column).replace("_", " ") for column in frame.columns]
        return cls(
            title=title,
            columns=headings,
            rows=rows,
            note=note,
            names=_columns_before_numbers(frame),
        )

    def in_page_widths(self) -> list["TextTable"]:
        """The table, cut evenly into parts that fit on paper. Each has the names."""
        figures = range(self.names, len(self.columns))
        if len(figures) <= _MOST_FIGURES_ACROSS:
            return [self]
        count = math.ceil(len(figures) / _MOST_FIGURES_ACROSS)
        width = math.ceil(len(figures) / count)
        parts = []
        for start in figures[::width]:
            kept = [*range(self.names), *range(start, figures.stop)[:width]]
            columns = [self.columns[place] for place in kept]
            rows = [[row[place] for place in kept] for row in self.rows]
            parts.append(replace(self, columns=columns, rows=rows))
        return parts


def _columns_before_numbers(frame: pd.DataFrame) -> int:
    for index, dtype in enumerate(frame.dtypes):
        if pd.api.types.is_numeric_dtype(dtype):
            return index
    return len(frame.columns)
