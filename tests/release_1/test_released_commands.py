"""Every command line that release 1 took still parses to the same values, and ends with the same exit code."""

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
    return typer.main.get_command(start.call_args.args[0]).commands


def plain(value):
    """Converts a parsed value to the form in which the pins hold it."""
    if isinstance(value, list | tuple):
        return [plain(part) for part in value] or None
    if isinstance(value, Path):
        return value.as_posix()
    return getattr(value, "value", value)


def parse(parser, words):
    """Gives the value of each argument by its place, and of each flag by each of its spellings."""
    parsed = parser.make_context(parser.name, [str(word) for word in words]).params
    arguments = [parameter for parameter in parser.params if parameter.param_type_name == "argument"]
    values = {f"argument {place}": plain(parsed[argument.name]) for place, argument in enumerate(arguments, 1)}
    for parameter in parser.params:
        for spelling in parameter.opts + parameter.secondary_opts:
            values[spelling] = plain(parsed.get(parameter.name))
    return values


def required_words(command):
    return [SAMPLES[pin["type"]] for pin in COMMANDS[command].values() if pin.get("required")]


def uses_of(flag, pin):
    """Yields ways to write a flag, each with the value that it gives."""
    if pin["type"] == "switch":
        yield [flag], True
        if "short" in pin:
            yield [pin["short"]], True
        if "negative" in pin:
            yield [pin["negative"]], False
        return
    values = pin.get("choices") or [SAMPLES[pin["type"]]]
    limits = [pin[limit] for limit in ("least", "most") if limit in pin]
    for value in values + limits:
        if pin.get("repeats"):
            yield [flag, value, flag, value], [value, value]
        elif pin.get("values") == 2:
            yield [flag, value, value], [value, value]
        else:
            yield [flag, value], value


@pytest.mark.parametrize("command", COMMANDS)
def test_nothing_more_is_required_and_the_defaults_are_the_same(parsers, command):
    defaults = {name: pin["default"] for name, pin in COMMANDS[command].items() if "default" in pin}
    assert_holds(defaults, parse(parsers[command], required_words(command)))


@pytest.mark.parametrize("command", COMMANDS)
def test_arguments_keep_their_places(parsers, command):
    arguments = {name: f"value of {name}" for name in COMMANDS[command] if name.startswith("argument")}
    assert_holds(arguments, parse(parsers[command], arguments.values()))


@pytest.mark.parametrize("command", COMMANDS)
def test_flags_take_the_same_values(parsers, command):
    flags = {name: pin for name, pin in COMMANDS[command].items() if name.startswith("--")}
    for flag, pin in flags.items():
        for words, value in uses_of(flag, pin):
            assert parse(parsers[command], required_words(command) + words)[flag] == value, words


def test_the_program_starts_as_a_script_and_as_a_module():
    assert entry_points(group="console_scripts", name="promptdial")
    subprocess.run([sys.executable, "-m", "promptdial", "--help"], check=True, capture_output=True)


@pytest.mark.parametrize(
    "words", [["no-such-command"], ["run"], ["run", "missing.yaml"], ["status", "study.yaml", "--no-such-flag"]]
)
def test_bad_usage_exits_2(folder, words):
    cli(*words, expect=2)


@pytest.mark.parametrize(("status", "exit_code"), [(401, 2), (404, 2), (402, 4), (503, 4)])
def test_a_wrong_key_or_model_exits_2_and_a_stopped_run_4(folder, server, status, exit_code):
    server.reply = lambda body: error(status)
    study = write_study(folder, prompts="two_people.csv", tasks=[ROUTING], models={"m": ASSISTANT | {"retries": 0}})
    cli("run", study, expect=exit_code)


@pytest.mark.parametrize(
    ("keys", "exit_code"),
    [({"margin": 100}, 0), ({"tasks": [ROUTING]}, 1), ({"attributes": ["site"]}, 3), ({"budget": {"calls": 1}}, 4)],
)
def test_check_exits_0_to_pass_1_to_fail_3_if_it_cannot_tell_and_4_if_it_stops(folder, server, keys, exit_code):
    usual = {"prompts": "panel.csv", "attributes": ["style"], "tasks": [REFUND], "models": {"m": ASSISTANT}}
    cli("check", write_study(folder, judge=JUDGE, shuffles=199, **usual | keys), expect=exit_code)


def test_init_writes_a_study_that_opens(folder):
    cli("init")
    cli("status", "study.yaml")


def test_the_demo_runs_with_another_model(folder):
    cli("demo", "--model", folder / "tiny-model", "--items", 2)
    assert (folder / "promptdial-demo/demo.yaml").is_file()
    assert (folder / "promptdial-demo/results/report.html").is_file()
