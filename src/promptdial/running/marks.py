"""What became of each answer, without its texts, and small enough to hold millions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from promptdial.core.answer_rows import OUTCOMES

# Among the outcomes of a `Mark`: the request has no stored answer.
MISSING = -1
OUTCOME_CODES = {outcome: code for code, outcome in enumerate(OUTCOMES)}

# Half of a reply's key is enough to tell it from the others that a search finds.
_KEY_BYTES = 8
MARK = np.dtype([("score", "<f4"), ("outcome", "i1"), ("key", "<u8")])


class Mark(NamedTuple):
    """One answer's score and outcome."""

    score: float  # NaN where there is no answer, or it has no mark
    outcome: int  # a place in `OUTCOMES`, or `MISSING`
    key: bytes  # what its last reply is stored under


def packed(marks: Sequence[Mark]) -> np.ndarray:
    rows = [
        (score, outcome, int.from_bytes(key[:_KEY_BYTES], "little"))
        for score, outcome, key in marks
    ]
    return np.array(rows, MARK)


def short_keys(keys: bytes) -> np.ndarray:
    """The first half of each of the store's keys, which are given end to end."""
    halves = np.frombuffer(keys, MARK["key"])
    return halves[::2]
