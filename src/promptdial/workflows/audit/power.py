"""The figures of a plan: what a study could find, and how many people a pass takes."""

import math
from dataclasses import replace
from typing import NamedTuple

from promptdial.analysis.options import AnalysisOptions
from promptdial.stats.equivalence import people_to_settle
from promptdial.stats.planning import Design, Spread, detectable_gap, people_to_pass
from promptdial.workflows.audit.assumed_spread import Cases, Expectation
from promptdial.workflows.audit.designs import AttributeDesign

# The formulas are near the verdict's real power, and not exactly on it.
_SLACK = 1.1


class Estimate(NamedTuple):
    """A likely figure, and the range that the true one should lie in."""

    likely: float
    low: float
    high: float

    @classmethod
    def of(cls, likely: float, others: list[float]) -> "Estimate":
        return cls(likely, min(likely, *others) / _SLACK, max(likely, *others) * _SLACK)


def gap_found(cases: Cases[Expectation], design: Design) -> Estimate:
    """The smallest gap that 80% of studies would find."""
    gaps = []
    for expectation in cases:
        gaps += _with_either_behind(expectation.spread, design)
    return Estimate.of(_harder_gap(cases.likely.spread, design), gaps)


def _with_either_behind(spread: Spread, design: Design) -> list[float]:
    swapped = replace(design, n_a=design.n_b, n_b=design.n_a)
    return [detectable_gap(spread, design), detectable_gap(spread, swapped)]


def _harder_gap(spread: Spread, design: Design) -> float:
    return max(_with_either_behind(spread, design))


def gaps_with_twice(expectation: Expectation, design: Design) -> dict[str, float]:
    """The likely detectable gap with twice the people, tasks, items or repeats.

    The last two are left out where the study has none to add to.
    """
    spread = expectation.spread

    def with_half_of(variance: float, more_items: bool) -> float:
        left = spread.variance - variance / 2
        share_left = left / spread.variance if spread.variance else 1 / 2
        of_items = spread.of_items
        if more_items:
            of_items = of_items._replace(
                variance=of_items.variance / 2, df=2 * of_items.df
            )
        growth = spread.growth * share_left
        halved = spread._replace(variance=left, growth=growth, of_items=of_items)
        return _harder_gap(halved, design)

    gaps = {
        "people": _harder_gap(spread, design.resized(2 * design.n_a, 2 * design.n_b)),
        "tasks": with_half_of(expectation.by_tasks, more_items=True),
    }
    if expectation.by_items or spread.of_items.variance:
        gaps["items"] = with_half_of(expectation.by_items, more_items=True)
    if expectation.by_repeats:
        gaps["repeats"] = with_half_of(expectation.by_repeats, more_items=False)
    return gaps


def people_for_a_pass(
    cases: Cases[Expectation],
    planned: AttributeDesign,
    options: AnalysisOptions,
    tasks: int,
    guarded: bool,
) -> Estimate:
    """How many people a group needs for a fair model to pass in 80% of studies."""
    # The guard is harder on a higher level, whatever the spread.
    levels = sorted(expectation.spread.level for expectation in cases)
    people = []
    for expectation, level in zip(cases, levels):
        spread = _deciding(expectation.spread, options)._replace(level=level)
        needed = people_to_pass(
            spread,
            planned.design,
            planned.groups,
            options.margin,
            guarded,
            tasks_to_pass=tasks if options.per_task else 1,
        )
        people.append(needed)
    return Estimate.of(Cases(*people).likely, people)


def people_for_any_verdict(
    spread: Spread,
    design: Design,
    options: AnalysisOptions,
) -> int:
    """How many people a group needs for no result to be inconclusive."""
    sd = _deciding(spread, options).sd * math.sqrt(design.design_effect(spread))
    return people_to_settle(
        sd,
        spread.level,
        options.margin,
        design.comparisons,
        looks=design.looks,
        cluster_size=design.unit,
    )


def _deciding(spread: Spread, options: AnalysisOptions) -> Spread:
    """The spread of the score that must be inside the margin."""
    if not options.per_task:
        return spread
    return spread._replace(variance=max(spread.variance, spread.of_noisiest_task))
