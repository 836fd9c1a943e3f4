"""Tables and charts, cut into parts that fit a sheet of paper."""

import pytest

from promptdial.report.charts import Row, Strips
from promptdial.report.text_tables import TextTable


@pytest.mark.parametrize("figures", [0, 8, 9, 17, 39])
def test_a_wide_table_keeps_every_figure_beside_its_names(figures):
    columns = ["model", "task", *map(str, range(figures))]
    parts = TextTable("t", columns, [columns], names=2).in_page_widths()
    assert [cell for part in parts for cell in part.rows[0][2:]] == columns[2:]
    for part in parts:
        assert part.columns == part.rows[0] and part.columns[:2] == ["model", "task"]
        assert len(part.columns) <= 10


def test_a_long_chart_is_cut_between_headings_where_it_can_be():
    contexts = "a" * 5 + "b" * 5 + "c" * 5 + "d" * 14
    chart = Strips([Row("", 1.0, context=context) for context in contexts], "")
    panels = ["".join(row.context for row in rows) for rows in chart.panels]
    assert panels == ["aaaaabbbbb", "ccccc", "d" * 7, "d" * 7]
