"""A titled table of text, ready for a page or the terminal."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd


def number(value: object, digits: int = 1) -> str:
    if isinstance(value, float):
        return f"{value:z.{digits}f}" if math.isfinite(value) else "–"
    return "–" if value is None else str(value)


def percent(share: float) -> str:
    return f"{100 * share:z.1f}%" if math.isfinite(share) else "–"


def p_value(p: float) -> str:
    return "–" if math.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def interval(value: float, low: float, high: float) -> str:
    return f"{number(value)} ({number(low)} to {number(high)})" if math.isfinite(value) else "–"


@dataclass
class TextTable:
    title: str
    columns: list[str]
    rows: list[list[str]]  # a line break in a cell starts its small print
    note: str = ""
    names: int = 1  # leading columns that hold names, not numbers

    @classmethod
    def of(
        cls,
        title: str,
        frame: pd.DataFrame,
        note: str = "",
        formats: Mapping[str, Callable[[float], str]] | None = None,
    ) -> "TextTable":
        write = [(formats or {}).get(column, number) for column in frame.columns]
        rows = [[form(value) for form, value in zip(write, row)] for row in frame.astype(object).to_numpy().tolist()]
        names = next(
            (i for i, kind in enumerate(frame.dtypes) if pd.api.types.is_numeric_dtype(kind)), len(frame.columns)
        )
        return cls(title, [str(column).replace("_", " ") for column in frame.columns], rows, note, names)
