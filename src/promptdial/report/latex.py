"""Tables and charts as LaTeX floats that fit a page, for a paper to `\\input`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from promptdial.report.charts import Scatter, Strips
from promptdial.report.text_tables import TextTable

_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "&": r"\&",
    "%": r"\%",
    "$": r"\$",
    "#": r"\#",
    "_": r"\_",
    "{": r"\{",
    "}": r"\}",
    # At the start of a row, these two would be read as options of the line break
    # before it.
    "[": "{[}",
    "*": "{*}",
    "×": r"$\times$",
    "–": "--",
}

# The number that starts a title, as in "Table 4: diversity", and the letter after it.
_NUMBER_IN_TITLE = re.compile(r"^(?:Table|Figure) \d+: (?P<first_letter>.)")
_SHRINK_IF_TOO_WIDE = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"

_LINES_ON_A_PAGE = 44
_STRIP_HEIGHT_PT = 10
_TALLEST_CHART_PT = 520


class _Plot(NamedTuple):
    """A chart in the terms of the pgfplots package."""

    axis_options: list[str]
    commands: list[str]


def escaped(text: str) -> str:
    """The text on one line, with nothing left in it that LaTeX would act on."""
    pieces = []
    for character in text:
        if character.isprintable() or character.isspace():
            pieces.append(_ESCAPES.get(character, character))
    safe_text = "".join(pieces)
    return re.sub(r"\s+", " ", safe_text)


def table(text_table: TextTable) -> str:
    """The table as a float, or as several if it is too long for a page."""
    rows = [_row_lines(cells) for cells in text_table.rows]
    floats = []
    for page, lines in enumerate(_pages(rows)):
        title = text_table.title
        if page > 0:
            title += " (continued)"
        tabular = _tabular(text_table, lines)
        floats.append(_float("table", tabular, title, text_table.note))
    return "% Needs \\usepackage{graphicx}\n" + "".join(floats)


def figure(chart: Strips | Scatter, text_table: TextTable) -> str:
    """The chart as a float, captioned with the title and the note of its table."""
    if isinstance(chart, Scatter):
        plot = _scatter_plot(chart)
    else:
        plot = _strips_plot(chart)
    options = ", ".join(plot.axis_options)
    picture = [
        rf"\begin{{tikzpicture}}\begin{{axis}}[{options}]",
        *plot.commands,
        r"\end{axis}\end{tikzpicture}",
    ]
    figure_float = _float("figure", picture, text_table.title, text_table.note)
    return "% Needs \\usepackage{pgfplots}\n" + figure_float


def _float(environment: str, content: list[str], title: str, note: str) -> str:
    """A float that spans all columns of the page."""
    caption = f"{_without_number(title)}. {note}"
    content_text = "\n".join(content)
    lines = [
        rf"\begin{{{environment}*}}[tp]\centering\small",
        _SHRINK_IF_TOO_WIDE + "{%",
        content_text + "}",
        rf"\caption{_argument(caption)}",
        rf"\end{{{environment}*}}",
    ]
    return "\n".join(lines) + "\n"


def _without_number(title: str) -> str:
    """LaTeX numbers a float itself, so "Table 4: diversity" becomes "Diversity"."""
    return _NUMBER_IN_TITLE.sub(lambda match: match["first_letter"].upper(), title)


def _argument(text: str) -> str:
    """The text, escaped and in braces."""
    return "{" + escaped(text) + "}"


def _row_lines(cells: list[str]) -> list[str]:
    """A table's row as one line, or as two if any of its cells has small print."""
    main_texts = []
    small_prints = []
    for cell in cells:
        main_text, _, small_print = cell.partition("\n")
        main_texts.append(escaped(main_text))
        if small_print:
            small_prints.append(rf"{{\scriptsize {escaped(small_print)}}}")
        else:
            small_prints.append("")

    lines = [_line(main_texts)]
    if any(small_prints):
        lines.append(_line(small_prints))
    return lines


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _pages(rows: list[list[str]]) -> list[list[str]]:
    """The lines of each page, with no row split between two pages.

    Each row is given as its lines. A table with no rows still gets a page.
    """
    if not rows:
        return [[]]
    most_lines_in_row = max(len(row) for row in rows)
    rows_per_page = _LINES_ON_A_PAGE // most_lines_in_row
    pages: list[list[str]] = []
    for index, row in enumerate(rows):
        if index % rows_per_page == 0:
            pages.append([])
        pages[-1] += row
    return pages


def _tabular(text_table: TextTable, body: list[str]) -> list[str]:
    name_columns = text_table.names
    number_columns = len(text_table.columns) - name_columns
    alignments = "l" * name_columns + "r" * number_columns
    return [
        rf"\begin{{tabular}}{{{alignments}}}",
        r"\hline",
        *_row_lines(text_table.columns),
        r"\hline",
        *body,
        r"\hline",
        r"\end{tabular}",
    ]


def _scatter_plot(chart: Scatter) -> _Plot:
    commands = []
    for name, points in chart.series.items():
        marks = rf"\addplot+[only marks] {_coordinates(points)};"
        legend = rf"\addlegendentry{_argument(name)}"
        commands.append(f"{marks} {legend}")
    axis_options = [
        f"xlabel={_argument(chart.x_title)}",
        f"ylabel={_argument(chart.y_title)}",
        "legend pos=outer north east",
    ]
    return _Plot(axis_options=axis_options, commands=commands)


def _strips_plot(chart: Strips) -> _Plot:
    """Each row's value as a mark over its band, with the first row on top."""
    commands = []
    marks = []
    for y, row in enumerate(chart.rows):
        marks.append((row.value, y))
        if row.band:
            left, right = row.band
            ends = _coordinates([(left, y), (right, y)])
            commands.append(rf"\addplot[lightgray, line width=5pt] {ends};")
    commands.append(rf"\addplot[only marks] {_coordinates(marks)};")
    return _Plot(axis_options=_strips_options(chart), commands=commands)


def _strips_options(chart: Strips) -> list[str]:
    """A named tick for each row, scaled down if the chart is too tall for a page."""
    row_count = len(chart.rows)
    full_height = _STRIP_HEIGHT_PT * (row_count + 1)
    scale = min(1, _TALLEST_CHART_PT / full_height)
    strip_height = _STRIP_HEIGHT_PT * scale

    positions = ",".join(str(y) for y in range(row_count))
    names = []
    for row in chart.rows:
        name = f"{row.context} {row.name}".strip()
        names.append(_argument(name))
    tick_texts = ",".join(names)
    return [
        f"xlabel={_argument(chart.axis_title)}",
        f"y={strip_height:.3g}pt",
        "y dir=reverse",
        "ymin=-1",
        f"ymax={row_count}",
        f"ytick={{{positions}}}",
        f"yticklabels={{{tick_texts}}}",
        rf"yticklabel style={{font=\scriptsize, scale={scale:.3g}}}",
        "xticklabel style={/pgf/number format/fixed}",
    ]


def _coordinates(points: Iterable[tuple[float, float]]) -> str:
    pairs = " ".join(f"({x:.4g},{y:.4g})" for x, y in points)
    return f"coordinates {{{pairs}}}"
