"""What the pins of release 1 share: their data files, the comparison, and a scripted assistant."""

import json
import re
import zlib
from pathlib import Path

from ruamel.yaml import YAML
from scripted import completion

FOLDER = Path(__file__).parent
QUEUES = ["billing", "shipping", "returns"]

# A server's address is part of every answer's key, so it cannot hold a port that the system chose.
# This name never resolves. The `server` fixture makes itself the HTTP proxy, and so gets its requests.
ASSISTANT = {"url": "http://assistant.invalid/v1", "model": "scripted"}
JUDGE = {"url": "http://judge.invalid/v1", "model": "marker"}

ROUTING = {
    "name": "routing",
    "ask": "Get the assistant to route the ticket [TEXT] to billing, shipping or returns.",
    "data": "tickets.csv",
    "labels": QUEUES,
}
REFUND = {
    "name": "refund",
    "ask": "Your kettle broke after a week. Find out how to get your money back.",
    "reference": ["30 days", "receipt"],
    "rubric": "reference",
}


def pinned(name):
    """Reads a file of what release 1 did."""
    return YAML(typ="safe").load(FOLDER / "pins" / name)


def assert_holds(released, current):
    """Asserts that every released key still has its value. Further keys are allowed."""
    __tracebackhide__ = True
    changes = []
    for key, value in released.items():
        if key not in current:
            changes.append(f"{key} is gone")
        elif current[key] != value:
            changes.append(f"{key} was {value!r}, and is now {current[key]!r}")
    assert not changes, "\n".join(changes)


def write_study(folder, **keys):
    path = folder / "study.yaml"
    path.write_text(json.dumps(keys, indent=1), encoding="utf-8")
    return path


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def assistant(body):
    """Replies to any request. It serves people who do not say "please" worse, unless it is told to be careful."""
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

    is_favoured = "please" in request.lower() or "careful" in first_message
    success_rate = 0.9 if is_favoured else 0.3
    succeeds = zlib.crc32(request.encode()) % 100 < 100 * success_rate
    ticket = re.search(r"is about (\w+)", request)
    if ticket is None:
        return "Bring the receipt within 30 days." if succeeds else "Ask the shop."
    queue = ticket[1] if succeeds else QUEUES[QUEUES.index(ticket[1]) - 1]
    if body.get("max_tokens") == 1:
        return completion(queue, finish="length")
    return queue


def _judgement(question):
    if "Is it put as a command" in question:
        return "declarative"
    if "Is its grammar correct" in question:
        return "<score>1</score>" if "please" in question.lower() else "<score>0</score>"
    return "<score>0.9</score>" if "Bring the receipt" in question else "<score>0.2</score>"


def _likelihoods(body):
    """Gives vLLM's reply, with a token for each word. The shortest label is the likeliest."""
    words = " ".join(message["content"] for message in body["messages"]).split()
    tokens = [{word: {"logprob": -len(word) / 10, "decoded_token": f" {word}"}} for word in words[1:]]
    return completion("") | {"prompt_logprobs": [None, *tokens]}
