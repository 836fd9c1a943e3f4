"""Markdown in which users' text stays text."""

import re

from promptdial.report.text_tables import TextTable


def escaped(text: str) -> str:
    flat = "".join(character for character in " ".join(text.split()) if character.isprintable())
    flat = flat.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*\[\]|~#$@]|(?<!\w)_|_(?!\w)|:(?=//)", r"\\\g<0>", flat)


def table(exhibit: TextTable) -> str:
    rows = [[escaped(cell) for cell in row] for row in [exhibit.columns, *exhibit.rows]]
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])
