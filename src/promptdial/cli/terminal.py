"""Printing, and showing progress."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from promptdial.core.progress_bar import ProgressBar, inert

if TYPE_CHECKING:
    from promptdial.report.text_tables import TextTable


def say(*lines: str) -> None:
    """Prints lines, which may hold users' text."""
    if lines:
        print(inert("\n".join(lines)), flush=True)


def say_report(page: Path) -> None:
    """Prints where the report is."""
    say(f"Report: {page.resolve()}")


def say_next(name: str, *arguments: object) -> None:
    """Prints the command to run next."""
    say(f"Next: {command(name, *arguments)}")


def complain(message: str) -> None:
    """Prints an error."""
    print(f"Error: {inert(message)}", file=sys.stderr)


def _on_one_line(cell: str) -> str:
    words = cell.replace("\n", "; ").split()
    return " ".join(words)


def say_table(table: "TextTable") -> None:
    """Prints the header and the rows, in aligned columns."""
    rows = []
    for row in [table.columns, *table.rows]:
        rows.append([_on_one_line(cell) for cell in row])
    widths = []
    for column in zip(*rows):
        widths.append(max(len(cell) for cell in column))
    for row in rows:
        padded = [cell.ljust(width) for cell, width in zip(row, widths)]
        say("  ".join(padded).rstrip())


def command(name: str, *arguments: object) -> str:
    """A command as the user would type it."""
    words = ["promptdial", name]
    for argument in map(str, arguments):
        if " " in argument:
            words.append(f'"{argument}"')
        else:
            words.append(argument)
    return " ".join(words)


class Terminal(ProgressBar):
    """Prints notes, and shows progress.

    It puts questions to the user only with `ask`, and only if someone is there.
    """

    def __init__(self, ask: bool = False) -> None:
        super().__init__()
        self._ask = ask and sys.stdin.isatty() and sys.stdout.isatty()
        self.said: set[str] = set()  # its notes, which a summary need not repeat

    def note(self, message: str) -> None:
        self._clear()
        say(message)
        self.said.add(message)

    def confirm(self, question: str) -> bool:
        if not self._ask:
            return True
        return typer.confirm(question, default=True)
