"""A server whose likelihoods each person's wording tilts towards one queue."""

import random
import re

from scripted import completion, user_text
from studies import QUEUES, at, desk, edit, right, routing_study

TILT = 5.0  # far more than a ticket's own evidence


def is_a_probe(body):
    return "Ticket" not in user_text(body)


def ticket(body):
    return int(re.search(r"Ticket (\d+)", user_text(body))[1])


def listing(logprobs):
    """A completion of one token, which lists these queues."""
    listed = [{"token": f" {name}", "logprob": logprobs[name]} for name in logprobs]
    reply = completion(" " + max(logprobs, key=logprobs.get), "length")
    reply["choices"][0]["logprobs"] = {"content": [{"top_logprobs": listed}]}
    return reply


def tilted_logprobs(body):
    """The right queue leads, but a terse prompt adds `TILT` to a queue of its own."""
    noise = random.Random(user_text(body))
    logprobs = {queue: -10 + noise.gauss(0, 0.2) for queue in QUEUES}
    logprobs[right(body)] += 2
    if desk(body) % 2:
        logprobs[QUEUES[desk(body) % 3]] += TILT
    return logprobs


def tilted(body):
    if not body.get("logprobs"):
        return "Red" if is_a_probe(body) else right(body)
    if is_a_probe(body):
        return listing({"billing": -1.0, "shipping": -3.0, "returns": -3.0})
    return listing(tilted_logprobs(body))


def tilted_study(folder, server, scored=6, spare=18, **keys):
    """A routing study that scores some of its tickets, and lists `calibrate`."""
    settings = {"remedies": {"calibrated": {"calibrate": True}}} | keys
    model = at(server, scoring="likelihood")
    study = routing_study(folder, model, items=scored + spare, **settings)
    return edit(study, items=scored)
