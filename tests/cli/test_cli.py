"""The command line itself."""

import subprocess
import sys
from importlib.metadata import version

from studies import cli

from promptdial.cli.terminal import say


def test_help_loads_no_heavy_library():
    script = "import sys, promptdial.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numpy", "pandas", "pydantic", "aiohttp"}.isdisjoint(loaded)


def test_users_text_cannot_steer_the_terminal(capsys):
    say("red\x1b[31m\rtext\u202e")
    assert capsys.readouterr().out == "red\ufffd[31m\ufffdtext\ufffd\n"


def test_the_version_is_that_of_the_installed_package():
    assert cli("--version").text.split() == ["promptdial", version("promptdial")]


def test_help_gives_each_commands_summary_whole():
    _, _, commands = cli("--help").text.partition("Commands:")
    assert "before anything is spent." in " ".join(commands.split())
    assert "..." not in commands


def test_nothing_to_say_prints_no_empty_line(capsys):
    say()
    assert capsys.readouterr().out == ""
