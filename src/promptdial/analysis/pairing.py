"""What a comparison of the same people in two runs needs to know of each run."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.records import Outcome, names_a_judge


def units_of(people: Sequence[str], clusters: pd.Series | None) -> np.ndarray:
    """A name for each person's unit: their cluster or, with none, themselves."""
    cluster_by_person = {} if clusters is None else clusters.dropna().to_dict()
    units = []
    for person in people:
        if person in cluster_by_person:
            units.append(f"cluster {cluster_by_person[person]}")
        else:
            units.append(f"person {person}")
    return np.array(units, str)


def unmarked_shares(cube: ScoreCube) -> np.ndarray:
    """The share of each score's answers that the judge left unmarked.

    It is [people, models, datasets], and NaN where the table has no row.
    """
    answers = np.fmax(cube.values("n"), 1)
    unjudged = cube.values(Outcome.UNJUDGED.value)
    none_counted = np.isnan(unjudged) & ~np.isnan(cube.scores)
    return np.where(none_counted, 0, unjudged / answers)


def judged_datasets(cube: ScoreCube) -> np.ndarray:
    """For each dataset, whether a judge marks it."""
    judges = list(filter(names_a_judge, cube.rows["metric"].unique()))
    by_a_judge = cube.rows["metric"].isin(judges)
    judged_tasks = set(cube.rows.loc[by_a_judge, "task"])
    return np.array([dataset.task in judged_tasks for dataset in cube.datasets], bool)
