"""Figures beside their chance levels, as data, as a table and as a chart."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from promptdial.analysis.chance import BesideChance
from promptdial.report.charts import Row, Strips
from promptdial.report.text_tables import NumberFormat, TextTable

# What each axis of the figures runs over, in order, such as {"model": ["a", "b"], "attribute": ["age"]}.
AxisNames = Mapping[str, Sequence[str]]

TABLE_LEGEND = "Small print: the mean and 95% range when people's labels are shuffled."
CHART_LEGEND = "Grey bars: the 95% range when people's labels are shuffled."

_MOST_COLUMNS_ON_A_PAGE = 7


def chance_frame(figures: BesideChance, axes: AxisNames) -> pd.DataFrame:
    """A row for each figure, with a column for each axis."""
    frame = pd.DataFrame(product(*axes.values()), columns=list(axes))
    return frame.assign(
        value=figures.value.ravel(),
        chance=figures.chance.ravel(),
        chance_low=figures.low.ravel(),
        chance_high=figures.high.ravel(),
    )


def chance_table(title: str, figures: BesideChance, axes: AxisNames, write: NumberFormat, note: str) -> TextTable:
    """A table with each figure's chance level in small print. The last axis runs across it, and the others down."""
    cells = _cell_texts(figures, write)
    axis_titles = list(axes)
    if _fits_better_transposed(cells):
        cells = cells.T
        axis_titles.reverse()

    down_titles = axis_titles[:-1]
    column_names = axes[axis_titles[-1]]
    row_names = product(*[axes[axis_title] for axis_title in down_titles])
    row_cells = cells.reshape(-1, len(column_names))
    rows = []
    for names, texts in zip(row_names, row_cells):
        rows.append([*names, *texts])

    return TextTable(
        title=title,
        columns=[*down_titles, *column_names],
        rows=rows,
        note=note,
        names=len(down_titles),
    )


def chance_chart(figures: BesideChance, axes: AxisNames, scale: float, axis_title: str) -> Strips:
    """A chart of figures with two axes, each times `scale`, over the range that chance gives it."""
    rows = []
    for index, (heading, name) in enumerate(product(*axes.values())):
        value, chance, low, high = (scale * float(array.flat[index]) for array in figures)
        row = Row(
            label=name,
            value=value,
            text=f"{value:.1f} (chance {chance:.1f})",
            context=heading,
            band=(low, high),
            marked=bool(figures.above_chance.flat[index]),
        )
        rows.append(row)
    return Strips(rows, axis_title)


def _cell_texts(figures: BesideChance, write: NumberFormat) -> np.ndarray:
    """Each figure as text, in an array of the same shape."""
    cells = np.empty(figures.value.shape, dtype=object)
    for index in np.ndindex(cells.shape):
        value, chance, low, high = (write(float(array[index])) for array in figures)
        cells[index] = f"{value}\n{chance}; {low}–{high}"
    return cells


def _fits_better_transposed(cells: np.ndarray) -> bool:
    if cells.ndim != 2:
        return False
    rows, columns = cells.shape
    return bool(columns > max(_MOST_COLUMNS_ON_A_PAGE, rows))
