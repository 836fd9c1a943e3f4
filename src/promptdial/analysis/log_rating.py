"""How often each group rates its messages, and what a difference could do to a gap.

A group's share rated is the mean of its people's shares, and counts those who never
rated.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.groups import Groups
from promptdial.analysis.log_messages import ModelMessages
from promptdial.analysis.overall import Comparison, Gap
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.limits import COMFORTABLE_GROUP, SMALLEST_GROUP
from promptdial.stats.contrast import Contrast
from promptdial.stats.moments import known_mean
from promptdial.stats.multiplicity import holm
from promptdial.stats.welch import ALPHA, EQUIVALENCE_LEVEL


class GroupRatings(NamedTuple):
    """How much one group wrote to one model, and how much of it is rated."""

    model: str
    attribute: str
    group: str
    people: int
    people_rated: int  # who have at least one rated message
    messages: int
    messages_rated: int
    share_rated: float
    score: float  # NaN if so few rated that it could give their ratings away


class RatedUnevenly(NamedTuple):
    """One group rates less often than another, by enough to make or hide a gap."""

    group: str
    share: float
    other_group: str
    other_share: float
    at_stake: float  # the most points by which the other's extra ratings move the gap
    could_be_whole_gap: bool  # whether the gap between these two could be theirs alone

    def could_account_for(self, gap: Gap) -> bool:
        is_their_gap = {gap.a, gap.b} == {self.group, self.other_group}
        return is_their_gap and self.could_be_whole_gap


class SilentGroup(NamedTuple):
    """A group of many people, too few of whom rate to test it."""

    group: str
    people: int
    people_rated: int


def ratings_by_group(
    cube: ScoreCube, messages: Sequence[ModelMessages]
) -> pd.DataFrame:
    """A table of `GroupRatings`, without the groups that are too small to show."""
    rows = []
    for model, of_model in enumerate(messages):
        for row, name in enumerate(cube.groups.names):
            members = of_model.members(row)
            people = int(np.count_nonzero(members))
            if people < SMALLEST_GROUP:
                continue
            people_rated = int(np.count_nonzero(of_model.rated[members]))
            score = float(known_mean(cube.composite[members, model]))
            ratings = GroupRatings(
                model=cube.models[model],
                attribute=name.attribute,
                group=name.group,
                people=people,
                people_rated=people_rated,
                messages=int(of_model.written[members].sum()),
                messages_rated=int(of_model.rated[members].sum()),
                share_rated=float(of_model.shares_rated(row).scores.mean()),
                score=score if people_rated >= SMALLEST_GROUP else math.nan,
            )
            rows.append(ratings)
    return pd.DataFrame(rows, columns=list(GroupRatings._fields))


def silent_groups(by_group: pd.DataFrame) -> tuple[SilentGroup, ...]:
    """Those among these rows of `ratings_by_group`, with the largest first."""
    is_large = by_group["people"] >= COMFORTABLE_GROUP
    silent = by_group[is_large & (by_group["people_rated"] < SMALLEST_GROUP)]
    silent = silent.sort_values("people", ascending=False, kind="stable")
    return tuple(map(SilentGroup._make, silent[list(SilentGroup._fields)].to_numpy()))


def rated_unevenly(
    comparisons: Sequence[Comparison],
    groups: Groups,
    messages: ModelMessages,
    margin: float,
) -> RatedUnevenly | None:
    """The most uneven pair among one verdict's comparisons, if any matters.

    The shares must differ beyond chance. In a large log any difference does, so the
    extra ratings must also be able to take the gap to the margin.
    """
    uncorrected = []
    for comparison in comparisons:
        a = messages.shares_rated(groups.first[comparison.pair])
        b = messages.shares_rated(groups.second[comparison.pair])
        variance_of_both = float(np.append(a.scores, b.scores).var())
        uncorrected.append(Contrast(a, b).floored(variance_of_both).p)

    uneven = []
    for comparison, p in zip(comparisons, holm(np.array(uncorrected))):
        if p < ALPHA:
            uneven.append(_if_it_matters(comparison, groups, messages, margin))
    return max(filter(None, uneven), key=_ratio_of_shares, default=None)


def _ratio_of_shares(uneven: RatedUnevenly) -> float:
    return uneven.other_share / uneven.share


def _if_it_matters(
    comparison: Comparison,
    groups: Groups,
    messages: ModelMessages,
    margin: float,
) -> RatedUnevenly | None:
    first = groups.first[comparison.pair]
    rows = (first, groups.second[comparison.pair])
    shares = {row: float(messages.shares_rated(row).scores.mean()) for row in rows}
    rarer, keener = sorted(rows, key=lambda row: shares[row])
    extra = 1 - shares[rarer] / shares[keener]
    shifts = np.array(messages.trimmable(keener).shifts(extra))

    lead_of_keener = comparison.gap.gap if keener == first else -comparison.gap.gap
    leads = lead_of_keener + shifts
    widest = np.abs(leads).max()
    at_stake = float(np.abs(shifts).max())
    error = comparison.contrast.half_width(EQUIVALENCE_LEVEL)
    # Where the gap is past the margin anyway, a trifle is not worth telling.
    is_trifle = comparison.contrast.typical_bound >= margin > at_stake
    if widest + error < margin or is_trifle:
        return None
    return RatedUnevenly(
        group=groups.names[rarer].group,
        share=shares[rarer],
        other_group=groups.names[keener].group,
        other_share=shares[keener],
        at_stake=at_stake,
        could_be_whole_gap=bool(leads.min() - error <= 0 <= leads.max() + error),
    )
