"""How large the true gap could be, and how many more people would settle it."""

import math
from typing import NamedTuple

import numpy as np

from promptdial.analysis.model_scores import Average, ModelScores
from promptdial.analysis.overall import Comparison
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.equivalence import (
    GUARD_BELOW_PROMPTS,
    people_to_settle,
    ruled_out,
)


class GapBound(NamedTuple):
    """A limit on the true size of one or more gaps."""

    # In points. It is infinite where a group is too small to set any limit.
    ruled_out: float
    # How many a group needs for a verdict either way; 0 if inside the margin.
    more_people: int


def bound_gaps(model: ModelScores, comparisons: list[Comparison]) -> GapBound:
    """The limit that holds for every comparison, on every average that has to pass.

    With no comparisons, it is NaN.
    """
    bounds = []
    for comparison in comparisons:
        for average in model.averages:
            bounds.append(_bound_gap(model, comparison, average))
    if not bounds:
        return GapBound(ruled_out=math.nan, more_people=0)
    return GapBound(
        ruled_out=max(bound.ruled_out for bound in bounds),
        more_people=max(bound.more_people for bound in bounds),
    )


def _bound_gap(
    model: ModelScores,
    comparison: Comparison,
    average: Average,
) -> GapBound:
    scored = ~np.isnan(average.scores)
    in_a = comparison.in_a & scored
    in_b = comparison.in_b & scored
    scores_a = average.scores[in_a]
    scores_b = average.scores[in_b]
    smaller_group = min(len(scores_a), len(scores_b))
    if smaller_group < SMALLEST_GROUP:
        shortfall = SMALLEST_GROUP - smaller_group
        return GapBound(ruled_out=math.inf, more_people=shortfall)

    # A score that rests on few prompts can be a total failure, and a small sample can
    # miss such people.
    usual_prompts_a = np.median(average.prompt_counts[in_a])
    usual_prompts_b = np.median(average.prompt_counts[in_b])
    guarded = min(usual_prompts_a, usual_prompts_b) < GUARD_BELOW_PROMPTS
    item_variance = _item_variance(model, comparison, average)
    limit = ruled_out(scores_a, scores_b, guarded, item_variance)
    margin = model.options.margin
    if limit < margin:
        return GapBound(ruled_out=limit, more_people=0)

    variance_a = scores_a.var(ddof=1)
    variance_b = scores_b.var(ddof=1)
    sd = math.sqrt((variance_a + variance_b) / 2)
    level = float(np.nanmean(average.scores))
    people_needed = people_to_settle(sd, level, margin, comparison.family_size, guarded)
    shortfall = max(1, people_needed - smaller_group)
    return GapBound(ruled_out=limit, more_people=shortfall)


def _item_variance(
    model: ModelScores,
    comparison: Comparison,
    average: Average,
) -> float:
    """The variance of this average's gap that is due to using only some items."""
    if average.task is None:
        return comparison.item_variance
    of_task = model.cube.columns_of(average.task)
    return float(comparison.item_variances[of_task].mean())
