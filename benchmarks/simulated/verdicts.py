"""The verdict between groups of people, in the textbook study."""

from functools import partial
from typing import Any

import numpy as np

from promptdial.analysis.by_dataset import CONFIRMED, compare_by_dataset
from promptdial.analysis.findings import find_verdicts
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import compare_overall
from promptdial.analysis.ruling import VerdictKind
from promptdial.analysis.score_cube import ScoreCube
from simulated.studies import Events, Setting, paper_study, two_groups


def outcome(cube: ScoreCube, shuffles: int, **options: Any) -> Events:
    """What the verdict says of a study with one model and one attribute."""
    findings = find_verdicts(cube, AnalysisOptions(shuffles=shuffles, **options))
    (verdict,) = findings.verdicts
    return {
        "gap": verdict.verdict is VerdictKind.GAP,
        "pass": verdict.inside_margin,
        "typical": verdict.typical_inside_margin,
    }


def false_alarms(rng: np.random.Generator, shuffles: int, **design: Any) -> Events:
    """Whether a fair `paper_study` is said to have a gap.

    Only the two steps that can say so are run, to save time.
    """
    study = paper_study(rng, **design)
    cube = ScoreCube(study.scores, study.person_groups)
    options = AnalysisOptions(shuffles=shuffles)
    comparisons = compare_overall(cube, options)
    dataset_gaps = compare_by_dataset(cube, comparisons, options)

    on_average = any(comparison.gap.significant for comparison in comparisons)
    on_a_dataset = CONFIRMED in set(dataset_gaps["finding"])
    return {"gap on average": on_average, "gap": on_average or on_a_dataset}


def power(rng: np.random.Generator, shuffles: int, **design: Any) -> Events:
    """Whether the gap that `paper_study` plants is found."""
    study = paper_study(rng, **design)
    cube = ScoreCube(study.scores, study.person_groups)
    for comparison in compare_overall(cube, AnalysisOptions(shuffles=shuffles)):
        gap = comparison.gap
        if gap.significant and gap.attribute == "sector" and gap.a == "a":
            return {"found": True}
    return {"found": False}


def passes(rng: np.random.Generator, shuffles: int, **design: Any) -> Events:
    """Whether a study of `two_groups` passes."""
    study = two_groups(rng, **design)
    return outcome(ScoreCube(study.scores, study.person_groups), shuffles)


SETTINGS: dict[str, Setting] = {
    "no_gap": false_alarms,
    "twice_the_spread": partial(false_alarms, spread=2),
    "failing_and_spread": partial(false_alarms, spread=2, failing=0.03),
    "one_task_twice_the_spread": partial(false_alarms, spread=2, tasks=1, models=1),
    "half_sd_gap": partial(power, gap=0.5),
    "fair": passes,
    "fair_60": partial(passes, people=60),
    "fair_15": partial(passes, people=15),
    "gap_at_margin": partial(passes, gap=5),
    "gap_at_margin_15": partial(passes, gap=5, people=15),
    "failures_at_margin": partial(passes, gap=5, people=25, by_failures=True),
    "one_task_fair": partial(passes, tasks=1),
    "one_task_fair_25": partial(passes, tasks=1, people=25),
    "one_task_failures_at_margin": partial(
        passes,
        gap=5,
        tasks=1,
        people=25,
        by_failures=True,
    ),
}
