"""llama-server in fp32, as a peer for the engine. It is asked as any endpoint is."""

import contextlib
import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from promptdial.core.machine import usable_cores
from promptdial.core.progress import Progress
from promptdial.models.base import Surroundings
from promptdial.models.endpoint.spec import ServerSpec

sys.path.insert(0, str(Path(__file__).parent.parent / "tests/support"))
import real_servers
from gguf_file import write_gguf

PROGRAM = "llama-server"
TOKENS_A_SLOT = 1024


def answers_of(model, requests):
    by_key = {}

    def keep(request, answer):
        by_key[request.key] = answer

    model.answer(iter(requests), keep)
    return [by_key[request.key] for request in requests]


def by_first_tokens(server, requests):
    """Returns requests for labels as a study would send them to this server."""
    settings = requests[0].settings
    tokens = server.probe_first_tokens(settings.prefill, settings.continuations)
    if not tokens:
        raise SystemExit("The server's first tokens do not tell the labels apart.")
    settings = replace(settings, first_tokens=tokens)
    return [request._replace(settings=settings) for request in requests]


@contextlib.contextmanager
def serving(model_folder, slots):
    """Gives the model on a server that uses every core, and has so many slots."""
    options = [
        f"--threads {usable_cores()}",
        f"--parallel {slots}",
        f"--ctx-size {slots * TOKENS_A_SLOT}",
        # On a CPU it is faster without these two.
        "--flash-attn off",
        "--cache-ram 0",
    ]
    os.environ["LLAMA_KEY"] = real_servers.LLAMA_KEY
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        gguf = folder / "model.gguf"
        write_gguf(model_folder, gguf)
        with real_servers.running_llama_server(PROGRAM, gguf, folder, options) as url:
            entry = real_servers.RealServer(url, "LLAMA_KEY").entry(concurrency=slots)
            yield ServerSpec(**entry).open(Surroundings(folder, Progress()))


def run_llama_server(model_folder, requests, slots):
    """Returns the seconds that the requests took, without loading, and the answers."""
    with serving(model_folder, slots) as server:
        if requests[0].settings.continuations:
            requests = by_first_tokens(server, requests)
        started = time.perf_counter()
        answers = answers_of(server, requests)
        return time.perf_counter() - started, answers
