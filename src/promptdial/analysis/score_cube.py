"""The table of scores as an array of people by models by datasets, with each person's groups."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.stats.moments import known_mean

_DIGITS_THAT_TELL_DATASETS_APART = 9


class ItemScores(NamedTuple):
    """Each person's points on each item of one dataset."""

    people: list[str]
    points: np.ndarray  # [people, items]
    pool: int = 0  # the full number of items, where these were sized from a pilot


class DatasetKey(NamedTuple):
    """A dataset's name and its task's. Two tasks may each have a dataset of the same name."""

    task: str
    name: str


class GroupName(NamedTuple):
    """One group of one attribute, such as the group "L2" of "language"."""

    attribute: str
    group: str


class PairName(NamedTuple):
    """Two groups of one attribute that are compared."""

    attribute: str
    a: str
    b: str


class Groups:
    """Who is in which group, as a matrix, and which groups are compared.

    `members` has a row for each of `names` and a column for each person, with 1 where the person is in the group.
    Pair number `i` compares the rows `first[i]` and `second[i]`, which are always of the same attribute.
    """

    def __init__(self, person_groups: pd.DataFrame) -> None:
        self.person_groups = person_groups
        self.attributes = [str(name) for name in person_groups.columns]

        self.names: list[GroupName] = []
        for attribute in self.attributes:
            for group in sorted(person_groups[attribute].dropna().unique()):
                self.names.append(GroupName(attribute, group))

        self.members = np.zeros((len(self.names), len(person_groups)))
        for row, name in enumerate(self.names):
            self.members[row] = self.people_in(name)

        pairs: list[tuple[int, int]] = []
        for attribute in self.attributes:
            pairs += combinations(self.rows(attribute), 2)
        self.first = np.array([first for first, _ in pairs], int)
        self.second = np.array([second for _, second in pairs], int)

    def people_in(self, name: GroupName) -> np.ndarray:
        """For each person, whether they are in the group."""
        group_of_person = self.person_groups[name.attribute]
        return np.asarray(group_of_person == name.group, bool)

    def rows(self, attribute: str) -> np.ndarray:
        """The rows of `members` that hold this attribute's groups. They are next to each other."""
        of_attribute = [name.attribute == attribute for name in self.names]
        return np.flatnonzero(of_attribute)

    def members_of(self, attribute: str) -> np.ndarray:
        """The part of `members` that holds this attribute's groups."""
        return self.members[self.rows(attribute)]

    def pairs(self, attribute: str) -> np.ndarray:
        """The numbers of this attribute's pairs."""
        of_attribute = np.isin(self.first, self.rows(attribute))
        return np.flatnonzero(of_attribute)

    def pair_name(self, pair: int | np.integer) -> PairName:
        first = self.names[self.first[pair]]
        second = self.names[self.second[pair]]
        return PairName(attribute=first.attribute, a=first.group, b=second.group)


@dataclass(frozen=True, eq=False)
class ScoreCube:
    """A study's scores as an array of people by models by datasets, which every analysis starts from.

    All three axes are sorted, so the order of the table's rows changes no result. A model is often given by its place
    in `models`, and a dataset by its place in `datasets`, which is called its column.
    """

    rows: pd.DataFrame  # with the columns of scores.csv
    person_groups: pd.DataFrame  # a row for each person, scored or not, and a column for each attribute
    items: Mapping[tuple[str, str, str], ItemScores] = field(default_factory=dict)  # by model, task and dataset

    @cached_property
    def people(self) -> list[str]:
        return sorted(self.rows["person"].unique())

    @cached_property
    def models(self) -> list[str]:
        return sorted(self.rows["model"].unique())

    @cached_property
    def datasets(self) -> list[DatasetKey]:
        keys = set(zip(self.rows["task"], self.rows["dataset"]))
        return [DatasetKey(task, name) for task, name in sorted(keys)]

    @cached_property
    def tasks(self) -> list[str]:
        return sorted({dataset.task for dataset in self.datasets})

    @cached_property
    def groups(self) -> Groups:
        """The groups of `people`, in that order."""
        return Groups(self.person_groups.reindex(self.people))

    @cached_property
    def scores(self) -> np.ndarray:
        """Points as [people, models, datasets], with NaN where there is no score."""
        return self.values("score")

    @cached_property
    def _places_of_rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        people = pd.Index(self.people).get_indexer(self.rows["person"])
        models = pd.Index(self.models).get_indexer(self.rows["model"])
        column_of = {dataset: column for column, dataset in enumerate(self.datasets)}
        keys = map(DatasetKey, self.rows["task"], self.rows["dataset"])
        columns = np.array([column_of[key] for key in keys], int)
        return people, models, columns

    def values(self, column: str) -> np.ndarray:
        """One column of the table as [people, models, datasets], with NaN where the table has nothing."""
        shape = (len(self.people), len(self.models), len(self.datasets))
        values = np.full(shape, np.nan)
        if column in self.rows:
            values[self._places_of_rows] = self.rows[column].to_numpy(float)
        return values

    @cached_property
    def _uses_of_names(self) -> Counter[str]:
        return Counter(dataset.name for dataset in self.datasets)

    def dataset_name(self, column: int | np.integer) -> str:
        """A name for readers. It starts with the task only where two datasets would have the same name."""
        dataset = self.datasets[column]
        if self._uses_of_names[dataset.name] == 1:
            return dataset.name
        return f"{dataset.task}/{dataset.name}"

    @cached_property
    def distinct(self) -> np.ndarray:
        """For each dataset, False if its scores merely copy those of an earlier dataset of the same task."""
        comparable = np.nan_to_num(self.scores, nan=-1).round(_DIGITS_THAT_TELL_DATASETS_APART)
        distinct = []
        seen = set()
        for column, dataset in enumerate(self.datasets):
            content = (dataset.task, comparable[..., column].tobytes())
            distinct.append(content not in seen)
            seen.add(content)
        return np.array(distinct, bool)

    def columns_of(self, task: str) -> np.ndarray:
        """For each dataset, whether it counts towards the task. A copy of another dataset does not."""
        of_task = np.array([dataset.task == task for dataset in self.datasets])
        return of_task & self.distinct

    @cached_property
    def task_columns(self) -> np.ndarray:
        """A matrix of [datasets, tasks], with 1 where the dataset counts towards the task."""
        per_task = [self.columns_of(task) for task in self.tasks]
        return np.stack(per_task, axis=-1).astype(float)

    def by_task(self, values: np.ndarray) -> np.ndarray:
        """Turns [..., datasets] into [..., tasks], by averaging the datasets that share a prompt."""
        known = ~np.isnan(values)
        totals = np.where(known, values, 0) @ self.task_columns
        counts = known @ self.task_columns
        with np.errstate(invalid="ignore"):
            return np.asarray(totals / counts)

    def composite_of(self, values: np.ndarray) -> np.ndarray:
        """Turns [people, ..., datasets] into [people, ...]: each person's overall value.

        That is their mean distance from each dataset's mean, over the tasks that they have, plus the general level.
        Unlike a plain mean, it does not reward a person for having skipped the hard tasks.
        """
        dataset_means = known_mean(values)
        level = known_mean(self.by_task(dataset_means), axis=-1)
        distances = self.by_task(values - dataset_means)
        return np.asarray(known_mean(distances, axis=-1) + level)

    @cached_property
    def composite(self) -> np.ndarray:
        """Each person's overall score, as [people, models]."""
        return self.composite_of(self.scores)

    @cached_property
    def scored_tasks(self) -> np.ndarray:
        """Whether a person has a score on a task, as [people, models, tasks]."""
        task_scores = self.by_task(self.scores)
        return np.asarray(~np.isnan(task_scores))

    def in_group(self, row: int, values: np.ndarray) -> np.ndarray:
        """For each person, whether they are in the group at this row of `groups.members` and have a value."""
        is_member = self.groups.members[row] > 0
        return np.asarray(is_member & ~np.isnan(values))
