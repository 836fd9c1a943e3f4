"""`demo` and `init`."""

from pathlib import Path
from typing import Annotated

import typer

from promptdial.cli.auditing import audit_and_save
from promptdial.cli.terminal import Out, Terminal, command, opened, say


def demo(
    folder: Annotated[Path, typer.Argument(help="Where to put the demo's study.")] = Path("promptdial-demo"),
    out: Out = None,
    model: Annotated[str | None, typer.Option(help="Another local model.")] = None,
    items: Annotated[int | None, typer.Option(min=1, help="Fewer sentences, for a quicker look.")] = None,
) -> None:
    """A real run with no set-up: about three minutes, and a 720 MB download."""
    from promptdial.models.local.spec import LocalSpec
    from promptdial.workflows.start.starters import write_demo

    with opened(write_demo(folder)) as study:
        study.settings.items = items or study.settings.items
        for spec in study.settings.models.values():
            if model and isinstance(spec, LocalSpec):
                spec.local = model
        audit_and_save(study, study.results_folder(out))
    say(f"Next: open the report, then start a study of your own with: {command('init')}")


def init(
    path: Annotated[Path, typer.Argument(help="The study file to write, or its folder.")] = Path("study.yaml"),
    redial: Annotated[bool, typer.Option("--redial", help="A stress study of ReDial's real dialect pairs.")] = False,
    data_dir: Annotated[Path | None, typer.Option(metavar="DIR", help="Take ReDial from here, not its source.")] = None,
) -> None:
    """Write a commented study file."""
    from promptdial.workflows.start.starters import write_redial, write_template

    path = path if path.suffix in (".yaml", ".yml") else path / "study.yaml"
    if redial:
        say(
            *(f"Wrote {file}." for file in write_redial(path, data_dir, Terminal())), f"Next: {command('stress', path)}"
        )
    else:
        say(f"Wrote {write_template(path)}.", f"Next: edit it, then run: {command('plan', path)}")
