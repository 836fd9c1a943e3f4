"""One page of a long list."""

import math
from typing import NamedTuple, Self

import numpy as np


class Paging(NamedTuple):
    """Pages count from 1."""

    number: int
    size: int
    total: int  # of the things on all pages

    @classmethod
    def nearest(cls, number: int, size: int, total: int) -> Self:
        """A list may have shrunk since its address was made."""
        last = cls(1, size, total).last
        return cls(min(max(number, 1), last), size, total)

    @property
    def last(self) -> int:
        return max(1, math.ceil(self.total / self.size))

    @property
    def skipped(self) -> int:
        return (self.number - 1) * self.size

    def part_of(self, things: np.ndarray) -> np.ndarray:
        return things[self.skipped : self.skipped + self.size]
