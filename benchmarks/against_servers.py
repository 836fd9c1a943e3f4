"""Compares the labels that servers give in one call with the embedded engine's.

It starts llama-server and Ollama on loopback, each with the 135M model in fp32.

    python benchmarks/against_servers.py DATA_DIR
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from against_lm_eval import GRIDS, requests_for
from llama_server_peer import answers_of, by_first_tokens

from promptdial.core.progress import Progress
from promptdial.models.base import Surroundings
from promptdial.models.endpoint.spec import ServerSpec
from promptdial.models.local.spec import LocalSpec
from promptdial.running.configured_model import ConfiguredModel

sys.path.insert(0, str(Path(__file__).parent.parent / "tests/support"))
import real_servers
from gguf_file import write_gguf
from studies import SMALL_MODEL

WORK = [
    GRIDS["sst"]._replace(people=12, items=20),
    GRIDS["ag_news"]._replace(people=6, items=10),
]
SERVERS = {
    "llama-server": real_servers.running_llama_server,
    "ollama": real_servers.running_ollama,
}


def compare(server, requests, engines_answers):
    """Says how a server's answers agree with the engine's."""
    by_token = by_first_tokens(server, requests)
    tokens = by_token[0].settings.first_tokens
    pairs = list(zip(answers_of(server, by_token), engines_answers))
    agreeing = [(ours, theirs) for ours, theirs in pairs if ours.text == theirs.text]
    unlisted = sum(not ours.logprobs for ours, _ in pairs)
    drift = max(abs(max(a.logprobs) - max(b.logprobs)) for a, b in agreeing)
    return (
        f"{len(agreeing)} of {len(pairs)} agree, and {unlisted} list no label; "
        f"log-probabilities differ by up to {drift:.4f}; tokens {tokens}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    surroundings = Surroundings(base=data, progress=Progress())

    spec = LocalSpec(local=SMALL_MODEL)
    engine = spec.open(surroundings)
    configured = ConfiguredModel("engine", engine, spec, by_likelihood=True)
    requests = {grid: requests_for(grid, data, configured) for grid in WORK}
    expected = {grid: answers_of(engine, requests[grid]) for grid in WORK}
    engine.close()

    os.environ["LLAMA_KEY"] = real_servers.LLAMA_KEY
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        gguf = folder / "small.gguf"
        write_gguf(engine.files.folder, gguf)
        for program, running in SERVERS.items():
            with running(program, gguf, folder) as url:
                entry = real_servers.RealServer(url, "LLAMA_KEY").entry(concurrency=1)
                server = ServerSpec(**entry).open(surroundings)
                for grid in WORK:
                    outcome = compare(server, requests[grid], expected[grid])
                    print(f"{program}, {grid.dataset}: {outcome}", flush=True)


if __name__ == "__main__":
    main()
