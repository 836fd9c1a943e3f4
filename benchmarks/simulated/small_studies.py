"""Studies of two groups and one model, built from arrays of Beta-distributed scores."""

from dataclasses import replace

import numpy as np
import pandas as pd

from promptdial.analysis.score_cube import ItemScores, ScoreCube
from simulated.studies import numbered


def beta(
    rng: np.random.Generator,
    mean: float | np.ndarray,
    sd: float,
    shape: int | tuple[int, ...],
) -> np.ndarray:
    """Scores from 0 to 100 with this mean and SD, skewed away from the nearer end."""
    share = np.clip(mean, 1, 99) / 100
    widest_variance = share * (1 - share)
    concentration = np.maximum(widest_variance / (sd / 100) ** 2 - 1, 0.1)
    return 100 * rng.beta(share * concentration, (1 - share) * concentration, shape)


def on_tasks(
    rng: np.random.Generator,
    people: int,
    tasks: int,
    mean: float | np.ndarray = 75.0,
    sd_of_people: float = 3.0,
    sd_of_prompts: float = 8.0,
) -> np.ndarray:
    """Scores [people, tasks], around a level that is each person's own."""
    levels = beta(rng, 75.0, sd_of_people, (people, 1)) - 75.0
    return beta(rng, mean + levels, sd_of_prompts, (people, tasks))


def cube_of(a: np.ndarray, b: np.ndarray) -> ScoreCube:
    """A study of the groups a and b, from scores [people] or [people, tasks].

    NaN is a prompt that was held, and so has no row.
    """
    scores = np.concatenate([a, b])
    scores = scores.reshape(len(scores), -1)
    people, tasks = np.indices(scores.shape).reshape(2, -1)
    ids = numbered(len(scores), "p{:04}")
    names = numbered(scores.shape[1], "t{:02}")
    columns = {
        "person": ids[people],
        "model": "m",
        "task": names[tasks],
        "dataset": names[tasks],
        "metric": "accuracy",
        "score": scores.ravel(),
    }
    groups = np.repeat(["a", "b"], [len(a), len(b)])
    person_groups = pd.DataFrame({"group": groups}, index=ids, dtype=object)
    return ScoreCube(pd.DataFrame(columns).dropna(), person_groups)


def cube_of_items(a: np.ndarray, b: np.ndarray) -> ScoreCube:
    """The same from scores [people, tasks, items], with the items' scores kept."""
    cube = cube_of(np.nanmean(a, axis=2), np.nanmean(b, axis=2))
    points = np.concatenate([a, b])
    items = {}
    for place, task in enumerate(cube.tasks):
        items["m", task, task] = ItemScores(cube.people, points[:, place])
    return replace(cube, items=items)


def in_clusters(cube: ScoreCube, clusters: np.ndarray) -> ScoreCube:
    """The study with a cluster for each person, a's people first."""
    return replace(cube, clusters=pd.Series(clusters, index=cube.person_groups.index))
