"""A row of the answers table."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from promptdial.core.calls import Exchange
from promptdial.core.records import Outcome

# The reply is stored, but the run stopped before its follow-up, reader or judge.
UNFINISHED = "unfinished"
OUTCOMES = (*(outcome.value for outcome in Outcome), UNFINISHED)
# Only in a production log: a message that nobody rated.
UNRATED = "unrated"


class AnswerRow(NamedTuple):
    """One answer, with what was asked and what became of it."""

    person: str  # in a study of wordings, the wording's name
    model: str
    task: str
    dataset: str
    item: str  # the same for everyone who was given this item, in any wording
    request: str  # in a conversation, the first message
    reply: str  # in a conversation, the last one
    read: str  # what was taken from the reply, and scored
    expected: str
    score: float  # points from 0 to 100; NaN if the answer has no mark
    outcome: str  # one of `OUTCOMES`
    repeat: int = 0
    # Every turn, the first and the last too. It is empty if there was only one.
    conversation: tuple[Exchange, ...] = ()
    read_by: str = ""  # "likelihood", "rules" or "reader"; empty if nothing was read
    judge_reply: str = ""
    error: str = ""  # why the request failed
    # By label, where labels are scored by likelihood. They add up to 1.
    probabilities: Mapping[str, float] = MappingProxyType({})


# The columns with which every answers table starts.
COLUMNS = AnswerRow._fields[: AnswerRow._fields.index("outcome") + 1]
