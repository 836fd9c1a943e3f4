"""A real server on loopback: llama-server, with the small model written as GGUF."""

import re
import subprocess

import pytest
from gguf_file import write_gguf
from studies import (
    SMALL_MODEL,
    cli,
    results_of,
    routing_study,
    scores_of,
    stored,
    wait_until,
    write_csv,
)

KEY = "made-up-key"
OPTIONS = [
    "--host 127.0.0.1",
    "--port 0",
    "--offline",
    f"--api-key {KEY}",
    "--ctx-size 1024",
    "--parallel 2",
    "--threads 2",
    # The engine's cache is fp32 too, so that both write the same text.
    "--cache-type-k f32",
    "--cache-type-v f32",
]


@pytest.fixture(scope="module")
def served(tmp_path_factory, small_model, llama_server_program):
    """The entry of the small model on a running llama-server.

    The entry reads its key from LLAMA_KEY.
    """
    folder = tmp_path_factory.mktemp("llama")
    model_file = folder / "small.gguf"
    write_gguf(small_model, model_file)

    command = [llama_server_program, "--model", model_file]
    for option in OPTIONS:
        command += option.split()

    log = folder / "log"
    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file) as process,
    ):
        try:
            address = wait_for_address(process, log)
            yield {
                "url": f"{address}/v1",
                "model": "small",
                "key_env": "LLAMA_KEY",
                "max_tokens": 10,
            }
        finally:
            process.kill()


def wait_for_address(process, log):
    def has_started_or_ended():
        return process.poll() is not None or "listening on" in log.read_text()

    wait_until(has_started_or_ended)
    logged = log.read_text()
    address = re.search(r"listening on (http://\S+)", logged)
    assert address, logged
    return address[1]


def small_study(folder, model):
    with_system_prompt = model | {"system": "You route tickets."}
    # A third person's first token is a tie to within 0.001, which rounding decides.
    return routing_study(folder, with_system_prompt, people=2, items=4)


def answers_of(study):
    rows = stored(study, "SELECT person, text, status, tokens_in FROM answers")
    return sorted(rows)


def test_the_server_and_the_engine_write_the_same_text(tmp_path, served, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", KEY)
    # The server lacks likelihoods, so asking for them must fall back to generating.
    server = served | {"scoring": "likelihood"}
    engine = {"local": SMALL_MODEL, "scoring": "generate", "max_tokens": 10}
    server_study = small_study(tmp_path / "server", server)
    engine_study = small_study(tmp_path / "engine", engine)

    server_output = cli("run", server_study).text
    engine_output = cli("run", engine_study).text

    assert "gives no prompt log-probabilities" in server_output
    assert "gives no prompt log-probabilities" not in engine_output

    server_answers = answers_of(server_study)
    assert len(server_answers) == 8
    assert server_answers == answers_of(engine_study)

    description = results_of(server_study)["models"]["m"]
    assert description["rejected by the server"] == []


def test_its_error_for_a_wrong_key_is_understood(tmp_path, served, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", "another-key")
    study = routing_study(tmp_path, served, people=1, items=1)

    output = cli("run", study, expect=2).text

    assert "Check the API key in LLAMA_KEY" in output


def test_its_error_for_a_long_prompt_is_understood(tmp_path, served, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", KEY)
    study = routing_study(tmp_path, served, people=1, items=1)
    long_prompt = "word " * 2000 + "[TEXT]"
    write_csv(tmp_path / "prompts.csv", [("id", "routing"), ("000", long_prompt)])

    cli("run", study)

    scores = scores_of(study)
    assert scores["too_long"].tolist() == [1]
    assert scores["score"].tolist() == [0]
