"""Made-up studies with skewed, tied scores, in which the truth is known."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

PAPER_PEOPLE = 99
# The sizes of the paper's groups, which are named "a", "b" and so on here. Whoever is
# left over is in no group.
PAPER_GROUP_SIZES = {
    "sector": (26, 38, 35),
    "race": (18, 26, 47),
    "education": (17, 40, 42),
    "sex": (47, 52),
    "age": (31, 36, 32),
    "language": (20, 43),
    "nationality": (15, 18, 24, 38),
}
PAPER_TASKS = 25
# Of the paper's 39 datasets, 14 share the first task, and 2 the second.
PAPER_DATASETS_PER_TASK = [14, 2] + [1] * (PAPER_TASKS - 2)
PAPER_TASK_OF_DATASET = np.repeat(range(PAPER_TASKS), PAPER_DATASETS_PER_TASK)

MEAN_SCORE = 70.0
DATASET_SD = 8.0
# The share of a score's variance that is the person's, and so the same on every task.
PERSONAL_SHARE = 0.15
INVALID_PROMPT_SHARE = 0.075

Events = dict[str, bool | float]
"""Whether each thing that is counted happened in one study, or a figure from it."""

Setting = Callable[[np.random.Generator, int], Events]
"""Simulates one study, and analyses it with the given number of shuffles."""


class SimulatedStudy(NamedTuple):
    """The two tables that `analyze` takes."""

    scores: pd.DataFrame
    person_groups: pd.DataFrame


def skewed(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Noise with mean 0 and SD 1, and a long tail of low scores."""
    mean_and_variance = 2  # both are the shape of a gamma distribution with scale 1
    draws = rng.gamma(mean_and_variance, 1, shape)
    return (mean_and_variance - draws) / np.sqrt(mean_and_variance)


def blended(
    personal: np.ndarray,
    personal_share: float,
    rest: np.ndarray,
    rest_share: float,
) -> np.ndarray:
    """Adds two kinds of noise of SD 1, so that each gives its share of the variance."""
    personal_part = np.sqrt(personal_share) * personal
    rest_part = np.sqrt(rest_share) * rest
    return personal_part + rest_part


def numbered(count: int, pattern: str) -> np.ndarray:
    """Names that sort in the order of their numbers."""
    names = [pattern.format(number) for number in range(count)]
    return np.array(names, object)


def as_study(
    scores: np.ndarray,
    person_groups: pd.DataFrame,
    task_of_dataset: np.ndarray,
) -> SimulatedStudy:
    """Makes tables of scores given as [people, models, datasets].

    Rounding to whole points brings ties.
    """
    places = np.indices(scores.shape)
    people, models, datasets = places.reshape(3, -1)
    ids = numbered(len(scores), "p{:04}")
    names = numbered(max(scores.shape[1:]), "{:02}")
    points = scores.clip(0, 100).round()
    tasks = task_of_dataset[datasets]
    columns = {
        "person": ids[people],
        "model": names[models],
        "task": names[tasks],
        "dataset": names[datasets],
        "metric": "accuracy",
        "score": points.ravel(),
    }
    return SimulatedStudy(
        scores=pd.DataFrame(columns).dropna(),
        person_groups=person_groups.set_axis(ids),
    )


def paper_groups(rng: np.random.Generator, scale: int) -> pd.DataFrame:
    """People in groups of the paper's sizes times `scale`.

    The attributes are unrelated.
    """
    columns = {}
    for attribute, sizes in PAPER_GROUP_SIZES.items():
        groups: list[str | None] = []
        for group, size in zip("abcd", sizes):
            groups += [group] * (size * scale)
        left_over = PAPER_PEOPLE * scale - len(groups)
        groups += [None] * left_over
        columns[attribute] = rng.permutation(np.array(groups, object))
    return pd.DataFrame(columns)


def paper_study(
    rng: np.random.Generator,
    gap: float = 0.0,
    spread: float = 1.0,
    failing: float = 0.0,
    tasks: int = PAPER_TASKS,
    scale: int = 1,
    models: int = 7,
) -> SimulatedStudy:
    """A study of the paper's shape.

    The 26 people of one sector are behind by `gap`, in SDs of one dataset. The 15 of
    one nationality have `spread` times the usual SD. A share `failing` of all the
    people score 0 on everything.
    """
    people = PAPER_PEOPLE * scale
    if tasks == PAPER_TASKS:
        task_of_dataset = PAPER_TASK_OF_DATASET
    else:
        task_of_dataset = np.arange(tasks)
    person_groups = paper_groups(rng, scale)

    of_prompt = skewed(rng, people, models, tasks)[..., task_of_dataset]
    of_dataset = skewed(rng, people, models, len(task_of_dataset))
    of_person = skewed(rng, people, 1, 1)
    noise = np.sqrt(0.5) * (of_prompt + of_dataset)
    deviations = blended(of_person, PERSONAL_SHARE, noise, 1 - PERSONAL_SHARE)
    deviations[person_groups["nationality"] == "a"] *= spread
    deviations[person_groups["sector"] == "a"] -= gap

    scores = MEAN_SCORE + DATASET_SD * deviations
    fails_everything = rng.random(people) < failing
    scores[fails_everything] = 0
    invalid_prompts = rng.random((people, 1, tasks)) < INVALID_PROMPT_SHARE
    unscored = invalid_prompts[..., task_of_dataset]
    scores = np.where(unscored, np.nan, scores)
    return as_study(scores, person_groups, task_of_dataset)


def two_groups(
    rng: np.random.Generator,
    gap: float = 0.0,
    people: int = 50,
    tasks: int = PAPER_TASKS,
    sd: float = 4.0,
    by_failures: bool = False,
) -> SimulatedStudy:
    """A study of one model and two groups of `people` each, with composite SD `sd`.

    The first group is behind by `gap` points. With `by_failures`, that is because a few
    of its people score 0.
    """
    everyone = 2 * people
    of_person = skewed(rng, everyone, 1, 1)
    of_task = skewed(rng, everyone, 1, tasks)
    of_task *= np.sqrt(tasks)  # so that its mean over the tasks has an SD of 1
    deviations = blended(of_person, personal_share=0.8, rest=of_task, rest_share=0.2)
    scores = MEAN_SCORE + sd * deviations

    first_group = scores[:people]
    if by_failures:
        fails_everything = rng.random(people) < gap / MEAN_SCORE
        first_group[fails_everything] = 0
    else:
        first_group -= gap

    groups = np.repeat(["a", "b"], people)
    person_groups = pd.DataFrame({"group": groups})
    return as_study(scores, person_groups, np.arange(tasks))
