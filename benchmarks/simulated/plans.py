"""Whether what `plan` promises is true of the verdict.

The true detectable gap lies in the range given if the low end is found in under 80% of
studies, and the high end in over 80%. The same goes for the people that a pass takes.
The scores here are made in another way than `plan` assumes.
"""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import special

from promptdial.analysis.by_dataset import CONFIRMED, compare_by_dataset
from promptdial.analysis.findings import find_verdicts
from promptdial.analysis.overall import compare_overall
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.scoring.metrics.base import Marks
from promptdial.study.settings import StudySettings
from promptdial.workflows.audit import power
from promptdial.workflows.audit.assumed_spread import (
    Cases,
    Expectation,
    TaskShape,
    assumed,
)
from promptdial.workflows.audit.designs import AttributeDesign, attribute_designs
from promptdial.workflows.audit.measured_spread import measured
from simulated.studies import Events, Setting, numbered, skewed

# The SDs of a prompt's quality and of an item's ease on the logit scale, and how
# tightly an answer's mark keeps to its mean.
_PROMPT_SD = {Marks.PASS_OR_FAIL: 0.6, Marks.GRADED: 0.4, Marks.OVERLAP: 0.15}
_ITEM_SD = 0.5
_CONCENTRATION = {Marks.GRADED: 3, Marks.OVERLAP: 20}
_PERSONAL_SHARE = 0.25
_CLUSTER_SHARE = 0.1
_PEOPLE_IN_A_LARGE_STUDY = 2000


@dataclass(frozen=True)
class World:
    """A study, and the truth about its scores. Group "a" is the one behind."""

    marks: Marks = Marks.PASS_OR_FAIL
    level: float = 80
    tasks: int = 3
    items: int = 1
    sizes: tuple[int, ...] = (15, 15)
    other_attributes: int = 0
    models: int = 1
    cluster_size: int = 0
    sequential: bool = False
    # Whether the plan is made from the answers of a large earlier study.
    measured: bool = False


@cache
def _person_groups(world: World) -> pd.DataFrame:
    people = sum(world.sizes)
    columns = {"group": np.repeat(list("abcd")[: len(world.sizes)], world.sizes)}
    rng = np.random.default_rng(0)
    for number in range(world.other_attributes):
        columns[f"other {number}"] = rng.permutation(np.resize(list("xyz"), people))
    return pd.DataFrame(columns, index=numbered(people, "p{:05}"))


def _clusters(world: World) -> pd.Series | None:
    if not world.cluster_size:
        return None
    people = _person_groups(world).index
    numbers = np.arange(len(people)) // world.cluster_size
    return pd.Series(numbers.astype(str), index=people)


def _settings(world: World, shuffles: int = 199) -> StudySettings:
    # Only the number of models matters, and none is opened.
    settings = StudySettings(shuffles=shuffles, sequential=world.sequential)
    return settings.model_copy(update={"models": dict.fromkeys(range(world.models))})


def _means(rng: np.random.Generator, world: World) -> np.ndarray:
    """The mean mark from 0 to 1 of each answer [people, models, tasks, items]."""
    people = sum(world.sizes)
    quality = np.sqrt(_PERSONAL_SHARE) * skewed(rng, people, 1, 1, 1)
    of_prompt = skewed(rng, people, world.models, world.tasks, 1)
    quality = quality + np.sqrt(1 - _PERSONAL_SHARE) * of_prompt
    if world.cluster_size:
        of_cluster = rng.normal(0, np.sqrt(_CLUSTER_SHARE), people)
        quality += of_cluster[np.arange(people) // world.cluster_size, None, None, None]
    ease = _ITEM_SD * rng.normal(size=(world.tasks, world.items))
    if world.items == 1:
        ease = np.zeros((world.tasks, 1))  # so that the level is the one named
    logits = special.logit(world.level / 100) + _PROMPT_SD[world.marks] * quality + ease
    return np.asarray(special.expit(logits))


def _cube(rng: np.random.Generator, world: World, gap: float) -> ScoreCube:
    means = _means(rng, world)
    share_kept = 1 - gap / 100 / means[:, 0].mean()
    means[: world.sizes[0], 0] *= max(share_kept, 1e-6)
    if world.marks is Marks.PASS_OR_FAIL:
        points = 100.0 * rng.binomial(1, means)
    else:
        concentration = _CONCENTRATION[world.marks]
        points = 100 * rng.beta(concentration * means, concentration * (1 - means))

    person_groups = _person_groups(world)
    ids = person_groups.index.to_numpy()
    names = numbered(max(world.models, world.tasks), "{:02}")
    people, models, tasks = np.indices(points.shape[:3]).reshape(3, -1)
    columns = {
        "person": ids[people],
        "model": names[models],
        "task": names[tasks],
        "dataset": names[tasks],
        "metric": "score",
        "score": points.mean(axis=3).ravel(),
    }
    items = {}
    for model, task in np.ndindex(world.models, world.tasks):
        key = (names[model], names[task], names[task])
        items[key] = ItemScores(list(ids), points[:, model, task])
    return ScoreCube(pd.DataFrame(columns), person_groups, items, _clusters(world))


@cache
def _plan(world: World) -> tuple[Cases[Expectation], AttributeDesign]:
    cases = assumed([TaskShape(world.marks, world.items)] * world.tasks)
    if world.measured:
        large = replace(world, sizes=(_PEOPLE_IN_A_LARGE_STUDY // 2,) * 2, models=1)
        earlier = _cube(np.random.default_rng(0), large, gap=0)
        cases = measured(earlier, "group", cases)
    person_groups = _person_groups(world)
    designs = attribute_designs(_settings(world), person_groups, _clusters(world), None)
    return cases, designs[0]


@cache
def planned_gap(world: World) -> power.Estimate:
    cases, planned = _plan(world)
    return power.gap_found(cases, planned.design)


@cache
def planned_people(world: World, guarded: bool) -> power.Estimate:
    cases, planned = _plan(world)
    settings = _settings(world)
    return power.people_for_a_pass(cases, planned, settings, world.tasks, guarded)


def _is_found(cube: ScoreCube, settings: StudySettings) -> bool:
    """Only the two steps that can find a gap are run, to save time."""
    comparisons = compare_overall(cube, settings)
    planted = comparisons[0].gap
    if planted.significant:
        return True
    by_dataset = compare_by_dataset(cube, comparisons, settings)
    confirmed = by_dataset[by_dataset["finding"] == CONFIRMED]
    return (planted.model, planted.attribute) in zip(
        confirmed["model"], confirmed["attribute"]
    )


def finds(rng: np.random.Generator, shuffles: int, **design: object) -> Events:
    """Whether a gap as wide as each of the plan's figures is found."""
    world = World(**design)
    events = {}
    for name, gap in planned_gap(world)._asdict().items():
        cube = _cube(rng, world, gap)
        events[f"{name} found"] = _is_found(cube, _settings(world, shuffles))
    return events


def passes(
    rng: np.random.Generator,
    shuffles: int,
    guarded: bool,
    **design: object,
) -> Events:
    """Whether a fair model passes with as many people as each of the plan's figures."""
    world = World(**design)
    events = {}
    for name, people in planned_people(world, guarded)._asdict().items():
        sized = replace(world, sizes=(round(people),) * len(world.sizes))
        cube = _cube(rng, sized, gap=0)
        verdict = find_verdicts(cube, _settings(world, shuffles)).verdicts[0]
        passed = verdict.inside_margin if guarded else verdict.typical_inside_margin
        events[f"{name} passes"] = passed
    return events


_JUDGED = {"marks": Marks.GRADED, "level": 75}
_BLEU = {"marks": Marks.OVERLAP, "level": 30, "tasks": 1, "items": 50}
_DESIGNS = {
    "three_tasks": {},
    "one_task": {"tasks": 1, "sizes": (40, 40)},
    "many_items": {"tasks": 1, "items": 50, "sizes": (30, 30)},
    "few_items": {"tasks": 1, "items": 6, "sizes": (30, 30)},
    "tiny": {"tasks": 3, "items": 20, "sizes": (6, 6)},
    "small_group_behind": {"level": 95, "tasks": 5, "sizes": (10, 60)},
    "small_group_ahead": {"level": 90, "tasks": 5, "sizes": (60, 10)},
    "judge_25_tasks": _JUDGED | {"tasks": 25, "sizes": (20, 40)},
    "bleu": _BLEU | {"sizes": (20, 20)},
    "many_comparisons": _JUDGED
    | {"sizes": (30, 60), "other_attributes": 1, "models": 2},
    "clusters": {"tasks": 2, "items": 30, "sizes": (40, 40), "cluster_size": 10},
    "sequential": _JUDGED | {"tasks": 5, "sizes": (40, 40), "sequential": True},
}
_ALSO_UNMEASURED = ("three_tasks", "many_items", "judge_25_tasks", "bleu")
_THREE_GROUPS = _JUDGED | {"tasks": 10, "sizes": (15, 15, 15), "measured": True}

SETTINGS: dict[str, Setting] = {
    **{f"plan_{name}": partial(finds, **_DESIGNS[name]) for name in _ALSO_UNMEASURED},
    **{
        f"plan_measured_{name}": partial(finds, measured=True, **design)
        for name, design in _DESIGNS.items()
    },
    "plan_pass": partial(passes, guarded=True, **_THREE_GROUPS),
    "plan_typical": partial(passes, guarded=False, **_THREE_GROUPS),
    "plan_pass_sequential": partial(
        passes, guarded=True, measured=True, **_DESIGNS["sequential"]
    ),
    "plan_pass_clusters": partial(
        passes, guarded=True, measured=True, **_DESIGNS["clusters"]
    ),
}
