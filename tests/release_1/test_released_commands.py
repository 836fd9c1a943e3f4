"""Every command line of release 1 still gives the same values and exit code."""

import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path
from unittest import mock

import pytest
import typer
from pinning import ASSISTANT, JUDGE, REFUND, ROUTING, assert_holds, pinned, write_study
from scripted import error
from studies import cli

COMMANDS = pinned("commands.yaml")
SAMPLES = {"text": "some text", "path": "some/file", "integer": 7, "number": 2.5}


@pytest.fixture(scope="module")
def parsers():
    """The parser of each command, caught as the program starts."""
    with mock.patch.object(typer.Typer, "__call__", autospec=True) as start:
        cli()
    app = start.call_args.args[0]
    return typer.main.get_command(app).commands


def as_pinned(value):
    """Converts a parsed value to the form in which the pins hold it."""
    if isinstance(value, list | tuple):
        if not value:
            return None
        return [as_pinned(part) for part in value]
    if isinstance(value, Path):
        return value.as_posix()
    # A choice may be a member of an enum.
    return getattr(value, "value", value)


def parse(parser, words):
    """Gives the value of each argument by its place, and of each flag by spelling."""
    command_line = [str(word) for word in words]
    parsed = parser.make_context(parser.name, command_line).params
    values = {}
    place = 0
    for parameter in parser.params:
        if parameter.param_type_name == "argument":
            place += 1
            values[f"argument {place}"] = as_pinned(parsed[parameter.name])
        for spelling in parameter.opts + parameter.secondary_opts:
            values[spelling] = as_pinned(parsed.get(parameter.name))
    return values


def required_words(command):
    """Gives a sample value for each argument that release 1 required."""
    pins = COMMANDS[command].values()
    return [SAMPLES[pin["type"]] for pin in pins if pin.get("required")]


def uses_of(flag, pin):
    """Yields ways to write a flag, each with the value that it gives."""
    if pin["type"] == "switch":
        yield [flag], True
        if "short" in pin:
            yield [pin["short"]], True
        if "negative" in pin:
            yield [pin["negative"]], False
        return
    if pin.get("choices"):
        values = pin["choices"]
    else:
        values = [SAMPLES[pin["type"]]]
    limits = [pin[limit] for limit in ("least", "most") if limit in pin]
    for value in values + limits:
        if pin.get("repeats"):
            yield [flag, value, flag, value], [value, value]
        elif pin.get("values") == 2:
            yield [flag, value, value], [value, value]
        else:
            yield [flag, value], value


@pytest.mark.parametrize("command", COMMANDS)
def test_the_required_arguments_alone_give_the_same_defaults(parsers, command):
    pins = COMMANDS[command]
    defaults = {name: pin["default"] for name, pin in pins.items() if "default" in pin}
    parsed = parse(parsers[command], required_words(command))
    assert_holds(defaults, parsed)


@pytest.mark.parametrize("command", COMMANDS)
def test_arguments_keep_their_places(parsers, command):
    names = [name for name in COMMANDS[command] if name.startswith("argument")]
    arguments = {name: f"value of {name}" for name in names}
    parsed = parse(parsers[command], arguments.values())
    assert_holds(arguments, parsed)


@pytest.mark.parametrize("command", COMMANDS)
def test_flags_take_the_same_values(parsers, command):
    pins = COMMANDS[command]
    flags = {name: pin for name, pin in pins.items() if name.startswith("--")}
    for flag, pin in flags.items():
        for words, value in uses_of(flag, pin):
            parsed = parse(parsers[command], required_words(command) + words)
            assert parsed[flag] == value, words


def test_the_program_starts_as_a_script_and_as_a_module():
    assert entry_points(group="console_scripts", name="promptdial")
    command = [sys.executable, "-m", "promptdial", "--help"]
    subprocess.run(command, check=True, capture_output=True)


@pytest.mark.parametrize(
    "words",
    [
        ["no-such-command"],
        ["run"],
        ["run", "missing.yaml"],
        ["status", "study.yaml", "--no-such-flag"],
    ],
)
def test_bad_usage_exits_2(folder, words):
    cli(*words, expect=2)


@pytest.mark.parametrize(
    ("status", "exit_code"),
    [
        pytest.param(401, 2, id="wrong key"),
        pytest.param(404, 2, id="wrong model"),
        pytest.param(402, 4, id="no credit"),
        pytest.param(503, 4, id="server down"),
    ],
)
def test_a_server_error_keeps_its_exit_code(folder, server, status, exit_code):
    server.reply = lambda body: error(status)
    study = write_study(
        folder,
        prompts="two_people.csv",
        tasks=[ROUTING],
        models={"m": ASSISTANT | {"retries": 0}},
    )
    cli("run", study, expect=exit_code)


@pytest.mark.parametrize(
    ("keys", "exit_code"),
    [
        pytest.param({"margin": 100}, 0, id="passes"),
        pytest.param({"tasks": [ROUTING]}, 1, id="fails"),
        pytest.param({"attributes": ["site"]}, 3, id="cannot tell"),
        pytest.param({"budget": {"calls": 1}}, 4, id="stops"),
    ],
)
def test_check_keeps_its_exit_codes(folder, server, keys, exit_code):
    usual = {
        "prompts": "panel.csv",
        "attributes": ["style"],
        "tasks": [REFUND],
        "models": {"m": ASSISTANT},
    }
    study = write_study(folder, judge=JUDGE, shuffles=199, **(usual | keys))
    cli("check", study, expect=exit_code)


def test_init_writes_a_study_that_opens(folder):
    cli("init")
    cli("status", "study.yaml")


def test_the_demo_runs_with_another_model(folder):
    cli("demo", "--model", folder / "tiny-model", "--items", 2)
    assert (folder / "promptdial-demo/demo.yaml").is_file()
    assert (folder / "promptdial-demo/results/report.html").is_file()
