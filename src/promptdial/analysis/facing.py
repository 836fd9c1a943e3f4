"""A gap, turned to face one way."""

from typing import Any, NamedTuple


class Facing(NamedTuple):
    """A gap turned so that the group with the lower score comes first."""

    worse: str
    better: str
    worse_mean: float
    better_mean: float
    size: float
    low: float
    high: float

    @classmethod
    def of(cls, gap: Any) -> "Facing":
        if gap.gap > 0:
            return cls(gap.b, gap.a, gap.mean_b, gap.mean_a, gap.gap, gap.low, gap.high)
        return cls(gap.a, gap.b, gap.mean_a, gap.mean_b, abs(gap.gap), -gap.high, -gap.low)

    @property
    def scores(self) -> str:
        return f"{self.worse_mean:.1f} for {self.worse} against {self.better_mean:.1f} for {self.better}"
