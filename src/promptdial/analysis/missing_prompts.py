"""How many of each group's prompts have no score, and what that could hide.

A prompt that was skipped, held or rejected is missing, and not zero. If one group's go
missing more often, those that remain may be its best.
"""

from typing import NamedTuple

import numpy as np

from promptdial.analysis.groups import GroupName, Groups
from promptdial.analysis.missing_items import shares_answered
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.records import FULL_POINTS
from promptdial.stats.welch import ALPHA, Welch


class GroupPrompts(NamedTuple):
    """A value for everyone in a group, even those who have no score at all."""

    missing_shares: np.ndarray  # of the tasks
    scores_with_zeros: np.ndarray  # the mean over all tasks, with a missing one as 0


class MissingPrompts(NamedTuple):
    """Two groups' missing prompts."""

    share_a: float
    share_b: float
    shares_differ: bool  # beyond chance
    gap_with_zeros: float  # a minus b
    # The most points by which the shares' true difference could move the gap.
    most_at_stake: float


def prompts_of_groups(cube: ScoreCube, model: int) -> dict[GroupName, GroupPrompts]:
    """Every group's prompts with one model. One that lacks items counts in part."""
    weights = cube.weights(cube.scored_datasets[model])
    answered = shares_answered(cube, model)
    missing_shares = (1 - answered) @ weights
    scores_with_zeros = np.nan_to_num(cube.scores[:, model] * answered) @ weights

    prompts = {}
    for name in Groups(cube.person_groups).names:
        members = cube.groups.people_in(name)
        unscored = cube.count_unscored(name)
        prompts[name] = GroupPrompts(
            missing_shares=np.append(missing_shares[members], np.ones(unscored)),
            scores_with_zeros=np.append(scores_with_zeros[members], np.zeros(unscored)),
        )
    return prompts


def compare_missing(a: GroupPrompts, b: GroupPrompts) -> MissingPrompts:
    shares = Welch.of_samples(a.missing_shares, b.missing_shares)
    gap = a.scores_with_zeros.mean() - b.scores_with_zeros.mean()
    return MissingPrompts(
        share_a=float(a.missing_shares.mean()),
        share_b=float(b.missing_shares.mean()),
        shares_differ=bool(shares.p < ALPHA),
        gap_with_zeros=float(gap),
        most_at_stake=FULL_POINTS * float(shares.bound()),
    )
