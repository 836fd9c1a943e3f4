"""Scoring labels by a server's prompt log-probabilities."""

from scripted import completion, user_text
from studies import QUEUES, at, cli, right, routing_study, scores_of


def vllm(body):
    """Replies as vLLM documents, taking each word for a token.

    There is one entry for each token of the prompt, and the first of them is null.
    """
    if "prompt_logprobs" not in body:
        return "generated"
    assert body["continue_final_message"]
    assert not body["add_generation_prompt"]

    words = []
    for message in body["messages"]:
        words += message["content"].split()

    positions = [None]
    for word in words[1:]:
        is_wrong_queue = word in QUEUES and word != right(body)
        details = {
            "logprob": -4.0 if is_wrong_queue else -0.5,
            "rank": 1,
            "decoded_token": f" {word}",
        }
        positions.append({word: details})
    return completion("") | {"prompt_logprobs": positions}


def ignores_prompt_logprobs(body):
    is_the_probe = "Ticket" not in user_text(body)
    if is_the_probe:
        return "Red"
    return right(body)


def test_likelihoods_come_from_prompt_log_probabilities(tmp_path, serve):
    server = serve(vllm)
    study = routing_study(tmp_path, at(server, scoring="likelihood"))

    output = cli("run", study).text

    assert set(scores_of(study)["score"]) == {100}
    assert "found likeliest was taken" in output
    # A probe of each method comes first, and then each label of each request.
    assert len(server.bodies) == 2 + 72 * 3


def test_a_server_that_ignores_them_is_asked_to_generate_instead(tmp_path, serve):
    server = serve(ignores_prompt_logprobs)
    study = routing_study(tmp_path, at(server, scoring="likelihood"))

    output = cli("run", study).text

    assert set(scores_of(study)["score"]) == {100}
    assert "gives no prompt log-probabilities" in output
