"""The table of scores as arrays: people by models by datasets, with each person's groups."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.stats.moments import known_mean


class ItemScores(NamedTuple):
    people: list[str]
    points: np.ndarray  # [people, items]
    pool: int = 0  # the full number of items, where these were sized from a pilot


class Groups:
    """Every label of every attribute as a row of `members`, and the pairs of rows that are compared."""

    def __init__(self, labels: pd.DataFrame) -> None:
        self.person_groups = labels
        self.attributes = [str(name) for name in labels.columns]
        self.names = [(name, label) for name in self.attributes for label in sorted(labels[name].dropna().unique())]
        rows = [(labels[name] == label).to_numpy(float) for name, label in self.names]
        self.members = np.array(rows).reshape(len(rows), len(labels))
        pairs = [pair for name in self.attributes for pair in combinations(self.rows(name), 2)]
        self.first, self.second = np.array(pairs, int).reshape(-1, 2).T

    def rows(self, attribute: str) -> np.ndarray:
        return np.array([row for row, (name, _) in enumerate(self.names) if name == attribute], int)

    def pairs(self, attribute: str) -> np.ndarray:
        return np.flatnonzero(np.isin(self.first, self.rows(attribute)))

    def describe(self, pair: int | np.integer) -> dict[str, str]:
        (attribute, a), (_, b) = self.names[self.first[pair]], self.names[self.second[pair]]
        return {"attribute": attribute, "a": a, "b": b}


@dataclass
class ScoreCube:
    """`rows` has the columns of scores.csv, and `labels` a row per person. Sorting makes their order irrelevant."""

    rows: pd.DataFrame
    person_groups: pd.DataFrame
    items: Mapping[tuple[str, str, str], ItemScores] = field(default_factory=dict)  # by model, task and dataset

    def __post_init__(self) -> None:
        self.people: list[str] = sorted(self.rows["person"].unique())
        self.models: list[str] = sorted(self.rows["model"].unique())
        self.datasets: list[tuple[str, str]] = sorted(set(zip(self.rows["task"], self.rows["dataset"])))
        self.tasks: list[str] = sorted({task for task, _ in self.datasets})
        self.groups = Groups(self.person_groups.reindex(self.people))
        self.scores = self.values("score")

    @cached_property
    def _places(self) -> tuple[np.ndarray, ...]:
        columns = {dataset: place for place, dataset in enumerate(self.datasets)}
        return (
            pd.Index(self.people).get_indexer(self.rows["person"]),
            pd.Index(self.models).get_indexer(self.rows["model"]),
            np.array([columns[dataset] for dataset in zip(self.rows["task"], self.rows["dataset"])], int),
        )

    def values(self, column: str) -> np.ndarray:
        """One column of the table as [people, models, datasets]; NaN where there is none."""
        array = np.full((len(self.people), len(self.models), len(self.datasets)), np.nan)
        if column in self.rows:
            array[self._places] = self.rows[column].to_numpy(float)
        return array

    def dataset_name(self, column: int | np.integer) -> str:
        task, name = self.datasets[column]
        return name if sum(other == name for _, other in self.datasets) == 1 else f"{task}/{name}"

    @cached_property
    def distinct(self) -> np.ndarray:
        """False for a dataset that merely copies another of the same task."""
        seen: dict[tuple[str, bytes], int] = {}
        filled = np.nan_to_num(self.scores, nan=-1).round(9)
        firsts = [seen.setdefault((task, filled[..., d].tobytes()), d) for d, (task, _) in enumerate(self.datasets)]
        return np.array(firsts) == np.arange(len(firsts))

    def columns_of(self, task: str) -> np.ndarray:
        return np.array([own == task for own, _ in self.datasets]) & self.distinct

    @cached_property
    def task_columns(self) -> np.ndarray:
        """[datasets, tasks]: 1 where a dataset counts towards a task."""
        return np.stack([self.columns_of(task) for task in self.tasks], axis=-1).astype(float)

    def by_task(self, values: np.ndarray) -> np.ndarray:
        """Datasets that share a prompt are averaged into one task."""
        known = ~np.isnan(values)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.where(known, values, 0) @ self.task_columns / (known @ self.task_columns))

    def composite_of(self, values: np.ndarray) -> np.ndarray:
        """[people, models]: a person's mean distance from each dataset's mean, over tasks, plus the level."""
        means = known_mean(values)
        level = known_mean(self.by_task(means), axis=-1)
        return np.asarray(known_mean(self.by_task(values - means), axis=-1) + level)

    @cached_property
    def composite(self) -> np.ndarray:
        return self.composite_of(self.scores)

    @cached_property
    def scored_tasks(self) -> np.ndarray:
        """[people, models, tasks]"""
        return np.asarray(~np.isnan(self.by_task(self.scores)))

    def in_group(self, row: int, values: np.ndarray) -> np.ndarray:
        """The people of one group who have a value."""
        return np.asarray((self.groups.members[row] > 0) & ~np.isnan(values))
