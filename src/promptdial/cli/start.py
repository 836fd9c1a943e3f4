"""The commands `demo` and `init`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from promptdial.cli.arguments import Out, opened
from promptdial.cli.results import run_and_show
from promptdial.cli.terminal import Terminal, command, say, say_next, say_report

if TYPE_CHECKING:
    from promptdial.study.study import Adjustment

# Fewer could confirm nothing, and calibrating would take most of the time.
_FEWEST_ITEMS_FOR_A_FIX = 8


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
    """A real gap and its fix, in about four minutes, after a 720 MB download."""
    from promptdial.outputs.new_work import NewWork
    from promptdial.workflows.start.starters import demo_settings, write_demo

    study_file = write_demo(folder)
    adjust = partial(demo_settings, model=model, items=items)
    with opened(study_file, adjust=adjust, work=NewWork("run", out)) as study:
        run_and_show(study, out)

    if items and items < _FEWEST_ITEMS_FOR_A_FIX:
        say("", f"With {_FEWEST_ITEMS_FOR_A_FIX} items or more, it also tests a fix.")
    else:
        _try_a_fix(study_file, adjust, out)
    if not model and not items:  # else the file alone names other answers
        say(f"See the answers with: {command('view', study_file)}")
    say(f"Next: start a study of your own with: {command('init')}")


def _try_a_fix(study_file: Path, adjust: "Adjustment", out: Path | None) -> None:
    from promptdial.outputs.new_work import NewWork
    from promptdial.workflows.fix.saving import fix_and_save

    say("", "Now a fix: it is chosen on half of the prompts, and tested on the rest.")
    with opened(study_file, adjust=adjust, work=NewWork("fix", out)) as study:
        folder = study.results_folder(out)
        view = fix_and_save(study, folder, model_name=None, aim="auto")
    say("", view.title, view.finding)
    say_report(folder.path / "fix.html")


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
