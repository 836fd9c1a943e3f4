"""Markdown in which users' text stays plain text.

Their text cannot add links, HTML, mentions or table cells.
"""

import html
import re

from promptdial.report.text_tables import TextTable

_MARKUP = re.compile(
    r"""
      [\\`*~]     # escapes, code, emphasis and strike-through
    | [\[\]|]     # links and table cells
    | [\#$@]      # headings, maths and mentions
    | (?<!\w)_    # an underscore is emphasis only at the start of a word
    | _(?!\w)     # or at its end
    | :(?=//)     # a bare address would become a link
    """,
    re.VERBOSE,
)


def escaped(text: str) -> str:
    """The text on one line, with nothing left in it that Markdown would act on."""
    single_line = " ".join(text.split())
    printable = "".join(filter(str.isprintable, single_line))
    without_html = html.escape(printable, quote=False)
    return _MARKUP.sub(r"\\\g<0>", without_html)


def table(text_table: TextTable) -> str:
    """The table's header and rows, without its title or note."""
    rule = ["---"] * len(text_table.columns)
    lines = [_line(text_table.columns), _line(rule)]
    for row in text_table.rows:
        lines.append(_line(row))
    return "\n".join(lines)


def _line(cells: list[str]) -> str:
    inside = " | ".join(map(escaped, cells))
    return f"| {inside} |"
