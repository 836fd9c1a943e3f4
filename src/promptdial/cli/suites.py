"""The command `audit`."""

from pathlib import Path
from typing import Annotated

import typer

from promptdial.cli.arguments import Fresh, Yes
from promptdial.cli.stress import stress
from promptdial.cli.terminal import Terminal


def audit(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER",
            help="Where the study, its answers and its report go.",
            show_default=False,
        ),
    ],
    url: Annotated[
        str | None,
        typer.Option(
            "--url", metavar="URL", help="A server, such as http://127.0.0.1:8000/v1."
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The name that it knows the model by."),
    ] = None,
    key_env: Annotated[
        str | None,
        typer.Option(metavar="VARIABLE", help="The variable that holds its API key."),
    ] = None,
    local: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Or a model to run here: a hub name or a folder."
        ),
    ] = None,
    python: Annotated[
        str | None,
        typer.Option(metavar="FILE.py:FUNCTION", help="Or a function that replies."),
    ] = None,
    suite: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="aave, typing, dictation, dialects or languages; by default all. "
            "Repeat it, or use commas.",
        ),
    ] = None,
    items: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Items to ask in each wording; by default, what 3,000 calls allow.",
        ),
    ] = None,
    data_dir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A folder with copies of the suites' data."),
    ] = None,
    yes: Yes = False,
    fresh: Fresh = False,
) -> None:
    """Test an assistant on dialects, languages, typing and dictation."""
    from promptdial.workflows.stress.suites.options import AuditOptions
    from promptdial.workflows.stress.suites.study_file import prepare_study

    options = AuditOptions(
        url=url,
        model=model,
        key_env=key_env,
        local=local,
        python=python,
        suites=tuple(suite or ()),
        items=items,
        data_dir=data_dir,
    )
    is_a_study_file = folder.suffix in (".yaml", ".yml") and not folder.is_dir()
    study_file = folder if is_a_study_file else folder / "study.yaml"
    prepare_study(study_file, options, Terminal())
    stress(study_file, yes=yes, fresh=fresh)
