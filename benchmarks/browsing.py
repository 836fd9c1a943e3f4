"""What `view` costs on a study of 500,000 answers. It needs Linux.

python benchmarks/browsing.py FOLDER

The first use writes the study into the folder, with its answers put straight into the
store. Times are the server's CPU seconds, so other work on the machine matters little.
All of the study's text is model-written.
"""

import os
import random
import re
import sys
import time
from pathlib import Path

import requests

from promptdial.core.calls import Answer
from promptdial.study.study import Study
from promptdial.workflows.audit.preparing import prepare

sys.path.insert(0, str(Path(__file__).parent.parent / "tests/support"))
from studies import QUEUES, routing_study, serving

PEOPLE = 1000
ITEMS = 500
ACCURACY_BY_STYLE = {"full": 0.9, "terse": 0.8}
REPLY = "This belongs in {queue}.\n\nI have read ticket {number} with care. " + (
    "The team there will write to the customer, usually within two working days. " * 3
)
# The model is never called.
ASSISTANT = "def reply(text):\n    raise RuntimeError\n"

PAGES = [
    "",
    "?page=30",
    "?attribute=style&better=terse&worse=full",
    "answers",
    "answers?page=25000",
    "answers?group=style:+terse&mark=wrong",
    "answers?person=007",
    "answers?item={item}",
    "answers?model=m&outcome=scored&order=lowest",
    "answers?order=item",
]
SEARCHES = [
    "answers?text=ticket+123+with",
    "answers?text=customer",
    "answers?text=customer&page=2",
]


def write_study(folder):
    path = routing_study(folder, {"python": "assistant.py:reply"}, PEOPLE, ITEMS)
    (folder / "assistant.py").write_text(ASSISTANT)
    chance = random.Random(0)
    with Study.from_file(path) as study:
        prepared = prepare(study, study.dispatcher())
        [block] = prepared.blocks
        styles = prepared.roster.person_groups["style"]
        with study.store.database.transaction():
            for prompt in block.prompts:
                accuracy = ACCURACY_BY_STYLE[styles[prompt.person]]
                for number, item in enumerate(block.dataset.items):
                    is_right = chance.random() < accuracy
                    queue = QUEUES[QUEUES.index(item.references[0]) - (not is_right)]
                    answer = Answer(REPLY.format(queue=queue, number=number))
                    key = block.request(prompt, item).key
                    study.store.answers.keep(key, prompt.person, prompt.task, answer)


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().split()
    user, system = map(int, fields[13:15])
    return (user + system) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6


def fetch(session, address):
    response = session.get(address)
    response.raise_for_status()
    return response


def measure(path, opening):
    with serving("view", path, "--port", 0) as (process, address):
        session = requests.Session()
        root = address.partition("?")[0]
        fetch(session, address)
        print(f"{opening}: first page after {cpu_seconds(process):.1f} CPU s")
        while fetch(session, f"{root}progress").json()["reading"]:
            time.sleep(0.5)
        print(f"  all answers read after {cpu_seconds(process):.1f} CPU s")

        item = re.search(r"item=(\w+)", fetch(session, root).text)[1]
        for page in PAGES + SEARCHES:
            before = cpu_seconds(process)
            fetch(session, root + page.format(item=item))
            print(f"  {cpu_seconds(process) - before:.2f} CPU s for /{page}")
        print(f"  peak {peak_megabytes(process):,.0f} MB")


def main(folder):
    path = folder / "study.yaml"
    if not path.exists():
        write_study(folder)
    cache = path.with_suffix(".sqlite-view")
    cache.unlink(missing_ok=True)
    measure(path, "Opening")
    measure(path, "Opening again")
    print(f"{cache.name}: {cache.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
