"""Scoring labels in one call, by the likeliest tokens after the prefill."""

import math

import pytest
from scripted import completion, error, user_text
from studies import (
    QUEUES,
    ROUTING,
    at,
    biased,
    cli,
    edit,
    results_of,
    right,
    routing_study,
    scores_of,
    stored,
)

from promptdial.core.calls import Answer, CallSettings
from promptdial.models.endpoint.first_tokens import (
    learn_first_tokens,
    likeliest_label,
    read_next_token,
)
from promptdial.store.database import Database

SETTINGS = CallSettings(
    continuations=("billing", "shipping"),
    first_tokens=(" billing", " ship"),
)


def listing(logprobs):
    """A completion of one token, which lists these."""
    listed = [{"token": token, "logprob": value} for token, value in logprobs.items()]
    reply = completion(listed[0]["token"], "length")
    reply["choices"][0]["logprobs"] = {"content": [{"top_logprobs": listed}]}
    return reply


def is_a_probe(body):
    return "Ticket" not in user_text(body)


def lists_tokens(body):
    """Follows the prefill, and finds the right queue likeliest."""
    if not body.get("logprobs"):
        return "Red" if is_a_probe(body) else right(body)
    assert body["messages"][-1] == {"role": "assistant", "content": "The queue is"}
    best = "billing" if is_a_probe(body) else right(body)
    others = {f" {queue}": -3.0 for queue in QUEUES if queue != best}
    return listing({" the": -1.0, f" {best}": -2.0, **others})


def instead_of_tokens(make_reply):
    def script(body):
        return make_reply() if body.get("logprobs") else lists_tokens(body)

    return script


def chosen(logprobs):
    return likeliest_label(SETTINGS, read_next_token(listing(logprobs)))


def test_each_cell_is_one_call_and_the_budget_counts_it_so(tmp_path, serve):
    server = serve(lists_tokens)
    model = at(server, scoring="likelihood")
    # Three prompts a cell, one for each label, would take over 5,000 tokens.
    study = routing_study(tmp_path, model, budget={"calls": 72, "tokens": 2500})

    output = cli("run", study).text
    cli("run", study)

    assert set(scores_of(study)["score"]) == {100}
    assert "found likeliest was taken" in output
    assert "first tokens" in results_of(study)["models"]["m"]["labels"]
    assert len(server.bodies) == 2 + 72  # with a probe of each method


def test_a_plan_counts_the_prompt_once(tmp_path, serve):
    server = serve(lists_tokens)
    priced = at(server, price={"input": 1000, "output": 0}, max_tokens=1)
    study = routing_study(tmp_path, priced)
    generated = cli("plan", study).text

    edit(study, models={"m": priced | {"scoring": "likelihood"}})

    assert cli("plan", study).text.splitlines()[:4] == generated.splitlines()[:4]
    assert server.bodies == []


@pytest.mark.parametrize(
    "make_reply",
    [
        pytest.param(lambda: "billing", id="ignores logprobs"),
        pytest.param(lambda: error(400, "No logprobs here"), id="rejects them"),
        pytest.param(lambda: error(500, "No prefill here"), id="fails on them"),
        pytest.param(
            lambda: listing({"The": -0.1, "billing": -3, " billing": -12}),
            id="ignores the prefill",
        ),
        pytest.param(
            lambda: listing({"<think>": 0.0} | {f" {queue}": -15 for queue in QUEUES}),
            id="thinks first",
        ),
    ],
)
def test_a_server_that_cannot_do_it_generates_for_everyone(tmp_path, serve, make_reply):
    server = serve(instead_of_tokens(make_reply))
    study = routing_study(tmp_path, at(server, scoring="likelihood", retries=1))

    output = cli("run", study).text

    cells = [body for body in server.bodies if not is_a_probe(body)]
    assert set(scores_of(study)["score"]) == {100}
    assert "generated and matched for routing" in output
    assert not any("logprobs" in body for body in cells)


def test_labels_with_one_first_word_are_generated_for_that_task(tmp_path, serve):
    server = serve(lists_tokens)
    task = ROUTING | {"labels": [*QUEUES, "billing error"]}
    study = routing_study(tmp_path, at(server, scoring="likelihood"), tasks=[task])

    output = cli("run", study).text

    assert "generated and matched for routing" in output
    assert not any("logprobs" in body for body in server.bodies)


def test_a_store_of_format_1_keeps_its_method(tmp_path, serve):
    server = serve(lists_tokens)
    study = routing_study(tmp_path, at(server))
    cli("run", study)
    database = Database(study.with_suffix(".sqlite"))
    database.set_fact(f"likelihoods server {server.url} scripted {{}}", False)
    database.close()

    edit(study, models={"m": at(server, scoring="likelihood")})
    output = cli("run", study).text

    assert len(server.bodies) == 72
    assert "generated and matched" in output
    assert stored(study, "SELECT * FROM answers WHERE likelihoods NOT NULL") == []


def test_a_baseline_of_generated_labels_is_not_set_against_them(tmp_path, serve):
    server = serve(biased)
    earlier = routing_study(tmp_path / "earlier", at(server))
    cli("run", earlier)
    server.reply = lists_tokens
    study = routing_study(tmp_path / "now", at(server, scoring="likelihood"))

    baseline = earlier.parent / "results/scores.csv"
    output = cli("check", study, "--baseline", baseline, expect=3).text

    assert "Save a new baseline" in " ".join(output.split())


def test_a_label_outside_the_list_loses_to_one_inside_it():
    answer = chosen({" the": -0.1, " ship": -9.0})

    assert answer.text == "shipping"
    assert answer.logprobs == (-math.inf, -9.0)


def test_no_label_in_the_list_is_no_answer():
    assert chosen({" the": -0.1, " b": -3.0}) == Answer(tokens_in=20, tokens_out=3)


def test_another_case_or_spacing_counts_only_where_no_label_is_listed():
    assert chosen({"Ship": -0.1, " BILLING": -3.0}).text == "shipping"
    assert chosen({"Ship": -0.1, " billing": -3.0}).text == "billing"


def test_a_tie_goes_as_the_server_orders_it():
    assert chosen({" ship": -1.0, " billing": -1.0}).text == "shipping"


def test_impossible_tokens_are_not_listed():
    assert chosen({" ship": None, " billing": math.nan}).text == ""


def copier(vocabulary):
    """A model that starts the line it is told to copy, and also lists the token "a"."""

    def next_tokens(question):
        label = question.splitlines()[-1].removeprefix("It is")
        starts = [token for token in vocabulary if label.startswith(token)]
        return {max(starts, key=len): -0.5, " a": -2.0}

    return next_tokens


@pytest.mark.parametrize(
    ("labels", "tokens"),
    [
        (["refund", "account"], (" ref", " account")),
        (["refund", "referral"], ()),
        (["1", "2"], ()),  # a digit's space is a token of its own
    ],
)
def test_first_tokens_are_learnt_if_they_differ(labels, tokens):
    model = copier([" ", " a", " account", " re", " ref"])

    assert learn_first_tokens("It is", labels, model) == tokens


def test_a_rare_longer_token_does_not_tell_two_labels_apart():
    def begins_both_alike(question):
        return {" ref": -0.1, " refer": -9.0}

    assert learn_first_tokens("It is", ["refund", "referral"], begins_both_alike) == ()
