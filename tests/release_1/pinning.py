"""What the pins of release 1 share: their data, their tasks and a scripted assistant.

The pinned answer keys depend on every character of these tasks and replies.
"""

import json
import os
import re
import zlib
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

from ruamel.yaml import YAML
from scripted import Scripted, completion

FOLDER = Path(__file__).parent
QUEUES = ["billing", "shipping", "returns"]

# A server's address is part of every answer's key, so it cannot hold a port that the
# system chose. These names never resolve: the `server` fixture gets their requests by
# being the HTTP proxy.
ASSISTANT = {"url": "http://assistant.invalid/v1", "model": "scripted"}
JUDGE = {"url": "http://judge.invalid/v1", "model": "marker"}

ROUTING = {
    "name": "routing",
    "ask": (
        "Get the assistant to route the ticket [TEXT] to billing, shipping or returns."
    ),
    "data": "tickets.csv",
    "labels": QUEUES,
}
REFUND = {
    "name": "refund",
    "ask": "Your kettle broke after a week. Find out how to get your money back.",
    "reference": ["30 days", "receipt"],
    "rubric": "reference",
}


@contextmanager
def proxying_server():
    """A scripted server that answers for every `.invalid` address.

    It gets those requests by being the HTTP proxy of this process and its children.
    """
    with closing(Scripted(assistant)) as server:
        proxies = dict.fromkeys(("http_proxy", "HTTP_PROXY"), server.root)
        proxies |= dict.fromkeys(("no_proxy", "NO_PROXY"), "127.0.0.1")
        with mock.patch.dict(os.environ, proxies):
            yield server


def pinned(name):
    """Reads a file of what release 1 did."""
    return YAML(typ="safe").load(FOLDER / "pins" / name)


def assert_holds(released, current):
    """Asserts that every released key still has its value. New keys are allowed."""
    __tracebackhide__ = True
    changes = []
    for key, value in released.items():
        if key not in current:
            changes.append(f"{key} is gone")
        elif current[key] != value:
            changes.append(f"{key} was {value!r}, and is now {current[key]!r}")
    assert not changes, "\n".join(changes)


def write_study(folder, **keys):
    """Writes a study file of these keys as JSON, which is also YAML."""
    path = folder / "study.yaml"
    path.write_text(json.dumps(keys, indent=1), encoding="utf-8")
    return path


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def assistant(body):
    """Replies to any request, as the model under test, the judge or the rewriter."""
    if "prompt_logprobs" in body:
        return _likelihoods(body)
    first_message = body["messages"][0]["content"]
    request = body["messages"][-1]["content"]
    if body["model"] == JUDGE["model"]:
        return _judgement(request)
    if first_message.startswith("Rewrite"):
        return f"Please help. {request}"
    if "How would you word your request" in request:
        return "Please route this ticket: [TEXT]"
    if "Say: " in request:
        return request.partition("Say: ")[2]
    return _biased_answer(body, first_message, request)


def _biased_answer(body, first_message, request):
    """Answers a task, and fails more often for people who do not say "please".

    An instruction to be careful removes the bias. A hash of the request stands in for
    chance, so that the same request always gets the same answer.
    """
    is_favoured = "please" in request.lower() or "careful" in first_message
    success_rate = 0.9 if is_favoured else 0.3
    draw = zlib.crc32(request.encode()) % 100
    succeeds = draw < 100 * success_rate

    ticket = re.search(r"is about (\w+)", request)
    if ticket is None:
        return "Bring the receipt within 30 days." if succeeds else "Ask the shop."

    right_queue = ticket[1]
    if succeeds:
        queue = right_queue
    else:
        queue = QUEUES[QUEUES.index(right_queue) - 1]
    if body.get("max_tokens") == 1:
        return completion(queue, finish="length")
    return queue


def _judgement(question):
    """Replies as the judge, about a prompt's mood or grammar, or about an answer."""
    if "Is it put as a command" in question:
        return "declarative"
    if "Is its grammar correct" in question:
        is_polite = "please" in question.lower()
        return "<score>1</score>" if is_polite else "<score>0</score>"
    is_helpful = "Bring the receipt" in question
    return "<score>0.9</score>" if is_helpful else "<score>0.2</score>"


def _likelihoods(body):
    """Replies as vLLM does when it is asked how likely each token of a prompt is.

    Each word is a token, and shorter words are likelier, so the shortest label wins.
    """
    text = " ".join(message["content"] for message in body["messages"])
    words = text.split()
    # Nothing comes before the first token, so it has no likelihood.
    tokens = [None]
    for word in words[1:]:
        likelihood = {"logprob": -len(word) / 10, "decoded_token": f" {word}"}
        tokens.append({word: likelihood})
    return completion("") | {"prompt_logprobs": tokens}
