"""What servers get wrong, and fleets, likelihoods and batches."""

import asyncio
import time
from email.utils import formatdate
from itertools import groupby

import pytest
from aiohttp import web
from scripted import DROP, completion, error, user_text
from studies import QUEUES, answers_stored, at, biased, cli, desk, edit, results_of, right, routing_study, scores_of

from promptdial.models.endpoint import batch_api
from promptdial.models.endpoint.wire import retry_after


def on_calls(numbers, fault):
    calls = iter(range(10**9))
    return lambda body: fault() if next(calls) in numbers else right(body)


@pytest.mark.parametrize(
    "fault",
    [
        *(lambda status=status: error(status, "busy") for status in (408, 409, 500, 502, 503)),
        lambda: error(429, "slow down", {"Retry-After": "0"}),
        lambda: error(429, "slow down", {"retry-after-ms": "20"}),
        lambda: DROP,
        lambda: web.Response(text="<html>gateway</html>"),
        lambda: {"choices": []},
    ],
)
def test_a_passing_fault_is_retried_once_and_costs_no_score(tmp_path, serve, fault):
    server = serve(on_calls({0, 5}, fault))
    said = cli("run", study := routing_study(tmp_path, at(server), people=2)).text
    assert len(server.bodies) == 12 + 2 and set(scores_of(study)["score"]) == {100}
    assert "Waiting" in said


def test_the_wait_that_a_server_asks_for_is_read_in_each_form():
    assert retry_after({"Retry-After": "7"}) == 7
    assert retry_after({"retry-after-ms": "1500", "Retry-After": "7"}) == 1.5
    assert 50 < retry_after({"Retry-After": formatdate(time.time() + 60, usegmt=True)}) <= 60
    assert retry_after({"Retry-After": "soon"}) is retry_after({"Retry-After": "nan"}) is None


def test_a_rate_limit_lowers_the_concurrency_until_the_run_gets_through(tmp_path, serve):
    async def narrow(body):
        if server.busy > 2:
            return error(429, "too many", {"retry-after-ms": "10"})
        await asyncio.sleep(0.005)
        return right(body)

    server = serve(narrow)
    cli("run", study := routing_study(tmp_path, at(server, concurrency=32), items=12))
    assert answers_stored(study) == 144 and len(server.bodies) < 2 * 144


@pytest.mark.parametrize(
    ("fault", "code", "words"),
    [
        (lambda: error(429, "pay", type="insufficient_quota"), 4, "quota"),
        (lambda: error(429, "pay", code="insufficient_quota"), 4, "quota"),
        (lambda: error(401, "Incorrect API key provided: sk-made-up"), 2, "ACME_KEY"),
        (lambda: error(404, "The model does not exist", code="model_not_found"), 2, "model name 'scripted'"),
    ],
)
def test_a_lasting_fault_stops_at_once_and_keeps_what_arrived(tmp_path, serve, monkeypatch, fault, code, words):
    monkeypatch.setenv("ACME_KEY", "sk-made-up")
    server = serve(on_calls(range(10, 10**6), fault))
    study = routing_study(tmp_path, at(server, key_env="ACME_KEY", concurrency=1))
    said = cli("run", study, expect=code).text
    assert words in said and "sk-made-up" not in said + (tmp_path / "results/report.html").read_text()
    assert (len(server.bodies), answers_stored(study), results_of(study)["verdicts"]) == (11, 10, [])


def test_a_missing_key_and_a_stopped_server_are_explained(tmp_path, serve):
    study = routing_study(tmp_path, at(server := serve(), key_env="UNSET_KEY_FOR_TESTS"))
    assert "UNSET_KEY_FOR_TESTS is not set" in cli("run", study, expect=2).text
    server.close()
    assert f"Cannot reach {server.url}" in cli("run", edit(study, models={"m": at(server)}), expect=4).text


def test_a_request_that_always_fails_leaves_the_run_incomplete_and_not_a_zero(tmp_path, serve):
    server = serve(lambda body: error(500) if desk(body) == 3 and "Ticket 2" in user_text(body) else right(body))
    study = routing_study(tmp_path, at(server, retries=2))
    assert "Gave up after 3 tries" in cli("run", study, expect=4).text
    assert (len(server.bodies), answers_stored(study)) == (71 + 3, 71)
    server.reply = right
    cli("run", study)
    assert len(server.bodies) == 75 and set(scores_of(study)["score"]) == {100}


def test_a_server_that_hangs_times_out(tmp_path, serve):
    server = serve(lambda _: asyncio.sleep(30))
    study = routing_study(tmp_path, at(server, timeout=0.05, retries=0), people=1, items=1)
    assert "timed out" in cli("run", study, expect=4).text


@pytest.mark.parametrize(
    ("reply", "column"),
    [
        (lambda: completion(None), "refused"),
        (lambda: completion(None, refusal="No."), "refused"),
        (lambda: completion("billing", "content_filter"), "refused"),
        (lambda: completion(None, "length"), "truncated"),
        (lambda: completion("<think>billing"), "truncated"),
        (lambda: completion("x" * (9 * 2**20)), "truncated"),
        (lambda: error(400, "This model's maximum context length is 8 tokens"), "too_long"),
        (lambda: error(400, "the request exceeds the available context size"), "too_long"),
    ],
)
def test_a_final_failure_is_stored_once_and_the_run_goes_on(tmp_path, serve, reply, column):
    study = routing_study(tmp_path, at(server := serve(on_calls({1}, reply))), people=1)
    cli("run", study)
    cli("run", study)
    assert len(server.bodies) == 6 and scores_of(study)[[column, "unanswered"]].sum().tolist() == [1, 1]


def test_a_strict_reasoning_server_gets_only_what_it_takes_and_the_report_says_so(tmp_path, serve):
    def strict(body):
        for name in ("top_k", "min_p", "repetition_penalty", "repeat_penalty"):
            if name in body:
                return error(400, f"Unrecognized request argument supplied: {name}")
        if "max_tokens" in body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return (
            error(400, "Unsupported value: 'temperature' does not support 0") if "temperature" in body else right(body)
        )

    said = cli("run", study := routing_study(tmp_path, at(server := serve(strict), max_tokens=77))).text
    assert server.bodies[-1]["max_completion_tokens"] == 77 and len(server.bodies) == 72 + 6
    assert "rejected temperature" in said and "top_k" in results_of(study)["models"]["m"]["rejected by the server"]


def test_a_servers_own_sampling_defaults_are_switched_off(tmp_path, serve):
    cli("run", routing_study(tmp_path, at(server := serve()), people=1))
    assert (
        server.bodies[0].items() >= {"top_k": -1, "min_p": 0, "temperature": 0, "top_p": 1, "max_tokens": 512}.items()
    )


def test_a_persons_requests_follow_one_another_for_the_prefix_cache(tmp_path, serve):
    cli("run", routing_study(tmp_path, at(server := serve(), concurrency=1), items=8))
    assert {len(list(run)) for _, run in groupby(server.bodies, desk)} == {4}


def test_a_fleet_shares_the_work_and_outlives_one_server(tmp_path, serve):
    steady, dying, dead = serve(biased), serve(lambda body: DROP if len(dying.bodies) > 20 else biased(body)), serve()
    dead.close()
    fleet = routing_study(tmp_path / "fleet", at(steady, url=[dead.url, dying.url, steady.url]), people=20, items=12)
    cli("run", fleet)
    assert len(dying.bodies) > 20 and len(steady.bodies) == 240 - 20
    cli("run", alone := routing_study(tmp_path / "alone", at(steady), people=20, items=12))
    assert scores_of(fleet).equals(scores_of(alone))


def vllm(body):
    """Follows vLLM's documented reply: one entry per prompt token, the first of them null."""
    if "prompt_logprobs" not in body:
        return "generated"
    assert body["continue_final_message"] and not body["add_generation_prompt"]
    words = " ".join(message["content"] for message in body["messages"]).split()
    odds = [-0.5 if word not in QUEUES or word == right(body) else -4.0 for word in words]
    entries = [{word: {"logprob": odd, "rank": 1, "decoded_token": f" {word}"}} for word, odd in zip(words, odds)]
    return completion("") | {"prompt_logprobs": [None, *entries[1:]]}


def test_likelihoods_come_from_prompt_log_probabilities(tmp_path, serve):
    said = cli("run", study := routing_study(tmp_path, at(server := serve(vllm), scoring="likelihood"))).text
    assert set(scores_of(study)["score"]) == {100} and "Labels were forced" in said
    assert len(server.bodies) == 1 + 72 * 3


def test_a_server_that_ignores_them_is_asked_to_generate_instead(tmp_path, serve):
    server = serve(lambda body: "Red" if "colour" in user_text(body) else right(body))
    said = cli("run", study := routing_study(tmp_path, at(server, scoring="likelihood"))).text
    assert set(scores_of(study)["score"]) == {100} and "gives no prompt log-probabilities" in said


def test_batches_are_submitted_left_and_collected(tmp_path, serve, monkeypatch):
    monkeypatch.setattr(batch_api, "MOST_REQUESTS", 30)
    server = serve(biased)
    study = routing_study(tmp_path / "batch", at(server, batch=True))
    for _ in range(2):
        assert "still running" in cli("run", study, expect=4).text
        assert [len(server.batch_lines(batch)) for batch in server.batches] == [30, 30, 11]
    server.end_batches(expire_after=25)
    assert "expired" in cli("run", study, expect=4).text
    assert answers_stored(study) == 63 and len(server.batch_lines(server.batches[-1])) == 9
    server.end_batches()
    cli("run", study, "--wait")
    assert len(server.bodies) == 2
    cli("run", plain := routing_study(tmp_path / "plain", at(server)))
    assert scores_of(study).equals(scores_of(plain))


def test_a_batch_file_keeps_under_the_size_limit(tmp_path, serve, monkeypatch):
    monkeypatch.setattr(batch_api, "MOST_BYTES", 5000)
    cli("run", routing_study(tmp_path, at(server := serve(), batch=True)), expect=4)
    assert max(map(len, server.files.values())) <= 5000
    assert sum(len(server.batch_lines(batch)) for batch in server.batches) == 71


def test_a_batch_whose_id_was_never_noted_is_found_and_not_paid_for_twice(tmp_path, serve, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    study = routing_study(tmp_path, at(server := serve(), batch=True))
    with monkeypatch.context() as patch:
        patch.setattr("promptdial.store.answers.Batches.started", interrupted)
        cli("run", study, expect=4)
    server.end_batches()
    cli("run", study)
    assert len(server.batches) == 1
