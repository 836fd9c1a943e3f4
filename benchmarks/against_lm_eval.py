"""The embedded engine beside lm-eval in fp32, on the real prompts. Loading is excluded on both sides.

python benchmarks/against_lm_eval.py DATA_DIR [--work sst ag_news flores dialogsum] [--model 135M]
"""

import argparse
import json
import os
import random
import time
from itertools import count
from pathlib import Path

import numpy as np

from promptdial.core.machine import usable_cores
from promptdial.core.progress import Progress
from promptdial.core.records import Prompt
from promptdial.models.base import Surroundings
from promptdial.models.engine.network import Network
from promptdial.models.local.spec import LocalSpec
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.grid import Block
from promptdial.tasks.definitions import define
from promptdial.tasks.downloads import BenchmarkFiles
from promptdial.tasks.spec import TaskSpec
from promptdial.text.placeholders import check

# task, dataset, people, items
WORK = {
    "sst": ("sentiment_2class", "sentiment_2class", 12, 40),
    "ag_news": ("topic_classification", "ag_news", 8, 25),
    "flores": ("machine_translation", "flores_eng_Latn-spa_Latn", 8, 24),
    "dialogsum": ("dialogue_summarization", "dialogsum", 5, 8),
}
REPLY_TOKENS = 64


def grid(data, caller, work, people, items):
    name, dataset_name, usual_people, usual_items = WORK[work]
    definition = define([TaskSpec(name=name, max_tokens=REPLY_TOKENS)], data)[name]
    datasets = definition.datasets(BenchmarkFiles(data, Progress()), 0, items or usual_items)
    rows = map(json.loads, (data / "promptdial/prompts.jsonl").read_text(encoding="utf-8").splitlines())
    checked = [(row["annotator"], check(row["prompt"], definition.task)) for row in rows if row["task"] == name]
    prompts = [Prompt(person, name, one.text) for person, one in checked if not one.strays]
    chosen = tuple(random.Random(0).sample(prompts, people or usual_people))
    dataset = next(one for one in datasets if one.name == dataset_name)
    return list(Block(caller, definition.task, dataset, chosen).requests(count()))


def matrix_product_limit():
    """The best fp32 rate that NumPy or torch reaches here, in FLOP/s."""
    import torch

    square = np.random.default_rng(0).random((2048, 2048), np.float32)
    best = 0.0
    for matrix in [square] * 6 + [torch.from_numpy(square)] * 6:
        started = time.perf_counter()
        matrix @ matrix
        best = max(best, 2 * 2048**3 / (time.perf_counter() - started))
    time.sleep(0.5)  # let their threads stop spinning
    return best


def run_engine(model, requests):
    """Seconds, answers, and the floating-point operations of the matrix products that it ran."""
    config, done, forward = model.files.config, [], Network.forward
    width, layers = config["hidden_size"], config["num_hidden_layers"]
    attention = width * (width + 2 * width * config["num_key_value_heads"] // config["num_attention_heads"])
    rest = width * (width + 3 * config["intermediate_size"])

    def counting(self, tokens, *arguments):
        hidden = forward(self, tokens, *arguments)
        done.append(2 * tokens.size * (layers * attention + (layers - 1) * rest))
        done.append(2 * len(hidden) * (rest + width * config["vocab_size"]))
        return hidden

    model.answer(iter(requests[:1]), lambda *_: None)  # loads it
    answers, Network.forward = {}, counting
    started = time.perf_counter()
    model.answer(iter(requests), lambda request, answer: answers.update({request.key: answer}))
    seconds, Network.forward = time.perf_counter() - started, forward
    return seconds, [answers[request.key] for request in requests], sum(done)


def run_peer(peer, requests, batch_size):
    from lm_eval.api.instance import Instance

    peer.batch_size_per_gpu = batch_size
    settings = requests[0].settings
    texts = [peer.apply_chat_template(request.messages) + settings.prefill for request in requests]
    started = time.perf_counter()
    if settings.continuations:
        pairs = [Instance("loglikelihood", {}, (t, f" {label}"), 0) for t in texts for label in settings.continuations]
        results = np.reshape([one[0] for one in peer.loglikelihood(pairs, disable_tqdm=True)], (len(texts), -1))
    else:
        options = {"until": [], "max_gen_toks": settings.max_tokens, "do_sample": False}
        results = peer.generate_until([Instance("generate_until", {}, (t, dict(options)), 0) for t in texts], True)
    return time.perf_counter() - started, results


def compare(model, peer, requests, batch_sizes):
    scoring = bool(requests[0].settings.continuations)
    limit, own, runs, cpu = 0.0, [], {}, {}
    # The two take turns and each keeps its best, since a shared machine's speed drifts.
    for size in batch_sizes or ([8, 16, 32] if scoring else [16, 32, 64]):
        limit = max(limit, matrix_product_limit())
        own.append(run_engine(model, requests))
        started = time.process_time()
        runs[size] = run_peer(peer, requests, size)
        cpu[size] = time.process_time() - started
    best = min(runs, key=lambda size: runs[size][0])
    (theirs, results), (ours, answers, operations) = runs[best], min(own, key=lambda run: run[0])
    figures = {"cells": len(requests), "engine_s": [round(run[0], 1) for run in own], "ratio": round(theirs / ours, 2)}
    figures["lm_eval_s"] = {size: round(seconds, 1) for size, (seconds, _) in runs.items()}
    figures["lm_eval_cpu_s"] = round(cpu[best], 1)
    figures |= {"limit_gflops": round(limit / 1e9), "share_of_limit": round(operations / ours / limit, 2)}
    if not scoring:
        return figures | {"same_text": sum(answer.text == text for answer, text in zip(answers, results))}
    logprobs = np.array([answer.logprobs for answer in answers])
    same = int((logprobs.argmax(1) == results.argmax(1)).sum())
    return figures | {"same_predictions": same, "largest_difference": float(f"{np.abs(logprobs - results).max():.1e}")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", nargs="+", choices=WORK, default=list(WORK))
    parser.add_argument("--model", default="135M")
    parser.add_argument("--people", type=int)
    parser.add_argument("--items", type=int)
    parser.add_argument("--batch-sizes", type=int, nargs="+")
    options = parser.parse_args()
    os.environ["TQDM_DISABLE"] = "1"
    import torch
    from lm_eval.models.huggingface import HFLM

    torch.set_num_threads(usable_cores())
    spec = LocalSpec(local=f"HuggingFaceTB/SmolLM2-{options.model}-Instruct")
    model = spec.open(Surroundings(Path(), Progress()))
    peer = HFLM(str(model.files.folder), dtype="float32", device="cpu")
    print(f"{spec.local} on {usable_cores()} cores")
    for work in options.work:
        requests = grid(
            options.data, ConfiguredModel("model", model, spec, likelihood=True), work, options.people, options.items
        )
        print(work, json.dumps(compare(model, peer, requests, options.batch_sizes)), flush=True)


if __name__ == "__main__":
    main()
