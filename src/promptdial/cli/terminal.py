"""Printing, progress, and the arguments that commands share."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from promptdial.core.errors import RunStopped
from promptdial.core.progress import Progress

if TYPE_CHECKING:
    from promptdial.study.study import Study

StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="The study file.", show_default=False)]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write; by default under results/.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SECONDS_BETWEEN_LOG_LINES = 15


def _inert(text: str) -> str:
    """Users' text must not move the cursor or recolour the terminal."""
    return _CONTROL.sub("\ufffd", text)


def say(*lines: str) -> None:
    print(*map(_inert, lines), sep="\n", flush=True)


def complain(message: str) -> None:
    print(f"Error: {_inert(message)}", file=sys.stderr)


def say_table(columns: list[str], rows: list[list[str]]) -> None:
    cells = [[" ".join(cell.replace("\n", "; ").split()) for cell in row] for row in [columns, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells)]
    say(*("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in cells))


def command(name: str, *arguments: object) -> str:
    return " ".join(["promptdial", name, *(f'"{one}"' if " " in str(one) else str(one) for one in arguments)])


class Terminal(Progress):
    """A bar on a terminal; in a log, a line now and then."""

    def __init__(self, ask: bool = False) -> None:
        self._ask = ask and sys.stdin.isatty() and sys.stdout.isatty()
        self._bar: Any = None
        self._title, self._done, self._total, self._shown_at = "", 0, 0, 0.0

    def note(self, message: str) -> None:
        say(message)

    def confirm(self, question: str) -> bool:
        return not self._ask or typer.confirm(question, default=True)

    def start(self, title: str, total: int) -> None:
        self._title, self._done, self._total = _inert(title), 0, total
        if sys.stderr.isatty():
            from rich import console, progress

            name = progress.TextColumn("{task.description}", markup=False)
            columns = name, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
            self._bar = progress.Progress(
                *columns,
                console=console.Console(stderr=True),
                refresh_per_second=2,
                redirect_stdout=sys.stdout.isatty(),
            )
            self._bar.add_task(self._title, total=total)
            self._bar.start()
        self._show()

    def _show(self) -> None:
        self._shown_at = time.monotonic()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=self._done)
        else:
            print(f"{self._title}: {self._done:,}/{self._total:,}", file=sys.stderr, flush=True)

    def advance(self) -> None:
        self._done += 1
        if time.monotonic() - self._shown_at > (0.2 if self._bar else _SECONDS_BETWEEN_LOG_LINES):
            self._show()

    def finish(self) -> None:
        if self._done:
            self._show()
        if self._bar:
            self._bar.stop()
            self._bar = None


@contextmanager
def opened(path: Path, ask: bool = False) -> Iterator["Study"]:
    try:
        from promptdial.study.study import open_study

        with open_study(path, Terminal(ask)) as study:
            yield study
    except KeyboardInterrupt:
        raise RunStopped("Interrupted. Everything so far is stored; the same command resumes.") from None
