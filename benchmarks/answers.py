"""The time and memory that a long table of answers takes.

    python benchmarks/answers.py FOLDER [--people 1000] [--items 500] [--ending csv]

It fills a store with made-up replies, writes the table, and withdraws one person.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from promptdial.core.calls import Answer
from promptdial.running.grid import all_requests
from promptdial.study.study import Study
from promptdial.tables.writing import csv_bytes
from promptdial.workflows.audit.preparing import prepare

QUEUES = ["billing", "shipping", "returns"]
TICKET = "Ticket {}: I wrote last week about my order, and have had no reply. " * 2
STUDY = {
    "prompts": "prompts.csv",
    "tasks": [{"name": "routing", "ask": "[TEXT]", "data": "tickets.csv"}],
    "models": {"m": {"url": "http://assistant.invalid/v1", "model": "made-up"}},
}


def write_study(folder: Path, people: int, items: int) -> None:
    prompts = [
        (f"p{number}", "routing", f"Route this for desk {number}: [TEXT]", number % 2)
        for number in range(people)
    ]
    tickets = [(TICKET.format(n, n), QUEUES[n % 3]) for n in range(items)]
    folder.mkdir(parents=True, exist_ok=True)
    columns = ["person", "task", "prompt", "team"]
    (folder / "prompts.csv").write_bytes(csv_bytes(columns, prompts))
    (folder / "tickets.csv").write_bytes(csv_bytes(["text", "answer"], tickets))
    (folder / "study.yaml").write_text(json.dumps(STUDY))

    with Study.from_file(folder) as study, study.store.database.transaction():
        blocks = prepare(study, study.dispatcher(offline=True)).blocks
        for request in all_requests(blocks):
            reply = Answer(QUEUES[request.seed % 3])
            study.store.answers.keep(request.key, request.person, request.task, reply)


def measure(*arguments: object) -> None:
    command = [sys.executable, "-m", "promptdial", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{arguments[0]}: {seconds:.0f} CPU s, {usage.ru_maxrss / 1024:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--people", type=int, default=1000)
    parser.add_argument("--items", type=int, default=500)
    parser.add_argument("--ending", default="csv")
    options = parser.parse_args()

    write_study(options.folder, options.people, options.items)
    table = options.folder / f"answers.{options.ending}"
    measure("answers", options.folder, "--out", table)
    print(f"{table.name}: {table.stat().st_size / 2**20:.0f} MB")
    measure("withdraw", options.folder, "p0", "--yes")


if __name__ == "__main__":
    main()
