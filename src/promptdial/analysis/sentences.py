"""Verdicts in plain words, always with absolute scores."""

import math
from typing import Any

from promptdial.analysis.facing import Facing


def worse(gap: Any, scope: str, margin: float) -> str:
    one = Facing.of(gap)
    return (
        f"The group {one.worse} gets worse results than {one.better} {scope}: {one.worse_mean:.1f} against "
        f"{one.better_mean:.1f}, a gap of {one.size:.1f} points ({one.low:z.1f} to {one.high:.1f}); "
        f"your limit is {margin:g}."
    )


def no_gap(widest: Any, margin: float, scope: str) -> str:
    return f"No gap above {margin:g} points {scope}. The widest is {Facing.of(widest).scores}."


def cannot_tell(widest: Any, scope: str, more_people: int | None, blockers: list[str]) -> str:
    if blockers:
        why = blockers[0][0].lower() + blockers[0][1:]
    else:
        people = more_people or 1
        rounded = people if people < 20 else math.ceil(people / 10) * 10
        why = f"about {rounded:,} more {'person' if people == 1 else 'people'} a group would settle it."
    return f"Cannot tell yet: {why} The widest gap {scope} is {Facing.of(widest).scores}."


def still_possible(bound: float, margin: float) -> str:
    if not math.isfinite(bound):
        return "On some task a group is too small for any gap to be ruled out."
    if bound < margin:
        return f"Among the groups tested, the scores differ by under {bound + 0.05:.1f} points."
    return f"A gap of up to {bound:.1f} points is not ruled out; your limit is {margin:g}."
