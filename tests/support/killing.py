"""Killing a command just before each step by which it changes the disk.

A step is opening a file to write, renaming, deleting, or changing the store. Set
`PROMPTDIAL_KILL_AT_EVERY_STEP` to try them all, which takes minutes.
"""

import contextlib
import io
import itertools
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from promptdial.cli import main
from promptdial.store.database import Database

_CHANGES_TO_FILES = ("os.rename", "os.remove", "os.truncate")
_CHANGES_TO_THE_STORE = ("DELETE", "COMMIT", "VACUUM", "PRAGMA wal_checkpoint")


def killed_copies(folder, *arguments, stride):
    """Copies of the folder, each as a SIGKILL at one step of the command left it.

    The command runs inside each copy. Only one step in `stride` is tried.
    """
    if os.environ.get("PROMPTDIAL_KILL_AT_EVERY_STEP"):
        stride = 1
    copies = folder.with_name(f"{folder.name}-killed")
    words = [str(word) for word in (folder, copies, stride, *arguments)]
    subprocess.run([sys.executable, __file__, *words], check=True)
    return sorted(copies.iterdir())


def _die_at(last_step):
    steps = itertools.count(1)

    def step():
        if next(steps) == last_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def watch_files(event, details):
        is_write = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if is_write or event in _CHANGES_TO_FILES:
            step()

    def watch_store(database, statement, *values, run=Database.rows):
        if statement.startswith(_CHANGES_TO_THE_STORE):
            step()
        return run(database, statement, *values)

    sys.addaudithook(watch_files)
    Database.rows = watch_store


def _run_in(copy, arguments):
    sys.argv = ["promptdial", *arguments]
    with (
        contextlib.chdir(copy),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.suppress(SystemExit),
    ):
        main()


def _is_killed(copy, arguments, last_step):
    """Runs the command in a fork, as starting Python anew takes seconds."""
    child = os.fork()
    if not child:
        _die_at(last_step)
        try:
            _run_in(copy, arguments)
        finally:
            os._exit(0)
    _, status = os.waitpid(child, 0)
    return os.WIFSIGNALED(status)


def _kill_at_each_step(folder, copies, stride, *arguments):
    # One whole run does the imports, for all the forks.
    whole = shutil.copytree(folder, Path(copies) / "whole")
    _run_in(whole, arguments)
    shutil.rmtree(whole)

    for step in itertools.count(1, int(stride)):
        copy = shutil.copytree(folder, Path(copies) / f"{step:04}")
        if not _is_killed(copy, arguments, step):
            shutil.rmtree(copy)
            return


if __name__ == "__main__":
    _kill_at_each_step(*sys.argv[1:])
