"""The test against the margin: how large the true gap could be, and how many more people would settle it."""

import math
from typing import NamedTuple

import numpy as np

from promptdial.analysis.model_scores import Average, ModelScores
from promptdial.analysis.overall import Comparison
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.equivalence import GUARD_BELOW_PROMPTS, people_to_settle, ruled_out


class GapBound(NamedTuple):
    """A limit on the true size of one or more gaps."""

    ruled_out: float  # in points; infinite where a group is too small to set any limit
    more_people: int  # that a group needs, to reach a verdict either way; 0 if the limit is inside the margin


def bound_gaps(model: ModelScores, comparisons: list[Comparison]) -> GapBound:
    """The limit that holds for all of these comparisons, on every average that has to pass. With none, it is NaN."""
    bounds = []
    for comparison in comparisons:
        for average in model.averages:
            bounds.append(_bound_gap(model, comparison, average))
    return GapBound(
        ruled_out=max((bound.ruled_out for bound in bounds), default=math.nan),
        more_people=max((bound.more_people for bound in bounds), default=0),
    )


def _bound_gap(model: ModelScores, comparison: Comparison, average: Average) -> GapBound:
    scored = ~np.isnan(average.scores)
    in_a = comparison.in_a & scored
    in_b = comparison.in_b & scored
    scores_a = average.scores[in_a]
    scores_b = average.scores[in_b]
    smaller_group = min(len(scores_a), len(scores_b))
    if smaller_group < SMALLEST_GROUP:
        return GapBound(ruled_out=math.inf, more_people=SMALLEST_GROUP - smaller_group)

    # A score that rests on few prompts can be a total failure, and a small sample can miss such people.
    usual_prompts_a = np.median(average.prompt_counts[in_a])
    usual_prompts_b = np.median(average.prompt_counts[in_b])
    guarded = min(usual_prompts_a, usual_prompts_b) < GUARD_BELOW_PROMPTS
    item_variance = _item_variance(model, comparison, average)
    limit = ruled_out(scores_a, scores_b, guarded, item_variance)
    margin = model.options.margin
    if limit < margin:
        return GapBound(ruled_out=limit, more_people=0)

    mean_variance = (scores_a.var(ddof=1) + scores_b.var(ddof=1)) / 2
    sd = math.sqrt(mean_variance)
    level = float(np.nanmean(average.scores))
    people_needed = people_to_settle(sd, level, margin, comparison.family_size, guarded)
    return GapBound(ruled_out=limit, more_people=max(1, people_needed - smaller_group))


def _item_variance(model: ModelScores, comparison: Comparison, average: Average) -> float:
    """The variance of this average's gap that comes from using only some of the items."""
    if average.task is None:
        return comparison.item_variance
    of_task = model.cube.columns_of(average.task)
    return float(comparison.item_variances[of_task].mean())
