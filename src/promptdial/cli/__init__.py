"""The command line: parse, call, print. Commands import their work only when they run."""

import contextlib
import sys
from collections.abc import Callable

import typer

from promptdial.cli import auditing, collecting, improving, starting
from promptdial.cli.terminal import complain
from promptdial.core.errors import PromptDialError


def _app() -> typer.Typer:
    app = typer.Typer(
        help="Does a language model give worse results to some groups of people because of how they write?",
        epilog=(
            "Exit codes: 0 done or pass; 1 check failed; 2 bad usage or input; 3 check cannot tell; 4 run incomplete."
        ),
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    commands: dict[str, Callable[..., None]] = {
        "demo": starting.demo,
        "init": starting.init,
        "plan": auditing.plan,
        "collect": collecting.collect,
        "import": collecting.import_file,
        "screen": collecting.screen,
        "review": collecting.review,
        "status": collecting.status,
        "withdraw": collecting.withdraw,
        "run": auditing.run,
        "analyze": auditing.analyze,
        "judge-check": auditing.judge_check,
        "stress": improving.stress,
        "fix": improving.fix,
        "check": improving.check,
        "export": collecting.export,
    }
    for name, command in commands.items():
        app.command(name)(command)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError):
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        _app()(prog_name="promptdial")
    except PromptDialError as error:
        complain(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        complain(f"{error}. Check the disk's free space and the folder's permissions. Stored answers are safe.")
        sys.exit(2)
