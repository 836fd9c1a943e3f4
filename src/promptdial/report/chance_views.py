"""Figures beside their chance levels, as data, as a table and as a chart."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.chance import BesideChance
from promptdial.report.charts import Row, Strips
from promptdial.report.names import name_under
from promptdial.report.text_tables import NumberFormat, TextTable

# What each axis of the figures runs over, in order. For example:
# {"model": ["a", "b"], "attribute": ["age"]}
AxisNames = Mapping[str, Sequence[str]]

TABLE_LEGEND = "Small print: the mean and 95% range when people's labels are shuffled."
CHART_LEGEND = "Grey bars: the 95% range when people's labels are shuffled."

_MOST_COLUMNS_ON_A_PAGE = 7


class FigureTexts(NamedTuple):
    """One figure, its chance level and the 95% range of that level, as text."""

    value: str
    chance: str
    chance_range: str


def figure_texts(figure: BesideChance, write: NumberFormat) -> FigureTexts:
    """Writes out a `BesideChance` that holds a single figure."""
    low = write(float(figure.low))
    high = write(float(figure.high))
    return FigureTexts(
        value=write(float(figure.value)),
        chance=write(float(figure.chance)),
        chance_range=f"{low}–{high}",
    )


def chance_frame(figures: BesideChance, axes: AxisNames) -> pd.DataFrame:
    """A row for each figure, with a column for each axis."""
    row_names = list(product(*axes.values()))
    names = {axis: [row[place] for row in row_names] for place, axis in enumerate(axes)}
    numbers = {
        "value": figures.value.ravel(),
        "chance": figures.chance.ravel(),
        "chance_low": figures.low.ravel(),
        "chance_high": figures.high.ravel(),
    }
    return pd.DataFrame(names | numbers)


def chance_table(
    title: str,
    figures: BesideChance,
    axes: AxisNames,
    write: NumberFormat,
    note: str,
) -> TextTable:
    """A table with each figure's chance level in small print.

    The last axis runs across the table, and the others run down it.
    """
    axes = _in_words(axes)
    cells = _cell_texts(figures, write)
    axis_titles = list(axes)
    if _fits_better_transposed(cells):
        cells = cells.T
        axis_titles.reverse()

    across_title = axis_titles[-1]
    column_names = axes[across_title]
    down_titles = axis_titles[:-1]
    down_axes = [axes[axis_title] for axis_title in down_titles]
    row_names = product(*down_axes)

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


def chance_chart(
    figures: BesideChance,
    axes: AxisNames,
    scale: float,
    axis_title: str,
) -> Strips:
    """A chart of each figure, times `scale`, over the range that chance gives it.

    The figures have two axes. The first gives the headings, and the second the rows.
    """
    headings, names = _in_words(axes).values()
    rows = []
    for index in np.ndindex(figures.value.shape):
        heading_index, name_index = index
        figure = _figure_at(figures, index)
        value = scale * float(figure.value)
        chance = scale * float(figure.chance)
        low = scale * float(figure.low)
        high = scale * float(figure.high)
        row = Row(
            name=names[name_index],
            value=value,
            text=f"{value:.1f} (chance {chance:.1f})",
            context=headings[heading_index],
            band=(low, high),
            marked=bool(figure.above_chance),
        )
        rows.append(row)
    return Strips(rows, axis_title)


def _in_words(axes: AxisNames) -> AxisNames:
    return {axis: [name_under(axis, name) for name in axes[axis]] for axis in axes}


def _figure_at(figures: BesideChance, index: tuple[int, ...]) -> BesideChance:
    return BesideChance(
        value=figures.value[index],
        chance=figures.chance[index],
        low=figures.low[index],
        high=figures.high[index],
    )


def _cell_texts(figures: BesideChance, write: NumberFormat) -> np.ndarray:
    """Each figure as text, in an array of the same shape."""
    cells = np.empty(figures.value.shape, dtype=object)
    for index in np.ndindex(cells.shape):
        figure = _figure_at(figures, index)
        texts = figure_texts(figure, write)
        cells[index] = f"{texts.value}\n{texts.chance}; {texts.chance_range}"
    return cells


def _fits_better_transposed(cells: np.ndarray) -> bool:
    if cells.ndim != 2:
        return False
    rows, columns = cells.shape
    return bool(columns > max(_MOST_COLUMNS_ON_A_PAGE, rows))
