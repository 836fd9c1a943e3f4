"""A run's scores beside the baseline's, so that each person is their own control."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.pairing import units_of, unmarked_shares
from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.unsettled import CubeStakes
from promptdial.core.scores import CELL
from promptdial.stats.changes import over_equal_tasks, unit_means
from promptdial.stats.moments import known_mean
from promptdial.workflows.check.harms import PairedGroup


class ScoresOfRun(NamedTuple):
    """One model's results in one run. Each array is [people, datasets]."""

    points: np.ndarray
    unmarked: np.ndarray  # the share of the answers that the judge left out
    at_stake: np.ndarray  # the points by which unsettled replies could move a score


class PairedRuns:
    """One model's scores in this run, lined up with the baseline's.

    The people are all those of the study, even any who have no score now. Only this
    run's datasets count.
    """

    def __init__(self, cube: ScoreCube, model: int, baseline: pd.DataFrame) -> None:
        """`model` is a place in the cube's list of models."""
        self.cube = cube
        self.model = model
        self.name = cube.models[model]
        self.people = cube.person_groups.index.union(pd.Index(cube.people))
        self.person_groups = cube.person_groups.reindex(self.people)
        self.units = units_of(list(self.people), cube.clusters)

        earlier = self._cube_of_shared(baseline)
        self.rows_before = earlier.rows
        self.people_in_baseline = set(earlier.people)
        self.now = self._lined_up(cube)
        self.before = self._lined_up(earlier)
        self.change = self.now.points - self.before.points
        self.in_both = ~np.isnan(self.change)

        answers = self._in_place(cube, cube.values("n"))
        self.answers_in_both = np.where(self.in_both, np.nan_to_num(answers), 0)

    def members(self, attribute: str, group: str) -> np.ndarray:
        """For each person, whether they are in the group."""
        return np.asarray(self.person_groups[attribute] == group, bool)

    def group(self, name: str, members: np.ndarray) -> PairedGroup:
        before = np.where(self.in_both, self.before.points, np.nan)
        return PairedGroup(
            name=name,
            before=self._by_unit_and_task(before, members),
            change=self._by_unit_and_task(self.change, members),
        )

    def changes_if_missing_failed(self, members: np.ndarray) -> np.ndarray:
        """Each unit's change, if whatever has lost its score since then got 0."""
        unscored_now = np.nan_to_num(self.now.unmarked, nan=1)
        newly_unscored = unscored_now - self.before.unmarked
        change = np.nan_to_num(self.change) - self.before.points * newly_unscored
        return over_equal_tasks(self._by_unit_and_task(change, members))

    def at_stake(self, run: ScoresOfRun, members: np.ndarray) -> np.ndarray:
        """For each task, how far unsettled replies could move these people's mean."""
        points = np.where(self.in_both, run.at_stake, np.nan)
        return known_mean(self._by_unit_and_task(points, members))

    def _by_unit_and_task(self, values: np.ndarray, members: np.ndarray) -> np.ndarray:
        by_task = self.cube.by_task(values[members])
        return unit_means(by_task, self.units[members])

    def _cube_of_shared(self, baseline: pd.DataFrame) -> ScoreCube:
        """The baseline's rows for this model and the datasets that it ran now."""
        keys = CELL[1:]  # all but the person
        rows = self.cube.rows
        run_now = rows.loc[rows["model"] == self.name, keys].drop_duplicates()
        return ScoreCube(baseline.merge(run_now, on=keys), self.cube.person_groups)

    def _lined_up(self, run: ScoreCube) -> ScoresOfRun:
        return ScoresOfRun(
            points=self._in_place(run, run.scores),
            unmarked=self._in_place(run, unmarked_shares(run)),
            at_stake=self._in_place(run, CubeStakes.of(run).either_way),
        )

    def _in_place(self, run: ScoreCube, values: np.ndarray) -> np.ndarray:
        """Moves this model's part of a run's values to our people and datasets."""
        placed = np.full((len(self.people), len(self.cube.datasets)), np.nan)
        if self.name not in run.models:
            return placed
        of_model = values[:, run.models.index(self.name)]
        rows = self.people.get_indexer(pd.Index(run.people))
        columns = [self.cube.datasets.index(dataset) for dataset in run.datasets]
        in_study = rows >= 0
        placed[np.ix_(rows[in_study], columns)] = of_model[in_study]
        return placed
