"""Tables and charts as LaTeX floats that fit a page."""

import re

import numpy as np

from promptdial.report.charts import Scatter, Strips
from promptdial.report.text_tables import TextTable

_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "×": r"$\times$",
    "–": "--",
} | {character: "\\" + character for character in "&%$#_{}"}
_LINES_ON_A_PAGE = 44  # a float cannot break, so a longer table becomes several
_ROW_POINTS, _PLOT_POINTS = 10, 520


def escaped(text: str) -> str:
    printable = (character for character in text if character.isprintable() or character.isspace())
    return re.sub(r"\s+", " ", "".join(_ESCAPES.get(character, character) for character in printable))


def _float(kind: str, content: list[str], caption: str) -> str:
    """Content wider than the page is shrunk to it. LaTeX numbers the float, so the paper's number goes."""
    caption = re.sub(r"^(?:Table|Figure) \d+: (.)", lambda found: found[1].upper(), caption)
    lines = [
        rf"\begin{{{kind}*}}[tp]\centering\small",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        "\n".join(content) + "}",
        rf"\caption{{{escaped(caption)}}}",
        rf"\end{{{kind}*}}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: list[str]) -> list[str]:
    """Small print takes a second line."""
    main, _, small = zip(*(cell.partition("\n") for cell in cells))
    lines = [[escaped(text) for text in main]]
    if any(small):
        lines.append([rf"{{\scriptsize {escaped(text)}}}" if text else "" for text in small])
    return [" & ".join(line) + r" \\" for line in lines]


def table(exhibit: TextTable) -> str:
    layout = "l" * exhibit.names + "r" * (len(exhibit.columns) - exhibit.names)
    rows = [_row(cells) for cells in exhibit.rows]
    on_a_page = _LINES_ON_A_PAGE // max(map(len, rows), default=1)
    floats = []
    for start in range(0, max(len(rows), 1), on_a_page):
        body = [line for row in rows[start : start + on_a_page] for line in row]
        head = [rf"\begin{{tabular}}{{{layout}}}", r"\hline", *_row(exhibit.columns), r"\hline"]
        caption = f"{exhibit.title}{' (continued)' if start else ''}. {exhibit.note}"
        floats.append(_float("table", [*head, *body, r"\hline", r"\end{tabular}"], caption))
    return "% Needs \\usepackage{graphicx}\n" + "".join(floats)


def _points(pairs: object) -> str:
    return " ".join(f"({x:.4g},{y:.4g})" for x, y in np.asarray(pairs))


def _scatter(chart: Scatter) -> tuple[str, list[str]]:
    options = f"xlabel={{{escaped(chart.x_title)}}}, ylabel={{{escaped(chart.y_title)}}}, legend pos=outer north east"
    return options, [
        rf"\addplot+[only marks] coordinates {{{_points(own)}}}; \addlegendentry{{{escaped(name)}}}"
        for name, own in chart.series.items()
    ]


def _strips(chart: Strips) -> tuple[str, list[str]]:
    rows = chart.rows
    names = ",".join(f"{{{escaped(f'{row.context} {row.label}'.strip())}}}" for row in rows)
    shrunk = min(1, _PLOT_POINTS / (_ROW_POINTS * (len(rows) + 1)))
    options = (
        f"xlabel={{{escaped(chart.axis_title)}}}, y={_ROW_POINTS * shrunk:.3g}pt, y dir=reverse, ymin=-1, "
        rf"ymax={len(rows)}, ytick={{{','.join(map(str, range(len(rows))))}}}, yticklabels={{{names}}}, "
        rf"yticklabel style={{font=\scriptsize, scale={shrunk:.3g}}}, "
        "xticklabel style={/pgf/number format/fixed}"
    )
    bands = [
        rf"\addplot[lightgray, line width=5pt] coordinates {{{_points([(end, place) for end in row.band])}}};"
        for place, row in enumerate(rows)
        if row.band
    ]
    marks = _points([(row.value, place) for place, row in enumerate(rows)])
    return options, [*bands, rf"\addplot[only marks] coordinates {{{marks}}};"]


def figure(chart: Strips | Scatter, exhibit: TextTable) -> str:
    options, plots = _scatter(chart) if isinstance(chart, Scatter) else _strips(chart)
    picture = [rf"\begin{{tikzpicture}}\begin{{axis}}[{options}]", *plots, r"\end{axis}\end{tikzpicture}"]
    return "% Needs \\usepackage{pgfplots}\n" + _float("figure", picture, f"{exhibit.title}. {exhibit.note}")
