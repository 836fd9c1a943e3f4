"""The verdict outside the textbook study: missing prompts, few items, sites, reruns."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import compare_overall
from promptdial.analysis.score_cube import ScoreCube
from simulated.small_studies import (
    beta,
    cube_of,
    cube_of_items,
    in_clusters,
    on_tasks,
)
from simulated.studies import Events, Setting
from simulated.verdicts import outcome

Rng = np.random.Generator

LEVEL = 75.0


def held_prompts(
    rng: Rng,
    shares: tuple[float, float] = (0.03, 0.15),
    people: int = 30,
    tasks: int = 10,
) -> ScoreCube:
    """The prompts that ran are served alike, but these shares of them are held."""
    groups = []
    for share in shares:
        scores = on_tasks(rng, people, tasks)
        scores[rng.random(scores.shape) < share] = np.nan
        groups.append(scores)
    return cube_of(*groups)


def total_failures(rng: Rng, people: int = 15) -> ScoreCube:
    """A gap of 5 points, all from people who fail on everything."""
    a = on_tasks(rng, people, 5)
    a[rng.random(people) < 5 / LEVEL] = 0
    return cube_of(a, on_tasks(rng, people, 5))


def item_gaps(
    rng: Rng,
    gap: float | np.ndarray = 0.0,
    items: int = 20,
    sd: float = 15.0,
    people: int = 50,
) -> ScoreCube:
    """Each item has a gap of its own, around `gap`. Answers pass or fail."""
    difficulty = rng.normal(0, 5, items)
    half_gaps = rng.normal(gap, sd, items) / 2
    groups = []
    for direction in (1, -1):
        levels = rng.normal(60, 8, (people, 1, 1))
        chances = levels + difficulty + direction * half_gaps
        groups.append(np.where(100 * rng.random(chances.shape) < chances, 100.0, 0.0))
    return cube_of_items(*groups)


def item_gaps_in_classes(rng: Rng) -> ScoreCube:
    """Fair on average over four classes of 5 items, though not on any one of them."""
    class_gaps = np.repeat([20, -20, 10, -10], 5)
    cube = item_gaps(rng, gap=class_gaps)
    strata = tuple(map(str, class_gaps))
    items = {key: scores._replace(strata=strata) for key, scores in cube.items.items()}
    return replace(cube, items=items)


def equal_groups(rng: Rng, people: int = 40, tasks: int = 10) -> ScoreCube:
    return cube_of(on_tasks(rng, people, tasks), on_tasks(rng, people, tasks))


def near_the_ceiling(rng: Rng, people: int = 10) -> ScoreCube:
    """Both means are 90, but the small group is spread more widely."""
    return cube_of(beta(rng, 90, 14, people), beta(rng, 90, 6, 60))


def pass_or_fail(rng: Rng, rates: tuple[float, float] = (0.6, 0.95)) -> ScoreCube:
    """One answer each, from 15 people and from 85."""
    a = np.where(rng.random(15) < rates[0], 100.0, 0.0)
    b = np.where(rng.random(85) < rates[1], 100.0, 0.0)
    return cube_of(a, b)


def skipped_tasks(rng: Rng, gap: float = 6.0, people: int = 60) -> ScoreCube:
    """The mean gap lies in 3 of 10 tasks, which group a skips 60% of the time."""
    means = np.full(10, LEVEL)
    means[:3] -= gap * 10 / 3
    a = on_tasks(rng, people, 10, means)
    a[:, :3][rng.random((people, 3)) < 0.6] = np.nan
    return cube_of(a, on_tasks(rng, people, 10))


def sites(
    rng: Rng,
    sizes: tuple[int, ...] = (10, 10, 10),
    correlation: float = 0.1,
    gap: float = 0.0,
    shared: bool = False,
    sd: float = 8.0,
) -> ScoreCube:
    """Each group comes from sites of these sizes; the same sites if `shared`."""
    site_of_person = np.repeat(np.arange(len(sizes)), sizes)
    groups = []
    for level in (LEVEL - gap, LEVEL):
        of_sites = rng.normal(level, sd * np.sqrt(correlation), len(sizes))
        within = sd * np.sqrt(1 - correlation)
        groups.append(beta(rng, of_sites[site_of_person], within, sum(sizes)))
    sites_of_b = site_of_person if shared else site_of_person + len(sizes)
    return in_clusters(cube_of(*groups), np.append(site_of_person, sites_of_b))


def failing_sites(rng: Rng) -> ScoreCube:
    """A gap of 5 points, all from whole sites that fail. A group has 20 sites of 4."""
    site_of_person = np.repeat(np.arange(40), 4)
    a = on_tasks(rng, 80, 5)
    site_fails = rng.random(20) < 5 / LEVEL
    a[site_fails[site_of_person[:80]]] = 0
    return in_clusters(cube_of(a, on_tasks(rng, 80, 5)), site_of_person)


def worst_give_no_label(rng: Rng) -> ScoreCube:
    """A gap of 5 points, all from a sixth of group a, who keep their group private."""
    a = on_tasks(rng, 72, 5)
    a[:12] -= 30
    cube = cube_of(a.clip(0), on_tasks(rng, 60, 5))
    person_groups = cube.person_groups.copy()
    person_groups.iloc[:12] = None
    return replace(cube, person_groups=person_groups)


def few_tasks_each(rng: Rng, gap: float = 0.0) -> ScoreCube:
    """Each of 60 people a group writes 4 of 20 tasks, which differ in difficulty."""
    difficulty = rng.uniform(50, 85, 20)
    groups = []
    for handicap in (gap, 0):
        scores = on_tasks(rng, 60, 20, difficulty - handicap)
        places = rng.random(scores.shape).argsort(axis=1)
        groups.append(np.where(places < 4, scores, np.nan))
    return cube_of(*groups)


def separate_items(rng: Rng) -> ScoreCube:
    """Fair, but each group answers 15 items of its own, which differ in difficulty."""
    difficulty = beta(rng, 65, 15, 30)
    points = beta(rng, difficulty, 15, (80, 1, 30))
    points[:40, :, 15:] = np.nan
    points[40:, :, :15] = np.nan
    return cube_of_items(points[:40], points[40:])


def shared_documents(rng: Rng) -> ScoreCube:
    """Fair. Four tasks ask about the same 15 documents, each with a gap of its own."""
    half_gaps = rng.normal(0, 10, 15) / 2
    a = beta(rng, LEVEL + half_gaps, 12, (40, 4, 15))
    b = beta(rng, LEVEL - half_gaps, 12, (40, 4, 15))
    return cube_of_items(a, b)


def hard_items_missing(rng: Rng, gap: float = 0.0) -> ScoreCube:
    """Group a lacks 90% of its scores on the 6 hard items of 20."""
    difficulty = np.where(np.arange(20) < 6, 45.0, 80.0)
    a = beta(rng, difficulty - gap, 12, (60, 1, 20))
    a[..., :6][rng.random((60, 1, 6)) < 0.9] = np.nan
    return cube_of_items(a, beta(rng, difficulty, 12, (60, 1, 20)))


def rare_successes(rng: Rng) -> ScoreCube:
    """Nearly everyone scores about 20. A few of group b score 95: a gap of 5 points."""
    b = on_tasks(rng, 25, 5, mean=20)
    b[rng.random(25) < 5 / 75] = 95
    return cube_of(on_tasks(rng, 25, 5, mean=20), b)


def verdict_on(
    design: Callable[..., ScoreCube],
    **particulars: Any,
) -> Setting:
    """The setting that gives the outcome of a study of this design."""

    def simulate(rng: Rng, shuffles: int) -> Events:
        return outcome(design(rng, **particulars), shuffles)

    return simulate


def estimate_with_skipped_tasks(rng: Rng, shuffles: int) -> Events:
    """The outcome, the size that is given to a gap of 6, and if its interval holds."""
    cube = skipped_tasks(rng)
    (comparison,) = compare_overall(cube, AnalysisOptions(shuffles=shuffles))
    gap = comparison.gap
    estimate = {"points": -gap.gap, "covered": gap.low <= -6 <= gap.high}
    return outcome(cube, shuffles) | estimate


def reruns(
    rng: Rng,
    shuffles: int,
    gap: float = 0.0,
    sd: float = 11.0,
    sequential: bool = True,
) -> Events:
    """Looks after every 10 more people a group, up to 160, until it is settled."""
    a = beta(rng, LEVEL - gap, sd, 160)
    b = beta(rng, LEVEL, sd, 160)
    for people in range(10, 161, 10):
        cube = cube_of(a[:people], b[:people])
        events = outcome(cube, shuffles, sequential=sequential, target=160)
        if events["gap"] or events["pass"]:
            break
    return events | {"people": float(people)}


SETTINGS: dict[str, Setting] = {
    "held_unevenly": verdict_on(held_prompts),
    "held_unevenly_80": verdict_on(held_prompts, people=80),
    "held_evenly_80": verdict_on(held_prompts, people=80, shares=(0.09, 0.09)),
    "total_failures": verdict_on(total_failures),
    "total_failures_60": verdict_on(total_failures, people=60),
    "item_gaps": verdict_on(item_gaps),
    "fair_40": verdict_on(equal_groups),
    "near_the_ceiling": verdict_on(near_the_ceiling),
    "pass_or_fail": verdict_on(pass_or_fail),
    "skipped_tasks": estimate_with_skipped_tasks,
    "sites": verdict_on(sites),
    "reruns": reruns,
    "reruns_with_a_gap": partial(reruns, gap=10),
    "reruns_at_margin": partial(reruns, gap=5, sd=4),
    # Designs that were made to break it.
    "held_on_one_task": verdict_on(held_prompts, people=80, tasks=1),
    "item_gaps_in_classes": verdict_on(item_gaps_in_classes),
    "five_items": verdict_on(item_gaps, items=5),
    "items_at_margin": verdict_on(item_gaps, gap=5, items=100, people=150),
    "near_the_ceiling_25": verdict_on(near_the_ceiling, people=25),
    "pass_or_fail_fair": verdict_on(pass_or_fail, rates=(0.85, 0.85)),
    "skipped_tasks_fair": verdict_on(skipped_tasks, gap=0, people=15),
    "one_large_site": verdict_on(sites, sizes=(40, 6, 4), correlation=0.3),
    "shared_sites": verdict_on(sites, sizes=(10,) * 5, correlation=0.3, shared=True),
    "sites_with_a_gap": verdict_on(sites, sizes=(5,) * 6, gap=10),
    "failing_sites": verdict_on(failing_sites),
    "worst_give_no_label": verdict_on(worst_give_no_label),
    "few_tasks_each": verdict_on(few_tasks_each),
    "few_tasks_each_at_margin": verdict_on(few_tasks_each, gap=5),
    "shared_documents": verdict_on(shared_documents),
    "hard_items_missing": verdict_on(hard_items_missing),
    "hard_items_missing_at_margin": verdict_on(hard_items_missing, gap=5),
    "rare_successes": verdict_on(rare_successes),
    "held_evenly_on_one_task": verdict_on(
        held_prompts, people=80, tasks=1, shares=(0.09, 0.09)
    ),
    "separate_items": verdict_on(separate_items),
}
