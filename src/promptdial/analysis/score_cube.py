"""The table of scores as an array, with each person's groups."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.groups import GroupName, Groups
from promptdial.core.message_log import MessageLog
from promptdial.core.omissions import Omission
from promptdial.core.records import CROSSED
from promptdial.scoring.label_answers import LabelAnswers
from promptdial.stats.moments import known_mean

# Datasets whose scores agree to this many decimal places are copies of each other.
_COMPARED_DECIMALS = 9


class ItemScores(NamedTuple):
    """Each person's points on each item of one dataset."""

    people: list[str]
    points: np.ndarray  # [people, items]
    # Each item's class, where any choice of items would keep the classes' shares.
    strata: tuple[str, ...] = ()
    # What each of the points could gain or lose, if unsettled replies were read.
    gains: np.ndarray | float = 0.0
    losses: np.ndarray | float = 0.0
    turns: np.ndarray | None = None  # the messages that each person needed
    names: tuple[str, ...] = ()  # of the items, which a shared report may show
    labels: LabelAnswers | None = None  # if it is a classification that was run here


class DatasetKey(NamedTuple):
    """A dataset's name and its task's.

    Two tasks may each have a dataset of the same name.
    """

    task: str
    name: str


@dataclass(frozen=True, eq=False)
class ScoreCube:
    """A study's scores as people by models by datasets, where every analysis starts.

    All three axes are sorted, so the order of the table's rows changes no result. A
    model is often given by its place in `models`, and a dataset by its place in
    `datasets`, which is called its column.
    """

    # The table of scores, with the columns of scores.csv.
    rows: pd.DataFrame
    # A row for each person, scored or not, and a column for each attribute.
    person_groups: pd.DataFrame
    # By model, task and dataset.
    items: Mapping[tuple[str, str, str], ItemScores] = field(default_factory=dict)
    # The name of each person's cluster, if people were recruited together.
    clusters: pd.Series | None = None
    # By attribute and group, how many were listed as people but gave nothing to score.
    absent: Mapping[tuple[str, str], int] = field(default_factory=dict)
    # Which commands asked for the answers behind each score, if that can matter. It has
    # the columns `CELL` and `COMMAND_COLUMNS`.
    by_command: pd.DataFrame = field(default_factory=pd.DataFrame)
    # What the input held besides.
    omissions: tuple[Omission, ...] = ()
    # If the scores are each person's mean over their messages: those messages. All who
    # wrote any are among `people`, with no score if none of theirs is rated.
    log: MessageLog | None = None
    # By attribute, the group that holds its rare labels, if it had too many.
    pools: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def people(self) -> list[str]:
        return sorted(self.rows["person"].unique())

    @cached_property
    def models(self) -> list[str]:
        return sorted(self.rows["model"].unique())

    @cached_property
    def datasets(self) -> list[DatasetKey]:
        tasks = self.rows["task"]
        names = self.rows["dataset"]
        keys = set(zip(tasks, names))
        return [DatasetKey(task, name) for task, name in sorted(keys)]

    @cached_property
    def tasks(self) -> list[str]:
        return sorted({dataset.task for dataset in self.datasets})

    @cached_property
    def groups(self) -> Groups:
        """The groups of `people`, in that order."""
        return Groups(self.person_groups.reindex(self.people))

    def omissions_against(self, attribute: str) -> tuple[Omission, ...]:
        """What was left out, and could hide a gap between this attribute's groups."""
        concerned = ("", attribute, *attribute.split(CROSSED))
        return tuple(
            omission
            for omission in self.omissions
            if omission.could_hide_gap and omission.attribute in concerned
        )

    @cached_property
    def omitted_attributes(self) -> tuple[Omission, ...]:
        """The attributes that could show a gap, and that no verdict covers."""
        compared = ("", *self.groups.attributes)
        return tuple(
            omission
            for omission in self.omissions
            if omission.could_hide_gap and omission.attribute not in compared
        )

    def count_unscored(self, name: GroupName) -> int:
        """How many of a group's people have no row in the table of scores."""
        return self._unscored_counts[name]

    @cached_property
    def _unscored_counts(self) -> Counter[tuple[str, str]]:
        counts = Counter(self.absent)
        unscored = self.person_groups.drop(self.people, errors="ignore")
        for attribute, groups in unscored.items():
            counts.update((attribute, group) for group in groups.dropna())
        return counts

    @cached_property
    def cluster_numbers(self) -> np.ndarray | None:
        """A number for each person's cluster. Whoever is in none has their own."""
        if self.clusters is None:
            return None
        names = self.clusters.reindex(self.people)
        numbers, known_names = pd.factorize(names)
        is_alone = numbers < 0
        numbers[is_alone] = len(known_names) + np.arange(np.count_nonzero(is_alone))
        return np.asarray(numbers)

    def count_clusters(self, people: np.ndarray) -> int:
        """How many clusters these people come from. Without any, each person is one."""
        if self.cluster_numbers is None:
            return int(np.count_nonzero(people))
        return len(np.unique(self.cluster_numbers[people]))

    @cached_property
    def scores(self) -> np.ndarray:
        """Points as [people, models, datasets], with NaN where there is no score."""
        return self.values("score")

    @cached_property
    def _places_of_rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each row of the table goes, along each of the three axes."""
        rows = self.rows
        people = pd.Index(self.people).get_indexer(rows["person"])
        models = pd.Index(self.models).get_indexer(rows["model"])

        column_of: dict[tuple[str, str], int] = {}
        for column, dataset in enumerate(self.datasets):
            column_of[dataset] = column
        keys = zip(rows["task"].tolist(), rows["dataset"].tolist())
        columns = [column_of[key] for key in keys]
        return people, models, np.array(columns, int)

    def item_scores(self, model: int, column: int) -> ItemScores | None:
        """A model's points on each item of a dataset, if they are known."""
        dataset = self.datasets[column]
        key = (self.models[model], dataset.task, dataset.name)
        return self.items.get(key)

    def item_points(self, model: int, column: int) -> np.ndarray:
        """Those points as [people, items], with a row for each of `people`."""
        items = self.item_scores(model, column)
        assert items is not None
        points = np.full((len(self.people), items.points.shape[1]), np.nan)
        points[np.searchsorted(self.people, items.people)] = items.points
        return points

    def values(self, column: str) -> np.ndarray:
        """One column of the table as [people, models, datasets]; NaN where absent."""
        shape = (len(self.people), len(self.models), len(self.datasets))
        values = np.full(shape, np.nan)
        if column in self.rows:
            values[self._places_of_rows] = self.rows[column].to_numpy(float)
        return values

    @cached_property
    def _uses_of_names(self) -> Counter[str]:
        return Counter(dataset.name for dataset in self.datasets)

    def dataset_name(self, column: int | np.integer) -> str:
        """A name for readers.

        It starts with the task only where two datasets would have the same name.
        """
        dataset = self.datasets[column]
        if self._uses_of_names[dataset.name] == 1:
            return dataset.name
        return f"{dataset.task}/{dataset.name}"

    @cached_property
    def distinct(self) -> np.ndarray:
        """For each dataset, False if its scores copy an earlier one's in its task."""
        filled = np.nan_to_num(self.scores, nan=-1)
        comparable = filled.round(_COMPARED_DECIMALS)
        distinct = []
        seen = set()
        for column, dataset in enumerate(self.datasets):
            scores = comparable[..., column]
            content = (dataset.task, scores.tobytes())
            distinct.append(content not in seen)
            seen.add(content)
        return np.array(distinct, bool)

    def columns_of(self, task: str) -> np.ndarray:
        """For each dataset, whether it counts towards the task.

        A copy of another dataset does not.
        """
        of_task = [dataset.task == task for dataset in self.datasets]
        return np.array(of_task) & self.distinct

    @cached_property
    def task_columns(self) -> np.ndarray:
        """A matrix [datasets, tasks], with 1 where the dataset counts for the task."""
        per_task = [self.columns_of(task) for task in self.tasks]
        return np.stack(per_task, axis=-1).astype(float)

    def weights(self, included: np.ndarray) -> np.ndarray:
        """Each dataset's share of an average over those included, with tasks equal."""
        counted = self.task_columns * included[:, None]
        datasets_of_task = counted.sum(axis=0)
        shares_of_task = counted / np.maximum(datasets_of_task, 1)
        tasks = max(np.count_nonzero(datasets_of_task), 1)
        return np.asarray(shares_of_task.sum(axis=1) / tasks)

    def by_task(self, values: np.ndarray) -> np.ndarray:
        """Averages the datasets of each task: [..., datasets] becomes [..., tasks]."""
        known = ~np.isnan(values)
        known_values = np.where(known, values, 0)
        totals = known_values @ self.task_columns
        counts = known @ self.task_columns
        with np.errstate(invalid="ignore"):
            return np.asarray(totals / counts)

    def composite_of(self, values: np.ndarray) -> np.ndarray:
        """Each person's overall value: [people, ..., datasets] becomes [people, ...].

        That is their mean distance from each dataset's mean, over the tasks that they
        have, plus the general level. Unlike a plain mean, it does not reward a person
        for having skipped the hard tasks.
        """
        dataset_means = known_mean(values)
        task_means = self.by_task(dataset_means)
        level = known_mean(task_means, axis=-1)
        distances = self.by_task(values - dataset_means)
        mean_distances = known_mean(distances, axis=-1)
        return np.asarray(mean_distances + level)

    @cached_property
    def composite(self) -> np.ndarray:
        """Each person's overall score, as [people, models]."""
        return self.composite_of(self.scores)

    @cached_property
    def scored_datasets(self) -> np.ndarray:
        """Whether anyone has a score on a dataset, as [models, datasets]."""
        nobody_scored = np.isnan(self.scores).all(axis=0)
        return np.asarray(~nobody_scored)

    @cached_property
    def scored_tasks(self) -> np.ndarray:
        """Whether a person has a score on a task, as [people, models, tasks]."""
        task_scores = self.by_task(self.scores)
        return np.asarray(~np.isnan(task_scores))

    def in_group(self, row: int, values: np.ndarray) -> np.ndarray:
        """For each person, whether they have a value and are in this row's group."""
        is_member = self.groups.members[row] > 0
        has_value = ~np.isnan(values)
        return np.asarray(is_member & has_value)
