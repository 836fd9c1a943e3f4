"""Printing, and showing progress."""

import re
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from promptdial.core.progress import Progress

if TYPE_CHECKING:
    import rich.progress

    from promptdial.report.text_tables import TextTable

# Control characters, but for the tab and the line break.
_CONTROLS = r"\x00-\x08\x0b-\x1f\x7f-\x9f"
# The marks that change the direction of writing.
_DIRECTION_MARKS = r"\u202a-\u202e\u2066-\u2069"
_STEERS_THE_TERMINAL = re.compile(f"[{_CONTROLS}{_DIRECTION_MARKS}]")

_SECONDS_BETWEEN_BAR_UPDATES = 0.2
_SECONDS_BETWEEN_LOG_LINES = 15


def _inert(text: str) -> str:
    """The text without whatever could move the cursor or recolour the terminal."""
    return _STEERS_THE_TERMINAL.sub("\ufffd", text)


def say(*lines: str) -> None:
    """Prints lines, which may hold users' text."""
    text = "\n".join(lines)
    print(_inert(text), flush=True)


def say_report(page: Path) -> None:
    """Prints where the report is."""
    say(f"Report: {page.resolve()}")


def say_next(name: str, *arguments: object) -> None:
    """Prints the command to run next."""
    say(f"Next: {command(name, *arguments)}")


def complain(message: str) -> None:
    """Prints an error."""
    print(f"Error: {_inert(message)}", file=sys.stderr)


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


def _new_bar(title: str, total: int) -> "rich.progress.Progress":
    from rich import console, progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        refresh_per_second=2,
        redirect_stdout=sys.stdout.isatty(),
    )
    bar.add_task(title, total=total)
    bar.start()
    return bar


class Terminal(Progress):
    """Shows progress: as a bar on a terminal, or as a line now and then in a log.

    It puts questions to the user only with `ask`, and only if someone is there.
    """

    def __init__(self, ask: bool = False) -> None:
        self._ask = ask and sys.stdin.isatty() and sys.stdout.isatty()
        self._bar: rich.progress.Progress | None = None
        self._title = ""
        self._done = 0
        self._total = 0
        self._shown_at = 0.0

    def note(self, message: str) -> None:
        say(message)

    def confirm(self, question: str) -> bool:
        if not self._ask:
            return True
        return typer.confirm(question, default=True)

    def start(self, title: str, total: int) -> None:
        self._title = _inert(title)
        self._done = 0
        self._total = total
        if sys.stderr.isatty():
            self._bar = _new_bar(self._title, total)
        self._show()

    def advance(self) -> None:
        self._done += 1
        if self._bar:
            pause = _SECONDS_BETWEEN_BAR_UPDATES
        else:
            pause = _SECONDS_BETWEEN_LOG_LINES
        if time.monotonic() - self._shown_at > pause:
            self._show()

    def finish(self) -> None:
        if self._done:
            self._show()
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _show(self) -> None:
        self._shown_at = time.monotonic()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=self._done)
        else:
            line = f"{self._title}: {self._done:,}/{self._total:,}"
            print(line, file=sys.stderr, flush=True)
