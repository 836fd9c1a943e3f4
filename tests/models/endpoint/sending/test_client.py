"""Faults that no retry can mend: they stop the run, or are stored as answers."""

import asyncio
from functools import partial

import pytest
from asking import on_calls
from scripted import completion, error
from studies import answers_stored, at, cli, results_of, routing_study, scores_of

KEY = "sk-made-up"


@pytest.mark.parametrize(
    ("fault", "exit_code", "advice"),
    [
        (partial(error, 429, "pay", type="insufficient_quota"), 4, "quota"),
        (partial(error, 429, "pay", code="insufficient_quota"), 4, "quota"),
        (partial(error, 401, f"Incorrect API key provided: {KEY}"), 2, "ACME_KEY"),
        (
            partial(error, 404, "The model does not exist", code="model_not_found"),
            2,
            "model name 'scripted'",
        ),
    ],
)
def test_a_lasting_fault_stops_at_once_and_keeps_what_arrived(
    tmp_path,
    serve,
    monkeypatch,
    fault,
    exit_code,
    advice,
):
    monkeypatch.setenv("ACME_KEY", KEY)
    after_the_tenth = range(10, 10**6)
    server = serve(on_calls(after_the_tenth, fault))
    model = at(server, key_env="ACME_KEY", concurrency=1)
    study = routing_study(tmp_path, model)

    output = cli("run", study, expect=exit_code).text

    report = (tmp_path / "results/report.html").read_text()
    assert advice in output
    assert KEY not in output
    assert KEY not in report
    assert len(server.bodies) == 11
    assert answers_stored(study) == 10
    assert results_of(study)["verdicts"] == []


def test_a_missing_key_is_explained(tmp_path, serve):
    model = at(serve(), key_env="UNSET_KEY_FOR_TESTS")
    study = routing_study(tmp_path, model)

    output = cli("run", study, expect=2).text

    assert "UNSET_KEY_FOR_TESTS is not set" in output


def test_a_stopped_server_is_explained(tmp_path, serve):
    server = serve()
    server.close()
    study = routing_study(tmp_path, at(server))

    output = cli("run", study, expect=4).text

    assert f"Cannot reach {server.url}" in output


def test_a_server_that_hangs_times_out(tmp_path, serve):
    server = serve(lambda body: asyncio.sleep(30))
    model = at(server, timeout=0.05, retries=0)
    study = routing_study(tmp_path, model, people=1, items=1)

    output = cli("run", study, expect=4).text

    assert "timed out" in output


def oversized_completion():
    return completion("x" * (9 * 2**20))


@pytest.mark.parametrize(
    ("reply", "column"),
    [
        (partial(completion, None), "refused"),
        (partial(completion, None, refusal="No."), "refused"),
        (partial(completion, "billing", "content_filter"), "refused"),
        (partial(completion, None, "length"), "truncated"),
        (partial(completion, "<think>billing"), "truncated"),
        (oversized_completion, "truncated"),
        (
            partial(error, 400, "This model's maximum context length is 8 tokens"),
            "too_long",
        ),
        (
            partial(error, 400, "the request exceeds the available context size"),
            "too_long",
        ),
    ],
)
def test_a_final_failure_is_stored_and_the_run_goes_on(tmp_path, serve, reply, column):
    server = serve(on_calls({1}, reply))
    study = routing_study(tmp_path, at(server), people=1)

    cli("run", study)
    cli("run", study)

    scores = scores_of(study)
    assert len(server.bodies) == 6
    assert scores[column].sum() == 1
    assert scores["unanswered"].sum() == 1
