"""The same people's scores without a remedy and with it."""

from functools import cached_property

import numpy as np
import pandas as pd

from promptdial.analysis.item_errors import classes_of
from promptdial.analysis.pairing import judged_datasets, units_of, unmarked_shares
from promptdial.analysis.quality import uninformative
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.analysis.turns import turn_cube
from promptdial.analysis.unsettled import has_stakes, in_favour_of
from promptdial.core.records import FULL_POINTS
from promptdial.stats.changes import NO_CHANGE, Change, item_error, unit_means
from promptdial.stats.moments import known_mean


def composite_by_person(arm: ScoreCube) -> pd.Series:
    """Each person's overall score in an arm, which has a single model."""
    return pd.Series(arm.composite[:, 0], index=arm.people)


class PairedArms:
    """Two arms that ran the same prompts on the same items.

    `before`, `after` and `change` hold the people who have a score in both.
    """

    def __init__(self, baseline: ScoreCube, remedied: ScoreCube) -> None:
        self._baseline = baseline
        self._remedied = remedied
        self.person_groups = baseline.person_groups
        self.clusters = baseline.clusters

        before = composite_by_person(baseline).dropna()
        after = composite_by_person(remedied).dropna()
        people = before.index.intersection(after.index)
        self.before = before[people]
        self.after = after[people]
        self.change = self.after - self.before

    @cached_property
    def read_kindly(self) -> "PairedArms":
        """The arms with every unsettled reply given the benefit of the doubt."""
        arms = (self._baseline, self._remedied)
        if not any(has_stakes(arm.rows) for arm in arms):
            return self
        return PairedArms(*(in_favour_of(arm, arm.people) for arm in arms))

    def in_turns(self) -> "PairedArms | None":
        """The arms with turns for scores, unless no task has a `follow_up`."""
        baseline = turn_cube(self._baseline)
        remedied = turn_cube(self._remedied)
        if baseline is None or remedied is None:
            return None
        return PairedArms(baseline, remedied)

    @cached_property
    def units(self) -> np.ndarray:
        return units_of(list(self.change.index), self.clusters)

    def members(self, attribute: str, group: str) -> np.ndarray:
        """For each person, whether they are in the group."""
        groups = self.person_groups[attribute].reindex(self.change.index)
        return np.asarray(groups == group, bool)

    def unit_changes(self, members: np.ndarray) -> np.ndarray:
        """These people's changes, with each cluster's as one."""
        return unit_means(self.change.to_numpy()[members], self.units[members])

    @property
    def is_useless(self) -> bool:
        """Whether the remedied model is at chance or constant on every dataset."""
        if (self.after >= FULL_POINTS).all():
            return False
        scored = np.count_nonzero(self._remedied.scored_datasets)
        return len(uninformative(self._remedied)) == scored

    @property
    def has_unmarked(self) -> bool:
        arms = (self._baseline, self._remedied)
        return any((unmarked_shares(arm) > 0).any() for arm in arms)

    @property
    def unmarked(self) -> pd.DataFrame:
        """The share of each person's answers that the judge left out, in each arm."""
        shares = {}
        for name, arm in (("before", self._baseline), ("after", self._remedied)):
            by_dataset = unmarked_shares(arm)[:, 0]
            by_person = known_mean(by_dataset[:, judged_datasets(arm)], axis=1)
            shares[name] = pd.Series(by_person, index=arm.people)
        return pd.DataFrame(shares).fillna(0)

    def item_error(self, weights: np.ndarray) -> Change:
        """The error that the choice of items adds to a weighted sum of `change`."""
        cube = self._baseline
        weight_by_person = pd.Series(weights, index=self.change.index)
        total = NO_CHANGE
        for column, share in enumerate(cube.weights(cube.scored_datasets[0])):
            before = cube.item_scores(0, column)
            after = self._remedied.item_scores(0, column)
            if before is None or after is None:
                continue
            changes = _by_person(after) - _by_person(before)
            present = weight_by_person.reindex(changes.index).fillna(0).to_numpy()
            counts = present != 0
            dataset_weights = share * _made_up_to(present[counts], weights)
            for in_class in classes_of(before):
                of_class = changes.to_numpy()[np.ix_(counts, in_class)]
                class_weights = in_class.mean() * dataset_weights
                total = total.plus(item_error(of_class, class_weights))
        return total


def _by_person(items: ItemScores) -> pd.DataFrame:
    return pd.DataFrame(items.points, index=items.people, dtype=float)


def _made_up_to(present: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Lets those who have a dataset carry the whole weight of their side."""
    made_up = present.copy()
    for sign in (-1, 1):
        on_side = np.sign(present) == sign
        if on_side.any():
            whole_side = weights[np.sign(weights) == sign].sum()
            made_up[on_side] *= whole_side / present[on_side].sum()
    return made_up
