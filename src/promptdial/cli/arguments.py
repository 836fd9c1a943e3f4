"""The arguments that commands share, and opening the study that they name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from promptdial.cli.terminal import Terminal
from promptdial.core.errors import RunStopped

if TYPE_CHECKING:
    from promptdial.outputs.new_work import NewWork
    from promptdial.study.study import Adjustment, Study

StudyPath = Annotated[
    Path,
    typer.Argument(metavar="STUDY", help="The study file.", show_default=False),
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Where to write; by default under results/."),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Fresh = Annotated[
    bool,
    typer.Option("--fresh", help="Ask assistants again, as they may have changed."),
]


@contextmanager
def opened(
    path: Path,
    ask: bool = False,
    adjust: "Adjustment | None" = None,
    ray: str | None = None,
    next_time: str = "the same command resumes",
    work: "NewWork | None" = None,
) -> Iterator["Study"]:
    """Opens a study that talks to the terminal, and turns Ctrl-C into a message.

    With `ask`, the user confirms before money is spent. `next_time` ends the message.
    A command that will write a verdict gives its `work`, to supersede the earlier one.
    """
    try:
        from promptdial.study.starting import opened_for
        from promptdial.study.study import Places, Study

        def open_study() -> Study:
            return Study.from_file(path, Terminal(ask), adjust=adjust, ray=ray)

        places = Places.of_file(path)
        with opened_for(work, places, open_study) if work else open_study() as study:
            yield study
    except KeyboardInterrupt:
        message = f"Interrupted. Everything so far is stored; {next_time}."
        raise RunStopped(message) from None
