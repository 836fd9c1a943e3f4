"""What `view` costs on a study of 500,000 answers. It needs Linux.

python benchmarks/browsing.py FOLDER

The first use writes the study into the folder, with its answers put straight into the
store. Times are the server's CPU seconds, so other work on the machine matters little.
All of the study's text is model-written.
"""

import contextlib
import os
import random
import re
import sys
import time
from pathlib import Path

import requests

from promptdial.core.answer_rows import OUTCOMES
from promptdial.core.calls import Answer
from promptdial.running.marks import Mark, packed
from promptdial.study.study import Study
from promptdial.workflows.answers.source import stored_answers
from promptdial.workflows.answers.view.catalogue import Catalogue
from promptdial.workflows.audit import kept_marks
from promptdial.workflows.audit.preparing import prepare

sys.path.insert(0, str(Path(__file__).parent.parent / "tests/support"))
from studies import QUEUES, routing_study, serving

PEOPLE = 1000
ITEMS = 500
SHARE_TIMED = 0.008  # of the answers, while they are first scored
SCORED = OUTCOMES.index("scored")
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


def write_scores(path):
    """Leaves the file that `run` would, without the minutes that it takes."""
    with Study.from_file(path) as study:
        catalogue = Catalogue(stored_answers(study))
        signatures = kept_marks.signatures_of(catalogue.asked, study)
        stamps = kept_marks.stamps_of(catalogue.asked, study.store)
        # They were stored in the catalogue's order.
        query = "SELECT key, substr(text, 1, 30) FROM answers ORDER BY rowid"
        stored = iter(study.store.database.rows(query))

        remembered = {}
        for signature, stamp in zip(signatures, stamps):
            marks = [
                Mark(100 * (listed.item.references[0] in opening), SCORED, key)
                for listed, (key, opening) in zip(catalogue.items, stored)
            ]
            remembered[signature] = kept_marks.Remembered(stamp, packed(marks))
        kept_marks.save(remembered, study.store, withdrawals=0)


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().split()
    user, system = map(int, fields[13:15])
    return (user + system) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6


@contextlib.contextmanager
def opened(path, title):
    """Starts `view`, and gives its process and a function that fetches a page."""
    with serving("view", path, "--port", 0) as (process, address):
        session = requests.Session()
        root, _, query = address.partition("?")

        def fetch(page):
            response = session.get(root + page)
            response.raise_for_status()
            return response

        fetch(f"?{query}")
        print(f"{title}: first page after {cpu_seconds(process):.1f} CPU s")
        yield process, fetch
        print(f"  peak {peak_megabytes(process):,.0f} MB")


def measure_scoring(path):
    with opened(path, "Opening") as (process, fetch):

        def cpu_seconds_at(share):
            while (read := fetch("progress").json()["share"]) < share:
                time.sleep(0.5)
            return cpu_seconds(process), read

        start, read_before = cpu_seconds_at(SHARE_TIMED / 4)
        end, read = cpu_seconds_at(read_before + SHARE_TIMED)
        each = (end - start) / ((read - read_before) * PEOPLE * ITEMS)
        print(f"  {each * 1000:.2f} CPU ms to score an answer")


def measure_pages(path):
    with opened(path, "Opening with the scores kept") as (process, fetch):
        while fetch("progress").json()["reading"]:
            time.sleep(0.5)
        print(f"  all answers checked after {cpu_seconds(process):.1f} CPU s")
        assert f"{PEOPLE * ITEMS:,} answers" in fetch("answers").text

        item = re.search(r"item=(\w+)", fetch("").text)[1]
        for page in PAGES + SEARCHES:
            before = cpu_seconds(process)
            fetch(page.format(item=item))
            print(f"  {cpu_seconds(process) - before:.2f} CPU s for /{page}")


def main(folder):
    path = folder / "study.yaml"
    if not path.exists():
        write_study(folder)
    cache = path.with_suffix(".sqlite-view")
    cache.unlink(missing_ok=True)
    measure_scoring(path)
    write_scores(path)
    measure_pages(path)
    print(f"{cache.name}: {cache.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
