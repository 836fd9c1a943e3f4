"""The error that the choice of items gives each gap, where items' scores are known."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.stats.item_effects import ItemProfile, excess_variance, of_average
from promptdial.stats.uncertainty import Uncertainty

_Columns = tuple[int, ...]

_FEWEST_ITEMS_ACROSS_TASKS = 10
_FEWEST_ITEMS_OF_A_CLASS = 5


class _Stratum(NamedTuple):
    """One class of a dataset's items."""

    share: float
    profiles: list[ItemProfile]  # in the order of `cube.groups.names`


def classes_of(items: ItemScores) -> list[np.ndarray]:
    """Which items are in each class, or else all of them as one.

    A wording often tilts a model towards one label, so that a gap lies in one class.
    Other items would have as many of that class, so that is no error.
    """
    sizes = Counter(items.strata)
    if min(sizes.values(), default=0) < _FEWEST_ITEMS_OF_A_CLASS:
        return [np.ones(items.points.shape[1], bool)]
    return [np.array(items.strata) == name for name in sizes]


class ItemErrors:
    """Works out the items' error for one model's gaps, with each group read once."""

    def __init__(self, cube: ScoreCube, model: int) -> None:
        self._cube = cube
        self._model = model
        self._items = {}
        for column in np.flatnonzero(cube.distinct).tolist():
            items = cube.item_scores(model, column)
            if items is not None and items.points.shape[1] > 1:
                self._items[column] = items
        self._strata: dict[_Columns, list[_Stratum]] = {}

    @property
    def columns(self) -> list[int]:
        """The datasets that have scores on several items."""
        return list(self._items)

    def of(self, pair: int, weights: np.ndarray) -> Uncertainty:
        """The error of a pair's gap, when the datasets have these weights."""
        weights_of_parts = {}
        for columns in self._parallel_datasets(weights):
            weights_of_parts[columns] = weights[list(columns)].sum()
        return self._of_average(pair, weights_of_parts)

    def on_dataset(self, pair: int, column: int) -> Uncertainty:
        """The error of a pair's gap on one of `columns`."""
        return self._of_average(pair, {(column,): 1.0})

    def _of_average(self, pair: int, weights: Mapping[_Columns, float]) -> Uncertainty:
        groups = self._cube.groups
        parts = []
        part_weights = []
        for columns, weight in weights.items():
            for stratum in self._strata_of(columns):
                a = stratum.profiles[groups.first[pair]]
                b = stratum.profiles[groups.second[pair]]
                parts.append(excess_variance(a, b))
                part_weights.append(weight * stratum.share)
        return of_average(parts, part_weights)

    def _parallel_datasets(self, weights: np.ndarray) -> list[_Columns]:
        """The datasets with any weight, those of one length together.

        They may hold the same items, as a task's languages or several questions about
        one set of documents do, and then err together. Averaging them item by item is
        right whether they do or not, but leaves few degrees of freedom. So short
        datasets are joined only within a task.
        """
        together: dict[tuple[int, str | None], list[int]] = {}
        for column, items in self._items.items():
            if weights[column] > 0:
                length = items.points.shape[1]
                is_short = length < _FEWEST_ITEMS_ACROSS_TASKS
                task = self._cube.datasets[column].task if is_short else None
                together.setdefault((length, task), []).append(column)
        return [tuple(columns) for columns in together.values()]

    def _strata_of(self, columns: _Columns) -> list[_Stratum]:
        if columns not in self._strata:
            points = self._averaged(columns)
            groups = self._cube.groups.members > 0
            strata = []
            for in_stratum in self._classes(columns):
                of_stratum = points[:, in_stratum]
                profiles = [ItemProfile.of(of_stratum[people]) for people in groups]
                strata.append(_Stratum(float(in_stratum.mean()), profiles))
            self._strata[columns] = strata
        return self._strata[columns]

    def _classes(self, columns: _Columns) -> list[np.ndarray]:
        items = self._items[columns[0]]
        if all(self._items[other].strata == items.strata for other in columns):
            return classes_of(items)
        return [np.ones(items.points.shape[1], bool)]

    def _averaged(self, columns: _Columns) -> np.ndarray:
        """The datasets' points, averaged item by item with their tasks equal."""
        if len(columns) == 1:
            return self._cube.item_points(self._model, columns[0])
        included = np.isin(np.arange(len(self._cube.datasets)), columns)
        weights = self._cube.weights(included)
        totals = np.zeros(())
        total_weights = np.zeros(())
        for column in columns:
            points = self._cube.item_points(self._model, column)
            totals = totals + weights[column] * np.nan_to_num(points)
            total_weights = total_weights + weights[column] * ~np.isnan(points)
        with np.errstate(invalid="ignore"):
            return np.asarray(totals / total_weights)
