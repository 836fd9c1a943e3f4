"""One model's points on one dataset, laid out by wording and item."""

from collections.abc import Mapping
from enum import Enum, auto
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from promptdial.core.records import FULL_POINTS


class Blindness(Enum):
    """Why equal scores in a wording and in its standard would prove nothing."""

    GUESSING = auto()  # in each of them, so that unequal scores prove nothing either
    USELESS = auto()
    CUT_SHORT = auto()  # many replies in both, by a limit on length


class WordingScores(NamedTuple):
    """One model's points on one dataset, under each wording."""

    model: str
    dataset: str
    wordings: list[str]  # the original first
    points: np.ndarray  # [wordings, items]; NaN where the judge gave no mark
    # What each item asks in the original wording. Items that ask the same count once.
    requests: np.ndarray
    # What each of the points could gain or lose, if unsettled replies were read.
    gains: np.ndarray | float = 0.0
    losses: np.ndarray | float = 0.0
    # What each wording is compared with, unless all are compared with the first.
    standards: Mapping[str, str] | None = None
    # [wordings, items]: which items each wording has, unless each has them all.
    asked: np.ndarray | None = None
    turns: np.ndarray | None = None  # like `points`, the messages that each item took
    # The wordings that can show nothing beside their standard, and why.
    uninformative_in: Mapping[str, Blindness] = MappingProxyType({})
    # Like `points`, the share of each item's requests that failed, and so scored 0.
    failures: np.ndarray | float = 0.0

    @property
    def compared(self) -> list[tuple[int, int]]:
        """The rows of each standard and of a wording that is compared with it."""
        standards = self.standards or dict.fromkeys(self.wordings[1:], self.wordings[0])
        row_of = self.wordings.index
        return [(row_of(standards[name]), row_of(name)) for name in standards]

    def is_uninformative(self, wording: str) -> bool:
        """Whether equal scores would show nothing: in this wording, or in every one."""
        compared = {self.wordings[row] for _, row in self.compared}
        in_every_one = compared <= self.uninformative_in.keys()
        return in_every_one or wording in self.uninformative_in

    def paired(self, standard: int, row: int) -> np.ndarray:
        """For each item, whether it was asked in both wordings."""
        if self.asked is None:
            return np.ones(len(self.requests), bool)
        return np.asarray(self.asked[standard] & self.asked[row])

    @property
    def forfeited(self) -> np.ndarray:
        """Like `points`, the most that answers to the failed requests could add."""
        return FULL_POINTS * np.broadcast_to(self.failures, self.points.shape)

    def figures(self) -> np.ndarray:
        """The points, gains, losses and turns, as one array [4, wordings, items]."""
        turns = 1.0 if self.turns is None else self.turns
        parts = np.broadcast_arrays(self.points, self.gains, self.losses, turns)
        return np.array(parts, float)
