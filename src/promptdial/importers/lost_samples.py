"""Samples that a log holds without a score, and whether they are too few to matter."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from promptdial.core.omissions import Omission
from promptdial.importers.eval_logs import Answer, SampleSource

# A gap that is off by less than this share of the margin is as good as right.
_NEGLIGIBLE_SHARE_OF_MARGIN = 0.05


@dataclass(frozen=True)
class LostSamples(Omission):
    """Samples without a score. Who lost them is kept out of reports."""

    # The share of each person's score, with one model on one dataset, that they were.
    shares: Mapping[SampleSource, float] = field(
        default_factory=dict, repr=False, hash=False
    )


def shares_lost(
    lost: Iterable[Answer], answers: Iterable[Answer]
) -> dict[SampleSource, float]:
    """Each item counts alike, and so does each of an item's repeats."""
    repeats = Counter((origin._replace(repeat=""), item) for origin, item in answers)
    items = Counter(origin for origin, _ in repeats)
    shares: dict[SampleSource, float] = defaultdict(float)
    for repeat, item in lost:
        origin = repeat._replace(repeat="")
        shares[origin] += 1 / (items[origin] * repeats[origin, item])
    return shares


def _most_points_moved(losses: Sequence[LostSamples], groups: pd.Series) -> float:
    """How far any scores for the lost samples could move a gap on one dataset."""
    sizes = groups.value_counts()
    points: dict[tuple[str, str, str], float] = defaultdict(float)
    for loss in losses:
        for origin, share in loss.shares.items():
            # Someone in no group could belong to the smallest.
            size = sizes.get(groups.get(origin.person), sizes.min())
            points[origin.model, origin.task, origin.dataset] += 100 * share / size
    return max(points.values(), default=0)


def excusing_few(
    omissions: Sequence[Omission], person_groups: pd.DataFrame, margin: float
) -> tuple[Omission, ...]:
    """The omissions, in which lost samples block no pass if they could change none."""
    losses = [
        part
        for part in omissions
        if isinstance(part, LostSamples) and part.could_hide_gap
    ]
    matter = person_groups.empty or not all(
        _most_points_moved(losses, groups) < _NEGLIGIBLE_SHARE_OF_MARGIN * margin
        for _, groups in person_groups.items()
    )
    if matter:
        return tuple(omissions)
    return tuple(
        replace(part, could_hide_gap=False) if part in losses else part
        for part in omissions
    )
