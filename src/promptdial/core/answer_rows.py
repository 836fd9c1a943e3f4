"""A row of the answers table."""

from typing import NamedTuple


class AnswerRow(NamedTuple):
    """One answer, with what was asked and what became of it."""

    person: str  # in a study of wordings, the wording's name
    model: str
    task: str
    dataset: str
    item: str  # the same for everyone who was given this item, in any wording
    request: str
    reply: str
    read: str  # what was taken from the reply, and scored
    expected: str
    score: float  # points from 0 to 100; NaN if the judge gave no mark
    outcome: str
