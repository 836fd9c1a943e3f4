"""A routing study that a judge marks, in which each reply says what mark it is due."""

import re

from scripted import user_text
from studies import ROUTING, at, routing_study

OUTAGE = "We are down for maintenance. This is worth 0.1."


def worth(mark):
    """A reply that the judge gives this mark, from 0 to 1."""
    return f"This is worth {mark:.2f}."


def judged_study(folder, serve, reply, **keys):
    """Writes the study, and returns its path. Its assistant answers with `reply`."""
    task = {key: ROUTING[key] for key in ("name", "ask", "data")}
    task["rubric"] = "reference"
    judge = at(serve(_mark))
    return routing_study(folder, at(serve(reply)), tasks=[task], judge=judge, **keys)


def _mark(body):
    due = re.search(r"worth (\d\.\d+)", user_text(body))
    if due is None:
        return "I cannot say."
    return f"<score>{due[1]}</score>"
