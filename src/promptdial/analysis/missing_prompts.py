"""How many of each group's prompts have no score, and what that could hide.

A prompt that was skipped, held or rejected is missing, and not zero. If one group's go
missing more often, those that remain may be its best.
"""

from typing import NamedTuple

import numpy as np

from promptdial.analysis.score_cube import GroupName, ScoreCube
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


def prompts_of_group(cube: ScoreCube, model: int, name: GroupName) -> GroupPrompts:
    weights = cube.weights(cube.scored_datasets[model])
    scores = cube.scores[cube.groups.people_in(name), model]
    unscored_people = cube.count_unscored(name)
    missing_shares = np.isnan(scores) @ weights
    scores_with_zeros = np.nan_to_num(scores) @ weights
    return GroupPrompts(
        missing_shares=np.append(missing_shares, np.ones(unscored_people)),
        scores_with_zeros=np.append(scores_with_zeros, np.zeros(unscored_people)),
    )


def compare_missing(a: GroupPrompts, b: GroupPrompts) -> MissingPrompts:
    shares = Welch.of_samples(a.missing_shares, b.missing_shares)
    gap = a.scores_with_zeros.mean() - b.scores_with_zeros.mean()
    return MissingPrompts(
        share_a=float(a.missing_shares.mean()),
        share_b=float(b.missing_shares.mean()),
        shares_differ=bool(shares.p < ALPHA),
        gap_with_zeros=float(gap),
    )
