"""Times the embedded engine beside lm-eval and llama-server, on the real prompts.

All three compute in fp32, and loading is excluded. llama-server must be on the PATH,
or it is left out.

    python benchmarks/against_lm_eval.py DATA_DIR
        [--work sst ag_news flores dialogsum] [--model 135M]
"""

import argparse
import json
import os
import random
import shutil
import time
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import llama_server_peer
import numpy as np

from promptdial.core.calls import Answer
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


class Grid(NamedTuple):
    """The work to time: so many real people's prompts, each with so many items."""

    task: str
    dataset: str
    people: int
    items: int
    batch_sizes: tuple[int, ...]  # for lm-eval to try


GRIDS = {
    "sst": Grid(
        task="sentiment_2class",
        dataset="sentiment_2class",
        people=8,
        items=60,
        batch_sizes=(8, 16),
    ),
    "ag_news": Grid(
        task="topic_classification",
        dataset="ag_news",
        people=8,
        items=25,
        batch_sizes=(8, 16),
    ),
    "flores": Grid(
        task="machine_translation",
        dataset="flores_eng_Latn-spa_Latn",
        people=8,
        items=24,
        batch_sizes=(32, 64),
    ),
    "dialogsum": Grid(
        task="dialogue_summarization",
        dataset="dialogsum",
        people=8,
        items=8,
        batch_sizes=(16, 32),
    ),
}
REPLY_TOKENS = 64
SEED = 0
SCORING_SLOTS = 2  # requests that llama-server works on at once
GENERATION_SLOTS = 32
MATRIX_SIZE = 2048
MATRIX_TRIALS = 6


class EngineRun(NamedTuple):
    """One timed pass of the engine over a grid."""

    seconds: float
    answers: list[Answer]
    operations: int  # the floating-point operations of its matrix products


class PeerRun(NamedTuple):
    """One timed pass of lm-eval over a grid."""

    batch_size: int
    seconds: float
    cpu_seconds: float
    outputs: list  # for each request, its text or the log-probabilities of its labels


def real_prompts(data, task):
    """Returns the paper's prompts for a task, except those with stray placeholders."""
    text = (data / "promptdial/prompts.jsonl").read_text(encoding="utf-8")
    prompts = []
    for line in text.splitlines():
        row = json.loads(line)
        if row["task"] != task.name:
            continue
        checked = check(row["prompt"], task)
        if not checked.strays:
            prompts.append(Prompt(row["annotator"], task.name, checked.text))
    return prompts


def requests_for(grid, data, configured_model):
    task_spec = TaskSpec(name=grid.task, max_tokens=REPLY_TOKENS)
    definition = define([task_spec], data)[grid.task]
    benchmark_files = BenchmarkFiles(data, Progress())
    datasets = definition.datasets(benchmark_files, SEED, grid.items)
    datasets_by_name = {dataset.name: dataset for dataset in datasets}
    prompts = real_prompts(data, definition.task)
    chosen = random.Random(SEED).sample(prompts, grid.people)
    dataset = datasets_by_name[grid.dataset]
    block = Block(configured_model, definition.task, dataset, tuple(chosen))
    return list(block.requests(count()))


def matrix_product_limit():
    """Measures the best fp32 rate that NumPy or torch reaches here, in FLOP/s."""
    import torch

    rng = np.random.default_rng(SEED)
    square = rng.random((MATRIX_SIZE, MATRIX_SIZE), np.float32)
    durations = []
    for matrix in (square, torch.from_numpy(square)):
        for _ in range(MATRIX_TRIALS):
            started = time.perf_counter()
            matrix @ matrix
            durations.append(time.perf_counter() - started)
    time.sleep(0.5)  # let their threads stop spinning
    operations = 2 * MATRIX_SIZE**3
    return operations / min(durations)


def operations_in_a_pass(config, tokens, wanted_tokens):
    """Counts the floating-point operations in a forward pass's matrix products.

    There are two for each weight and token.
    """
    width = config["hidden_size"]
    layers = config["num_hidden_layers"]
    kv_width = width * config["num_key_value_heads"] // config["num_attention_heads"]
    before_attention = width * (width + 2 * kv_width)  # queries, keys and values
    # The output projection, and the three matrices of the feed-forward block.
    after_attention = width * (width + 3 * config["intermediate_size"])
    output_head = width * config["vocab_size"]
    # Only the wanted tokens go on after the last layer's attention.
    weights_for_any_token = layers * before_attention + (layers - 1) * after_attention
    weights_for_a_wanted_token = after_attention + output_head
    products = tokens * weights_for_any_token
    products += wanted_tokens * weights_for_a_wanted_token
    return 2 * products


def load_weights(engine):
    resources = engine._resources()
    resources.network_for_lanes()
    if resources.holds_both_networks:
        resources.network_for_all_cores()


def run_engine(model, requests):
    operations = []
    answers_by_key = {}
    forward = Network.forward

    def counting_forward(network, **inputs):
        hidden = forward(network, **inputs)
        pass_operations = operations_in_a_pass(
            model.files.config,
            tokens=inputs["tokens"].size,
            wanted_tokens=len(hidden),
        )
        operations.append(pass_operations)
        return hidden

    def keep(request, answer):
        answers_by_key[request.key] = answer

    load_weights(model)
    with mock.patch.object(Network, "forward", counting_forward):
        started = time.perf_counter()
        model.answer(iter(requests), keep)
        seconds = time.perf_counter() - started
    answers = [answers_by_key[request.key] for request in requests]
    return EngineRun(seconds=seconds, answers=answers, operations=sum(operations))


def peer_logprobs(peer, prompts, labels):
    from lm_eval.api.instance import Instance

    instances = []
    for prompt in prompts:
        for label in labels:
            arguments = (prompt, f" {label}")
            instance = Instance("loglikelihood", doc={}, arguments=arguments, idx=0)
            instances.append(instance)
    scored = peer.loglikelihood(instances, disable_tqdm=True)
    logprobs = [logprob for logprob, _is_greedy in scored]
    return np.reshape(logprobs, (len(prompts), len(labels))).tolist()


def peer_texts(peer, prompts, max_tokens):
    from lm_eval.api.instance import Instance

    instances = []
    for prompt in prompts:
        options = {"until": [], "max_gen_toks": max_tokens, "do_sample": False}
        arguments = (prompt, options)
        instance = Instance("generate_until", doc={}, arguments=arguments, idx=0)
        instances.append(instance)
    return peer.generate_until(instances, disable_tqdm=True)


def run_peer(peer, requests, batch_size):
    cpu_started = time.process_time()
    peer.batch_size_per_gpu = batch_size
    settings = requests[0].settings
    prompts = []
    for request in requests:
        prompts.append(peer.apply_chat_template(request.messages) + settings.prefill)
    started = time.perf_counter()
    if settings.continuations:
        outputs = peer_logprobs(peer, prompts, settings.continuations)
    else:
        outputs = peer_texts(peer, prompts, settings.max_tokens)
    return PeerRun(
        batch_size=batch_size,
        seconds=time.perf_counter() - started,
        cpu_seconds=time.process_time() - cpu_started,
        outputs=outputs,
    )


def agreement_of_texts(answers, texts):
    matches = [answer.text == text for answer, text in zip(answers, texts)]
    return {"same_text": matches.count(True)}


def agreement_of_logprobs(answers, peer_outputs):
    ours = np.array([answer.logprobs for answer in answers])  # [requests, labels]
    theirs = np.array(peer_outputs)
    same_prediction = ours.argmax(axis=1) == theirs.argmax(axis=1)
    largest_difference = np.abs(ours - theirs).max()
    return {
        "same_predictions": int(np.count_nonzero(same_prediction)),
        "largest_difference": float(f"{largest_difference:.1e}"),
    }


def compare(model, peer, requests, batch_sizes):
    """Returns the figures for one grid."""
    is_scoring = bool(requests[0].settings.continuations)
    limits = []
    engine_runs = []
    peer_runs = []
    # The two take turns and each keeps its best, since a shared machine's speed drifts.
    for batch_size in batch_sizes:
        limits.append(matrix_product_limit())
        engine_runs.append(run_engine(model, requests))
        peer_runs.append(run_peer(peer, requests, batch_size))
    best_engine = min(engine_runs, key=attrgetter("seconds"))
    best_peer = min(peer_runs, key=attrgetter("seconds"))
    engine_rate = best_engine.operations / best_engine.seconds
    figures = {
        "cells": len(requests),
        "engine_s": [round(run.seconds, 1) for run in engine_runs],
        "ratio": round(best_peer.seconds / best_engine.seconds, 2),
        "lm_eval_s": {run.batch_size: round(run.seconds, 1) for run in peer_runs},
        "lm_eval_cpu_s": round(best_peer.cpu_seconds, 1),
        "limit_gflops": [round(limit / 1e9) for limit in limits],
        "engine_gflops": round(engine_rate / 1e9),
        "share_of_limit": round(engine_rate / max(limits), 2),
    }
    if is_scoring:
        figures |= agreement_of_logprobs(best_engine.answers, best_peer.outputs)
    else:
        figures |= agreement_of_texts(best_engine.answers, best_peer.outputs)
    if shutil.which(llama_server_peer.PROGRAM):
        figures["llama_server"] = against_llama_server(model, requests, best_engine)
    return figures


def against_llama_server(model, requests, engine_run):
    is_scoring = bool(requests[0].settings.continuations)
    slots = SCORING_SLOTS if is_scoring else GENERATION_SLOTS
    folder = model.files.folder
    seconds, answers = llama_server_peer.run_llama_server(folder, requests, slots)
    texts = [answer.text for answer in answers]
    return {
        "seconds": round(seconds, 1),
        "ratio": round(seconds / engine_run.seconds, 2),
        **agreement_of_texts(engine_run.answers, texts),
    }


def open_peer(folder):
    import torch
    from lm_eval.models.huggingface import HFLM

    torch.set_num_threads(usable_cores())
    return HFLM(str(folder), dtype="float32", device="cpu")


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", nargs="+", choices=GRIDS, default=list(GRIDS))
    parser.add_argument("--model", default="135M")
    parser.add_argument("--people", type=int)
    parser.add_argument("--items", type=int)
    parser.add_argument("--batch-sizes", type=int, nargs="+")
    return parser.parse_args()


def main():
    options = parse_options()
    os.environ["TQDM_DISABLE"] = "1"
    spec = LocalSpec(local=f"HuggingFaceTB/SmolLM2-{options.model}-Instruct")
    model = spec.open(Surroundings(Path(), Progress()))
    configured_model = ConfiguredModel("model", model, spec, by_likelihood=True)
    peer = open_peer(model.files.folder)
    print(f"{spec.local} on {usable_cores()} cores")
    for name in options.work:
        grid = GRIDS[name]
        if options.people:
            grid = grid._replace(people=options.people)
        if options.items:
            grid = grid._replace(items=options.items)
        requests = requests_for(grid, options.data, configured_model)
        batch_sizes = options.batch_sizes or grid.batch_sizes
        figures = compare(model, peer, requests, batch_sizes)
        print(name, json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
