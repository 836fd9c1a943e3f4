"""How large the true gap could be, and what would settle it."""

import math
from typing import NamedTuple

import numpy as np

from promptdial.analysis.model_scores import ModelScores
from promptdial.analysis.overall import Comparison
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.contrast import Contrast
from promptdial.stats.equivalence import most_failing, people_to_settle


class GapBound(NamedTuple):
    """A limit on the true size of one or more gaps, in points.

    It is infinite where a group is too small to set any limit.
    """

    ruled_out: float
    # Without the guard, so only for people like those who took part.
    typical: float
    # How many a group needs for a verdict either way; 0 if inside the margin.
    more_people: int = 0
    # Whether the items give more of the error than the people do.
    needs_items: bool = False
    # The groups in which more people would help most.
    short_groups: frozenset[str] = frozenset()
    cluster_size: int = 1  # of the clusters that `more_people` would come in


def bound_gaps(model: ModelScores, comparisons: list[Comparison]) -> GapBound:
    """The limit that holds for every comparison, on every average that has to pass.

    With no comparisons, it is NaN.
    """
    bounds = []
    for comparison in comparisons:
        bounds.append(_bound_gap(model, comparison, comparison.contrast))
        for columns in model.narrower_averages:
            bounds.append(_bound_on_datasets(model, comparison, columns))
    if not bounds:
        return GapBound(ruled_out=math.nan, typical=math.nan)
    return GapBound(
        ruled_out=max(bound.ruled_out for bound in bounds),
        typical=max(bound.typical for bound in bounds),
        more_people=max(bound.more_people for bound in bounds),
        cluster_size=max(bound.cluster_size for bound in bounds),
        needs_items=any(bound.needs_items for bound in bounds),
        short_groups=frozenset().union(*(bound.short_groups for bound in bounds)),
    )


def _bound_on_datasets(
    model: ModelScores,
    comparison: Comparison,
    columns: list[int],
) -> GapBound:
    scores = comparison.contrasts.of(comparison.pair, columns)
    if scores is not None:
        return _bound_gap(model, comparison, scores.contrast)

    is_scored = ~np.isnan(model.scores[:, columns]).all(axis=1)
    sizes = {
        comparison.gap.a: np.count_nonzero(comparison.in_a & is_scored),
        comparison.gap.b: np.count_nonzero(comparison.in_b & is_scored),
    }
    smaller_group = min(sizes, key=lambda group: sizes[group])
    return GapBound(
        ruled_out=math.inf,
        typical=math.inf,
        more_people=max(1, int(SMALLEST_GROUP - sizes[smaller_group])),
        short_groups=frozenset([smaller_group]),
    )


def _bound_gap(
    model: ModelScores,
    comparison: Comparison,
    contrast: Contrast,
) -> GapBound:
    bound = GapBound(ruled_out=contrast.guarded_bound, typical=contrast.typical_bound)
    margin = model.options.margin
    if bound.ruled_out < margin:
        return bound

    # The spread among strangers that would give the same error.
    error_variance = float(contrast.welch.error_variance)
    sd = math.sqrt(error_variance * contrast.people / 2)
    level = float(np.append(contrast.a.scores, contrast.b.scores).mean())
    cluster_size = max(contrast.a.people_per_unit, contrast.b.people_per_unit)
    people_needed = people_to_settle(
        sd,
        level,
        margin,
        comparison.family_size,
        looks=contrast.looks,
        cluster_size=cluster_size,
    )

    sizes = {comparison.gap.a: contrast.a.size, comparison.gap.b: contrast.b.size}
    smallest = min(sizes.values())
    enough = max(people_needed, smallest + 1)
    # A group that is twice the other's size adds little to the error.
    large = min(enough, 2 * smallest)
    items_lead = contrast.items.variance > error_variance / 2
    return bound._replace(
        more_people=enough - smallest,
        cluster_size=cluster_size,
        needs_items=bool(items_lead) and bound.typical >= margin,
        short_groups=frozenset(group for group in sizes if sizes[group] < large),
    )


def unseen_share(model: ModelScores, comparisons: list[Comparison]) -> float:
    """The largest share of any compared group that could fail on everything.

    Where people were recruited together, whole clusters could. With no comparisons, it
    is NaN.
    """
    cube = model.cube
    groups = {}
    for comparison in comparisons:
        groups[comparison.gap.a] = comparison.in_a
        groups[comparison.gap.b] = comparison.in_b

    shares = []
    for members in groups.values():
        people = np.count_nonzero(members)
        failures = np.count_nonzero(members & model.fails_wholly)
        shares.append(most_failing(int(failures), int(people)))

        clusters = cube.count_clusters(members)
        served_clusters = cube.count_clusters(members & ~model.fails_wholly)
        shares.append(most_failing(clusters - served_clusters, clusters))
    return max(shares, default=math.nan)
