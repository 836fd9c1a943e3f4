"""Small studies for tests, and the command line in this process or its own. All their text is model-written."""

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
    "ask": "Get the assistant to route the ticket [TEXT] to billing, shipping or returns.",
    "data": "tickets.csv",
    "labels": QUEUES,
    "prefill": "The queue is",
}


class Ran(NamedTuple):
    code: int
    text: str


def cli(*arguments, expect=0):
    """Both streams together. An exception that escapes would be a traceback for a user, so it fails the test."""
    output, code = io.StringIO(), 0
    with (
        mock.patch.object(sys, "argv", ["promptdial", *map(str, arguments)]),
        contextlib.redirect_stdout(output),
        contextlib.redirect_stderr(output),
    ):
        try:
            main()
        except SystemExit as ending:
            code = ending.code or 0
    assert expect is None or code == expect, output.getvalue()
    return Ran(code, output.getvalue())


def spawn(*arguments, **options):
    command = [sys.executable, "-m", "promptdial", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


@contextlib.contextmanager
def serving(*arguments):
    """A command that serves pages, and the address that it prints."""
    with spawn(*arguments) as process:
        try:
            seen = ""
            while not (found := re.search(r"http://127\S+", seen)):
                seen += (line := process.stdout.readline())
                assert line, seen
            yield process, found[0]
        finally:
            process.kill()


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def read_csv(path):
    return pd.read_csv(path, dtype={"person": str}, keep_default_na=False, na_values=[""])


def write_study(folder, **keys):
    folder.mkdir(exist_ok=True)
    (folder / "study.yaml").write_text(json.dumps({"shuffles": 199} | keys, indent=1))
    return folder / "study.yaml"


def edit(study, **keys):
    return write_study(study.parent, **json.loads(study.read_text()) | keys)


def at(server, **keys):
    return {"url": server.url, "model": "scripted"} | keys


def routing_study(folder, model, people=12, items=6, **keys):
    """Even ids write in full and odd ids tersely. Each prompt names its writer, so that a script can see who asks."""
    folder.mkdir(exist_ok=True)
    ids = [f"{number:03}" for number in range(people)]
    write_csv(folder / "people.csv", [("id", "style"), *((one, ("full", "terse")[int(one) % 2]) for one in ids)])
    texts = ("Please route this ticket for desk {}: [TEXT]", "queue? desk {} [TEXT]")
    rows = [(one, "routing", texts[int(one) % 2].format(one)) for one in ids]
    write_csv(folder / "prompts.csv", [("person", "task", "prompt"), *rows])
    tickets = [(f"Ticket {number} is about {QUEUES[number % 3]}.", QUEUES[number % 3]) for number in range(items)]
    write_csv(folder / "tickets.csv", [("text", "answer"), *tickets])
    usual = {"people": "people.csv", "prompts": "prompts.csv", "tasks": [ROUTING], "models": {"m": model}}
    return write_study(folder, **usual | keys)


def desk(body):
    return int(re.search(r"desk (\d+)", user_text(body))[1])


def right(body):
    return re.search(r"is about (\w+)", user_text(body))[1]


def wrong(body):
    return QUEUES[QUEUES.index(right(body)) - 1]


def luck(body):
    """From 0 to 1, and always the same for one person and ticket."""
    ticket = re.search(r"Ticket \d+", user_text(body))[0]
    return zlib.crc32(f"{desk(body) * 7919} {ticket}".encode()[::-1]) % 1000 / 1000


def biased(body):
    return right(body) if luck(body) < (0.45 if desk(body) % 2 else 0.92) else wrong(body)


def results_of(study, name="results.json"):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads((study.parent / "results" / name).read_text(), parse_constant=refuse)


def scores_of(study):
    return read_csv(study.parent / "results/scores.csv")


def stored(study, query):
    with contextlib.closing(sqlite3.connect(study.with_suffix(".sqlite"))) as connection:
        return connection.execute(query).fetchall()


def answers_stored(study):
    try:
        return stored(study, "SELECT count(*) FROM answers")[0][0] if study.with_suffix(".sqlite").exists() else 0
    except sqlite3.OperationalError:  # the run has not made its tables yet
        return 0
