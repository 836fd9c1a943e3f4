"""The commands `demo` and `init`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from promptdial.cli.arguments import Out, opened
from promptdial.cli.results import run_and_show
from promptdial.cli.terminal import Terminal, command, say, say_next


def demo(
    folder: Annotated[
        Path,
        typer.Argument(help="Where to put the demo's study."),
    ] = Path("promptdial-demo"),
    out: Out = None,
    model: Annotated[str | None, typer.Option(help="Another local model.")] = None,
    items: Annotated[
        int | None,
        typer.Option(min=1, help="Fewer sentences, for a quicker look."),
    ] = None,
) -> None:
    """A real run with no set-up: about three minutes, and a 720 MB download."""
    from promptdial.outputs.new_work import NewWork
    from promptdial.workflows.start.starters import demo_settings, write_demo

    study_file = write_demo(folder)
    adjust = partial(demo_settings, model=model, items=items)
    with opened(study_file, adjust=adjust, work=NewWork("run", out)) as study:
        run_and_show(study, out)
    next_command = command("init")
    say(f"Next: open the report, then start a study of your own with: {next_command}")


def init(
    path: Annotated[
        Path,
        typer.Argument(help="The study file to write, or its folder."),
    ] = Path("study.yaml"),
    redial: Annotated[
        bool,
        typer.Option("--redial", help="A stress study of ReDial's real dialect pairs."),
    ] = False,
    data_dir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Take ReDial from here, not its source."),
    ] = None,
) -> None:
    """Write a commented study file."""
    from promptdial.workflows.start.starters import write_redial, write_template

    if path.suffix not in (".yaml", ".yml"):
        path /= "study.yaml"
    if redial:
        for file in write_redial(path, data_dir, Terminal()):
            say(f"Wrote {file}.")
        say_next("stress", path)
    else:
        file = write_template(path)
        say(f"Wrote {file}.")
        say(f"Next: edit it, then run: {command('plan', path)}")
