"""What PromptDial itself costs in time and memory. Run it on an idle Linux machine.

python benchmarks/costs.py DATA_DIR [start_up memory endpoint grid analysis auto]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from calibration import paper_study

from promptdial import analyze

sys.path.insert(0, str(Path(__file__).parent.parent / "tests/support"))
from scripted import Scripted, user_text

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
READY = f"""
import time; started = time.perf_counter()
from pathlib import Path
from promptdial.core.calls import Request, CallSettings
from promptdial.core.progress import Progress
from promptdial.models.base import Surroundings
from promptdial.models.local.spec import LocalSpec
model = LocalSpec(local="{SMALL}").open(Surroundings(Path(), Progress()))
model.answer(iter([Request(b"", "", "", "Hi", CallSettings(max_tokens=1))]), lambda *_: None)
print(time.perf_counter() - started)
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    calls: int

    def __str__(self):
        return f"{self.calls:,} calls, {self.seconds:.1f} s, {self.cpu:.1f} CPU s, peak {self.megabytes:,.0f} MB"


def cost(*arguments, **variables):
    started, command = time.perf_counter(), [sys.executable, "-m", "promptdial", *map(str, arguments)]
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=os.environ | variables
    )
    said, (_, status, usage) = process.stdout.read(), os.wait4(process.pid, 0)
    assert status == 0, said
    calls = int(said.partition("\nMade ")[2].partition(" ")[0].replace(",", "") or 0)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, calls)


def real_study(data, folder, every=1, **keys):
    """The real prompts of every n-th person, in a new folder."""
    folder, source = Path(tempfile.mkdtemp(dir=folder)), data / "promptdial"
    rows = list(map(json.loads, (source / "prompts.jsonl").read_text(encoding="utf-8").splitlines()))
    kept = set(sorted({row["annotator"] for row in rows})[::every])
    (folder / "prompts.json").write_text(json.dumps([row for row in rows if row["annotator"] in kept]))
    files = {"people": source / "annotators.csv", "overrides": source / "tasks.json", "data_dir": data}
    (folder / "study.yaml").write_text(json.dumps(files | {"prompts": "prompts.json"} | keys, default=str))
    return folder / "study.yaml"


def scripted():
    def reply(body):
        text = user_text(body)
        return "<score>0.5</score>" if body["model"] == "judge" else ("It is positive.", text[-120:])[len(text) % 2]

    return {"url": Scripted(reply, record=False).url, "model": "scripted", "concurrency": 32}


def start_up(data, folder):
    yield f"--help: {statistics.median(cost('--help').seconds for _ in range(9)):.2f} s"
    times = [float(subprocess.check_output([sys.executable, "-c", READY]).split()[-1]) for _ in range(5)]
    yield f"135M, from a new process to its first token: {statistics.median(times):.2f} s"


def memory(data, folder):
    tasks = ["sentiment_2class", {"name": "dialogue_summarization", "max_tokens": 64}]
    for name, own in (("scoring", tasks[:1]), ("scoring, then generating", tasks)):
        study = real_study(data, folder, every=20, tasks=own, items=8, models={"small": {"local": SMALL}})
        yield f"135M, converting and {name}: {cost('run', study, PROMPTDIAL_CACHE=str(study.parent / 'cache'))}"


def endpoint(data, folder):
    """The difference between two sizes leaves out start-up and the analysis."""
    keys = {"tasks": ["sentiment_2class"], "models": {"m": scripted()}}
    small, large = (cost("run", real_study(data, folder, items=items, **keys)) for items in (10, 500))
    yield f"{1000 * (large.cpu - small.cpu) / (large.calls - small.calls):.2f} CPU ms for each further request; {large}"


def grid(data, folder):
    server = scripted()
    keys = {"tasks": "paper", "models": {"m": server}, "judge": server | {"model": "judge"}}
    for every in (10, 1):
        yield f"every {every}. person: {cost('run', real_study(data, folder, every, **keys))}"


def analysis(data, folder):
    for scale in (1, 10):
        scores, people = paper_study(np.random.default_rng(0), gap=0.5, scale=scale)
        scores.to_csv(folder / "scores.csv", index=False)
        people.to_csv(folder / "people.csv", index_label="id")
        found = cost("analyze", folder / "scores.csv", "--people", folder / "people.csv", "--out", folder / "out")
        started = time.perf_counter()
        analyze(folder / "scores.csv", folder / "people.csv")
        yield f"{len(people)} people: {time.perf_counter() - started:.1f} s in a call; as a command, {found}"


def auto(data, folder):
    study = real_study(data, folder, tasks=["sentiment_2class"], items="auto", models={"small": {"local": SMALL}})
    yield f"{cost('run', study)}; {json.loads((study.parent / 'results/results.json').read_text())['item_sizing']}"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start_up, memory, endpoint, grid, analysis, auto)}
    for name in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            for line in parts[name](Path(sys.argv[1]).resolve(), Path(scratch)):
                print(f"{name}: {line}", flush=True)
