"""What PromptDial itself costs in time and memory. Run it on an idle Linux machine.

python benchmarks/costs.py DATA_DIR [start_up memory endpoint grid analysis big logs
    auto]

Each measurement takes the data folder and an empty folder to work in, and yields the
lines to print.
"""

import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from simulated.studies import paper_study

from promptdial import analyze

sys.path.insert(0, str(Path(__file__).parent.parent / "tests/support"))
from scripted import Scripted, user_text

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LABEL_TASK = "sentiment_2class"
LOG_WORDS = """the of and to in is you that it was for on are with they at be this have
    from or one had by but not what all were we when your can there use an each which do
    how their if will up other about out many then them so some would make like into
    time has look more write go see number no way could my first been call who now find
    long day did get invoice refund folder export share link account password café 😀"""

# A program that prints its own seconds from its start to the small model's first token.
TIME_TO_FIRST_TOKEN = f"""
import time
started = time.perf_counter()

from pathlib import Path
from promptdial.core.calls import Request, CallSettings
from promptdial.core.progress import Progress
from promptdial.models.base import Surroundings
from promptdial.models.local.spec import LocalSpec

model = LocalSpec(local="{SMALL_MODEL}").open(Surroundings(Path(), Progress()))
settings = CallSettings(max_tokens=1)
request = Request(key=b"", person="", task="", text="Hi", settings=settings)
model.answer(iter([request]), lambda request, answer: None)
print(time.perf_counter() - started)
"""


class Cost(NamedTuple):
    """What one command took, and how many calls to models it made."""

    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    calls: int

    def __str__(self):
        times = f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s"
        return f"{self.calls:,} calls, {times}, peak {self.peak_megabytes:,.0f} MB"


def cost_of(*arguments, **variables):
    """Runs a command in a new process, with these further environment variables."""
    words = [str(argument) for argument in arguments]
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "promptdial", *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | variables,
    )
    output = process.stdout.read()
    # Unlike Popen's own `wait`, this tells what the process used.
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, output

    peak_bytes = usage.ru_maxrss * 1024
    return Cost(
        seconds=time.perf_counter() - started,
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        peak_megabytes=peak_bytes / 1e6,
        calls=calls_made(output),
    )


def calls_made(output):
    """The number in a run's line "Made 1,200 calls", or 0 if it has no such line."""
    for line in output.splitlines():
        if line.startswith("Made "):
            number = line.split()[1]
            return int(number.replace(",", ""))
    return 0


def real_study(data, folder, every=1, **keys):
    """Writes a study in a new subfolder, and returns its path.

    It has the real prompts of every n-th person.
    """
    source = data / "promptdial"
    subfolder = Path(tempfile.mkdtemp(dir=folder))

    prompts = real_prompts(source / "prompts.jsonl", every)
    prompts_file = subfolder / "prompts.json"
    prompts_file.write_text(json.dumps(prompts))

    settings = {
        "people": str(source / "annotators.csv"),
        "overrides": str(source / "tasks.json"),
        "data_dir": str(data),
        "prompts": "prompts.json",
        **keys,
    }
    study = subfolder / "study.yaml"
    study.write_text(json.dumps(settings))
    return study


def real_prompts(path, every):
    """The rows of every n-th person."""
    lines = path.read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    people = sorted({row["annotator"] for row in rows})
    kept = set(people[::every])
    return [row for row in rows if row["annotator"] in kept]


def instant_reply(body):
    """A reply that takes no time to make.

    The judge gives a fixed mark. The model gives a label to about half of the requests,
    and echoes the rest.
    """
    if body["model"] == "judge":
        return "<score>0.5</score>"
    text = user_text(body)
    if len(text) % 2 == 0:
        return "It is positive."
    return text[-120:]


def scripted_model():
    """Starts a server, and returns its model's entry.

    It runs in this process, so that its work is no part of a command's cost.
    """
    server = Scripted(instant_reply, record=False)
    return {"url": server.url, "model": "scripted", "concurrency": 32}


def seconds_to_first_token():
    output = subprocess.check_output([sys.executable, "-c", TIME_TO_FIRST_TOKEN])
    return float(output.split()[-1])


def start_up(data, scratch):
    """The wait for `--help`, and for a local model's first token."""
    help_times = [cost_of("--help").seconds for _ in range(9)]
    help_seconds = statistics.median(help_times)
    yield f"--help: {help_seconds:.2f} s"

    token_times = [seconds_to_first_token() for _ in range(5)]
    token_seconds = statistics.median(token_times)
    yield f"135M, from a new process to its first token: {token_seconds:.2f} s"


def memory(data, scratch):
    """The peak memory of a local model's first run, which converts the model too."""
    summaries = {"name": "dialogue_summarization", "max_tokens": 64}
    both_tasks = [LABEL_TASK, summaries]
    workloads = {
        "scoring": ([LABEL_TASK], {}),
        "scoring, then generating": (both_tasks, {}),
        "doing both in 300 MB": (both_tasks, {"working_memory": "300 MB"}),
    }
    for name, (tasks, keys) in workloads.items():
        models = {"small": {"local": SMALL_MODEL, **keys}}
        study = real_study(
            data,
            scratch,
            every=20,
            tasks=tasks,
            items=8,
            models=models,
        )
        cache = study.parent / "cache"
        cost = cost_of("run", study, PROMPTDIAL_CACHE=str(cache))
        yield f"135M, converting and {name}: {cost}"


def endpoint(data, scratch):
    """The CPU time of a request to a server.

    A small run's time is taken from a large one's, to leave out start-up and analysis.
    """
    models = {"m": scripted_model()}

    def run_with(items):
        study = real_study(
            data,
            scratch,
            tasks=[LABEL_TASK],
            items=items,
            models=models,
        )
        return cost_of("run", study)

    small = run_with(items=10)
    large = run_with(items=500)
    further_milliseconds = 1000 * (large.cpu_seconds - small.cpu_seconds)
    further_calls = large.calls - small.calls
    milliseconds_each = further_milliseconds / further_calls
    yield f"{milliseconds_each:.2f} CPU ms for each further request; {large}"


def grid(data, scratch):
    """All of the paper's tasks, for one model and a judge."""
    model = scripted_model()
    judge = model | {"model": "judge"}
    for every in (10, 1):
        study = real_study(
            data,
            scratch,
            every=every,
            tasks="paper",
            models={"m": model},
            judge=judge,
        )
        cost = cost_of("run", study)
        yield f"every {every}. person: {cost}"


def analysis(data, scratch):
    """Analysing simulated scores of the paper's size, and of ten times that."""
    scores_file = scratch / "scores.csv"
    people_file = scratch / "people.csv"
    for scale in (1, 10):
        generator = np.random.default_rng(0)
        scores, people = paper_study(generator, gap=0.5, scale=scale)
        scores.to_csv(scores_file, index=False)
        people.to_csv(people_file, index_label="id")

        options = ["--people", people_file, "--out", scratch / "out"]
        command_cost = cost_of("analyze", scores_file, *options)

        started = time.perf_counter()
        analyze(scores_file, people_file)
        call_seconds = time.perf_counter() - started
        yield (
            f"{len(people)} people: {call_seconds:.1f} s in a call; "
            f"as a command, {command_cost}"
        )


def write_big_table(path, header, row_pattern, people):
    """Writes everyone's row for item after item, until the file has 100 MB."""
    generator = np.random.default_rng(0)
    with path.open("w", encoding="utf-8", newline="\r\n") as file:
        file.write(header)
        for item in itertools.count():
            if file.tell() > 100e6:
                return
            for person, score in zip(people, generator.random(len(people))):
                fields = {"person": person, "item": item, "score": score}
                fields |= {"task": item % 5, "model": item % 7, "dataset": item // 7}
                file.write(row_pattern.format(**fields))


def cost_of_big_table(scratch, header, row_pattern, how_many_people):
    people = [f"p{number:04}" for number in range(how_many_people)]
    groups = [f"{person},L{number % 2 + 1}\n" for number, person in enumerate(people)]
    people_file = scratch / "people.csv"
    people_file.write_text("person,language\n" + "".join(groups))
    scores_file = scratch / "scores"
    write_big_table(scores_file, header, row_pattern, people)
    options = ["--people", people_file, "--out", tempfile.mkdtemp(dir=scratch)]
    return cost_of("analyze", scores_file, *options)


def big_tables(data, scratch):
    """Analysing 100 MB of scores, in tables of several shapes."""
    reply = "So the answer is this one 😀 " * 10
    shapes = {
        "short rows": ("person,item,score\n", "{person},{item},{score:.0f}\n"),
        "usual rows": (
            "person,model,task,item,score\n",
            "{person},assistant,task_{task},item{item},{score:.4f}\n",
        ),
        "a column for each task": (
            "person,item,a,b,c,d\n",
            "{person},{item}" + ",{score:.4f}" * 4 + "\n",
        ),
        "rows with replies": (
            "person,item,score,reply\n",
            "{person},{item},{score:.0f},{score} " + reply + "\n",
        ),
        "JSON Lines": (
            "",
            '{{"person": "{person}", "item": {item}, "score": {score:.4f}}}\n',
        ),
    }
    for shape, (header, row_pattern) in shapes.items():
        yield f"{shape}: {cost_of_big_table(scratch, header, row_pattern, 400)}"

    header = "person,model,dataset,metric,score,n\n"
    row_pattern = (
        "{person},the_model_{model},dataset_{dataset},accuracy,{score:.8f},500\n"
    )
    yield f"no items: {cost_of_big_table(scratch, header, row_pattern, 7000)}"


def sentences(generator, count, words):
    """Texts that nearly all differ, made of two random halves."""
    vocabulary = LOG_WORDS.split()
    halves = [" ".join(generator.choice(vocabulary, words // 2)) for _ in range(20_000)]
    pairs = generator.integers(len(halves), size=(count, 2)).tolist()
    return [f"{halves[first]}, {halves[second]}?" for first, second in pairs]


def made_up_log(people, rows=1_000_000):
    """Messages with replies, from people on 3 plans and in 60 regions."""
    generator = np.random.default_rng(0)
    writers = generator.integers(people, size=rows)
    sizes = 1 / np.arange(1, 61)
    regions = generator.choice(len(sizes), people, p=sizes / sizes.sum())
    columns = {
        "time": 1_700_000_000 + 7 * np.arange(rows),
        "user": np.char.add("u", writers.astype(str)),
        "plan": np.array(["free", "pro", "team"])[writers % 3],
        "region": np.char.add("region ", regions[writers].astype(str)),
        "topic": generator.choice(list("abcdefghijkl"), rows),
        "message": sentences(generator, rows, words=14),
        "reply": sentences(generator, rows, words=50),
        "thumbs": generator.choice(["up", "down", ""], rows, p=[0.45, 0.15, 0.4]),
    }
    return pd.DataFrame(columns)


def write_log(path, people):
    log = made_up_log(people)
    if path.suffix == ".jsonl":
        log.to_json(path, orient="records", lines=True, force_ascii=False)
    else:
        log.to_csv(path, index=False)


def big_logs(data, scratch):
    """Analysing a million messages, from a few heavy users or from many light ones."""
    options = ["--person", "user", "--score", "thumbs", "--text", "message"]
    options += ["--attribute", "plan", "--attribute", "region", "--adjust", "topic"]
    for people, name in (
        (2000, "log.csv"),
        (250_000, "log.csv"),
        (250_000, "log.jsonl"),
    ):
        path = scratch / name
        # A command's peak would count the memory of the process that starts it.
        with ProcessPoolExecutor(1) as writer:
            writer.submit(write_log, path, people).result()
        folder = tempfile.mkdtemp(dir=scratch)
        cost = cost_of("analyze", path, *options, "--out", folder)
        yield f"{people:,} people, {name}, {path.stat().st_size / 1e6:.0f} MB: {cost}"


def auto(data, scratch):
    """A local model's run with `items: auto`, and how many items that chose."""
    models = {"small": {"local": SMALL_MODEL}}
    study = real_study(data, scratch, tasks=[LABEL_TASK], items="auto", models=models)
    cost = cost_of("run", study)

    results_file = study.parent / "results/results.json"
    results = json.loads(results_file.read_text())
    yield f"{cost}; {results['item_sizing']}"


MEASUREMENTS = {
    "start_up": start_up,
    "memory": memory,
    "endpoint": endpoint,
    "grid": grid,
    "analysis": analysis,
    "big": big_tables,
    "logs": big_logs,
    "auto": auto,
}


def main():
    data = Path(sys.argv[1]).resolve()
    names = sys.argv[2:]
    if not names:
        names = list(MEASUREMENTS)

    for name in names:
        measure = MEASUREMENTS[name]
        with tempfile.TemporaryDirectory() as scratch:
            for line in measure(data, Path(scratch)):
                print(f"{name}: {line}", flush=True)


if __name__ == "__main__":
    main()
