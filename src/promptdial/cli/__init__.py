"""The command line: parse, call, print.

Commands import their work only when they run, so that `--help` is instant.
"""

import contextlib
import gc
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from promptdial.cli import (
    analyze,
    answers,
    audit,
    check,
    collect,
    fix,
    judge_check,
    publish,
    start,
    stress,
    suites,
    view,
)
from promptdial.cli.terminal import complain, say
from promptdial.core.errors import PromptDialError, RunStopped
from promptdial.core.machine import FREE_SOME_SPACE, is_for_lack_of_space

_HELP = (
    "Does a language model give worse results to some groups of people "
    "because of how they write?"
)
_EXIT_CODES = (
    "Exit codes: 0 done or pass; 1 check failed; 2 bad usage or input; "
    "3 check cannot tell; 4 run incomplete."
)

# By default Python looks for cycles so often that it slows a table of a million rows.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

# In the order in which `--help` lists them.
_COMMANDS: dict[str, Callable[..., None]] = {
    "audit": suites.audit,
    "demo": start.demo,
    "init": start.init,
    "plan": audit.plan,
    "collect": collect.collect,
    "import": collect.import_file,
    "screen": collect.screen,
    "review": collect.review,
    "status": audit.status,
    "withdraw": publish.withdraw,
    "run": audit.run,
    "view": view.view,
    "analyze": analyze.analyze,
    "answers": answers.answers,
    "judge-check": judge_check.judge_check,
    "stress": stress.stress,
    "fix": fix.fix,
    "check": check.check,
    "export": publish.export,
}


def _say_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        say(f"promptdial {version('promptdial')}")
        raise typer.Exit


_Version = Annotated[
    bool,
    typer.Option("--version", callback=_say_version, help="Show the version and exit."),
]


def _before_any_command(version: _Version = False) -> None:
    pass


def _app() -> typer.Typer:
    app = typer.Typer(
        help=_HELP,
        epilog=_EXIT_CODES,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(_before_any_command)
    for name, command in _COMMANDS.items():
        # Without a `short_help`, the list of commands cuts each summary at one line.
        summary, _, _ = (command.__doc__ or "").partition("\n")
        app.command(name, short_help=summary)(command)
    return app


def main() -> None:
    """The `promptdial` program.

    An error that the user can mend is one message, and never a traceback.
    """
    for stream in (sys.stdout, sys.stderr):
        # People's text must not crash a terminal that cannot show it.
        with contextlib.suppress(AttributeError):
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    app = _app()
    try:
        app(prog_name="promptdial")
    except PromptDialError as error:
        complain(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        if is_for_lack_of_space(error):
            complain(f"{error}. {FREE_SOME_SPACE}")
            sys.exit(RunStopped.exit_code)
        complain(f"{error}. Check the folder's permissions. Stored answers are safe.")
        sys.exit(PromptDialError.exit_code)
