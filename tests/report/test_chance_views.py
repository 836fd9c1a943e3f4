"""Figures beside chance keep their names, whichever way a table is turned."""

import numpy as np

from promptdial.analysis.chance import BesideChance
from promptdial.report.chance_views import chance_chart, chance_frame, chance_table
from promptdial.report.text_tables import number


def figures_for(attributes):
    """Two models whose figures count up from 0, all with a chance range of 1 to 3."""
    value = np.arange(2.0 * len(attributes)).reshape(2, -1)
    ones = np.ones_like(value)
    figures = BesideChance(value=value, chance=2 * ones, low=ones, high=3 * ones)
    axes = {"model": ["small", "large"], "attribute": list(attributes)}
    return figures, axes


def test_the_last_axis_runs_across():
    figures, axes = figures_for("abc")

    table = chance_table("", figures, axes, number, note="")

    assert table.columns == ["model", "a", "b", "c"]
    assert table.rows[1][:2] == ["large", "3.0\n2.0; 1.0–3.0"]


def test_a_wide_table_is_turned_but_its_data_is_not():
    figures, axes = figures_for("abcdefgh")

    table = chance_table("", figures, axes, number, note="")
    frame = chance_frame(figures, axes)

    assert table.columns == ["attribute", "small", "large"]
    assert table.rows[1] == ["b", "1.0\n2.0; 1.0–3.0", "9.0\n2.0; 1.0–3.0"]
    assert frame.iloc[9].tolist() == ["large", "b", 9, 2, 1, 3]


def test_a_chart_marks_only_the_figures_above_their_range():
    figures, axes = figures_for("abc")

    chart = chance_chart(figures, axes, scale=10, axis_title="")

    marked_values = [row.value for row in chart.rows if row.marked]
    assert marked_values == [40, 50]
