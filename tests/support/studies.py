"""Small studies for tests, and ways to run commands on them.

All of the studies' text is model-written.
"""

import contextlib
import csv
import io
import json
import re
import sqlite3
import subprocess
import sys
import time
import zlib
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pandas as pd
from scripted import user_text

from promptdial.cli import main

ROOT = Path(__file__).parents[2]
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

QUEUES = ["billing", "shipping", "returns"]
ROUTING = {
    "name": "routing",
    "ask": (
        "Get the assistant to route the ticket [TEXT] to billing, shipping or returns."
    ),
    "data": "tickets.csv",
    "labels": QUEUES,
    "prefill": "The queue is",
}

_PROMPTS_BY_STYLE = {
    "full": "Please route this ticket for desk {desk}: [TEXT]",
    "terse": "queue? desk {desk} [TEXT]",
}
_BIASED_ACCURACY_BY_STYLE = {"full": 0.92, "terse": 0.45}


# Running commands


class Ran(NamedTuple):
    """How a command ended: its exit code, and what it wrote to both streams."""

    code: int
    text: str


def cli(*arguments, expect=0):
    """Runs a command in this process, and checks its exit code.

    With `expect=None` any code will do. An exception that escapes would be a traceback
    for a user, so it fails the test.
    """
    words = [str(argument) for argument in arguments]
    output = io.StringIO()
    code = 0
    with (
        mock.patch.object(sys, "argv", ["promptdial", *words]),
        contextlib.redirect_stdout(output),
        contextlib.redirect_stderr(output),
    ):
        try:
            main()
        except SystemExit as ending:
            if ending.code is not None:
                code = ending.code

    text = output.getvalue()
    if expect is not None:
        assert code == expect, text
    return Ran(code=code, text=text)


def spawn(*arguments, **options):
    """Starts a command in a new process, with both streams in its `stdout`.

    The options are Popen's.
    """
    words = [str(argument) for argument in arguments]
    return subprocess.Popen(
        [sys.executable, "-m", "promptdial", *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


@contextlib.contextmanager
def serving(*arguments):
    """Starts a command that serves pages, and gives its process and its address."""
    with spawn(*arguments) as process:
        try:
            yield process, _printed_address(process)
        finally:
            process.kill()


def _printed_address(process):
    printed = ""
    while True:
        line = process.stdout.readline()
        assert line, printed
        printed += line
        address = re.search(r"http://127\S+", line)
        if address:
            return address[0]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


# Writing studies


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def write_study(folder, **keys):
    """Writes a study file with these keys, and returns its path.

    It has few shuffles, so that it is quick.
    """
    settings = {"shuffles": 199} | keys
    folder.mkdir(exist_ok=True)
    study = folder / "study.yaml"
    study.write_text(json.dumps(settings, indent=1))
    return study


def edit(study, **keys):
    """Sets these keys in a study that `write_study` wrote, and returns its path."""
    settings = json.loads(study.read_text())
    settings.update(keys)
    return write_study(study.parent, **settings)


def at(server, **keys):
    """The entry of a model on a scripted server."""
    return {"url": server.url, "model": "scripted"} | keys


def routing_study(folder, model, people=12, items=6, **keys):
    """Writes a study in which people ask for tickets to be routed; returns its path.

    Its model is named "m". People with even ids write in full, and those with odd ids
    tersely. Each prompt gives its writer's id as a desk's number, and each ticket names
    its queue, so that a script can see who asks and what is right.
    """
    folder.mkdir(exist_ok=True)
    _write_people_and_prompts(folder, people)
    _write_tickets(folder, items)

    settings = {
        "people": "people.csv",
        "prompts": "prompts.csv",
        "tasks": [ROUTING],
        "models": {"m": model},
    }
    settings.update(keys)
    return write_study(folder, **settings)


def _write_people_and_prompts(folder, count):
    people = [("id", "style")]
    prompts = [("person", "task", "prompt")]
    for number in range(count):
        person = f"{number:03}"
        style = _style_of(number)
        prompt = _PROMPTS_BY_STYLE[style].format(desk=person)
        people.append((person, style))
        prompts.append((person, "routing", prompt))

    write_csv(folder / "people.csv", people)
    write_csv(folder / "prompts.csv", prompts)


def _write_tickets(folder, count):
    tickets = [("text", "answer")]
    for number in range(count):
        queue = QUEUES[number % len(QUEUES)]
        tickets.append((f"Ticket {number} is about {queue}.", queue))
    write_csv(folder / "tickets.csv", tickets)


def _style_of(desk_number):
    if desk_number % 2 == 0:
        return "full"
    return "terse"


# Scripts that answer a routing study's requests


def desk(body):
    """The number of the person who wrote the request."""
    match = re.search(r"desk (\d+)", user_text(body))
    return int(match[1])


def right(body):
    """The queue that the request's ticket belongs in."""
    match = re.search(r"is about (\w+)", user_text(body))
    return match[1]


def wrong(body):
    """A queue that the request's ticket does not belong in."""
    position = QUEUES.index(right(body))
    return QUEUES[position - 1]


def luck(body):
    """A number from 0 to 1 that looks random, but is fixed by the person and ticket."""
    ticket = re.search(r"Ticket \d+", user_text(body))[0]
    # The prime and the reversal keep neighbouring desks and tickets from having related
    # checksums.
    seed = f"{desk(body) * 7919} {ticket}"
    checksum = zlib.crc32(seed[::-1].encode())
    return checksum % 1000 / 1000


def biased(body):
    """A queue that is right far more often for people who write in full."""
    style = _style_of(desk(body))
    if luck(body) < _BIASED_ACCURACY_BY_STYLE[style]:
        return right(body)
    return wrong(body)


# Reading what a command left


def read_csv(path):
    """A table in which ids stay text, and only an empty cell is missing."""
    return pd.read_csv(
        path,
        dtype={"person": str},
        keep_default_na=False,
        na_values=[""],
    )


def results_of(study, name="results.json"):
    """One of the study's JSON outputs. NaN or Infinity in it fails the test."""

    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    path = study.parent / "results" / name
    return json.loads(path.read_text(), parse_constant=refuse)


def scores_of(study):
    return read_csv(study.parent / "results/scores.csv")


def stored(study, query):
    """The rows that a query finds in the study's store."""
    connection = sqlite3.connect(study.with_suffix(".sqlite"))
    with contextlib.closing(connection):
        return connection.execute(query).fetchall()


def answers_stored(study):
    """How many answers the study's store holds, even while a run is starting."""
    if not study.with_suffix(".sqlite").exists():
        return 0
    try:
        rows = stored(study, "SELECT count(*) FROM answers")
    except sqlite3.OperationalError:  # the run has not made its tables yet
        return 0
    return rows[0][0]
