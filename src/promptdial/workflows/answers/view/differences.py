"""The items on which two groups differ most, and a pair of answers to show for each."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from promptdial.workflows.answers.view.catalogue import Catalogue
from promptdial.workflows.answers.view.comparisons import FEWEST_PEOPLE, Comparison

_SHUFFLES = 40
_LUCKY_SHARE = 0.9  # of random groupings stay within the gap that is given as luck
_NO_DIFFERENCE = 1e-3  # points; scores are held in single precision


class Side(NamedTuple):
    """One group's scores. The arrays have a place for each of the catalogue's items."""

    places: np.ndarray  # of its scored answers
    size: int  # its people
    means: np.ndarray
    people: np.ndarray  # how many of them have a score for the item


class _Grid(NamedTuple):
    """Items by people. A person's repeats count once."""

    points: sparse.csr_array
    has_score: sparse.csr_array

    def means(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each item's mean and count, over the people that `members` picks."""
        weights = members.astype(float)
        counts = self.has_score @ weights
        with np.errstate(invalid="ignore"):
            return self.points @ weights / counts, counts


class Differences:
    """A comparison, item by item. With no groups, items are ranked by their spread."""

    def __init__(self, catalogue: Catalogue, comparison: Comparison) -> None:
        self._catalogue = catalogue
        self.comparison = comparison
        of_better, of_worse = comparison.sides(catalogue)
        is_wording = catalogue.names["is_wording"].to_numpy()
        self.is_of_wordings = bool(is_wording[of_better | of_worse].all())

        self._person_of, people = pd.factorize(catalogue.names["person"])
        self._everyone = len(people)
        better_places = catalogue.scored_places(of_better)
        worse_places = catalogue.scored_places(of_worse)
        self._grid = self._grid_of(catalogue.scored_places(of_better | of_worse))
        self._in_better = self._writers(better_places)
        self._in_worse = self._writers(worse_places)
        self.better = self._side(better_places, self._in_better)
        self.worse = self._side(worse_places, self._in_worse)

        self._compared = self._has_enough(self.better) & self._has_enough(self.worse)
        gaps = self.better.means - self.worse.means
        sizes = gaps if comparison.attribute else self._spreads()
        differing = np.flatnonzero(self._compared & (sizes > _NO_DIFFERENCE))
        # The numbers of the items, with the widest gap first.
        self.ranked = differing[np.argsort(-sizes[differing].round(3), kind="stable")]
        self.items_compared = int(self._compared.sum())
        self.items_reversed = int((gaps[self._compared] < -_NO_DIFFERENCE).sum())

    def mean_of(self, side: Side) -> float:
        """Over the items that were compared."""
        return float(side.means[self._compared].mean())

    def widest_by_luck(self) -> float:
        """How wide the top item's gap could be, with these people grouped at random."""
        members = np.flatnonzero(self._in_better | self._in_worse)
        generator = np.random.default_rng(0)
        in_better = np.zeros((self._everyone, _SHUFFLES), bool)
        in_worse = np.zeros_like(in_better)
        for shuffle in range(_SHUFFLES):
            order = generator.permutation(members)
            in_better[order[: self.better.size], shuffle] = True
            in_worse[order[self.better.size :], shuffle] = True
        gaps = self._grid.means(in_better)[0] - self._grid.means(in_worse)[0]
        gaps = np.nan_to_num(gaps[self._compared])
        # The worse group is whichever fell behind, so luck gets that choice too.
        gaps *= np.where(gaps.sum(axis=0) < 0, -1, 1)
        return float(np.quantile(gaps.max(axis=0), _LUCKY_SHARE))

    def pairs(self, items: np.ndarray) -> list[tuple[int, int]]:
        """For each item, the better group's best answer and the worse one's worst."""
        highest = self._extremes(self.better.places, items, sign=1)
        lowest = self._extremes(self.worse.places, items, sign=-1)
        return list(zip(highest, lowest))

    def _extremes(self, places: np.ndarray, items: np.ndarray, sign: int) -> list[int]:
        catalogue = self._catalogue
        item_at = catalogue.item_at[places]
        chosen = []
        for item in items:
            of_item = places[item_at == item]
            scores = sign * catalogue.marks["score"][of_item]
            tied = of_item[scores == scores.max()]
            # Keys are as good as random, so that no one writer stands for a group.
            chosen.append(int(tied[catalogue.marks["key"][tied].argmin()]))
        return chosen

    def _grid_of(self, places: np.ndarray) -> _Grid:
        catalogue = self._catalogue
        cells = (catalogue.item_at[places], self._person_of[catalogue.strip_at[places]])
        shape = (len(catalogue.items), self._everyone)
        scores = catalogue.marks["score"][places].astype(float)
        points = sparse.csr_array((scores, cells), shape)
        repeats = sparse.csr_array((np.ones(len(places)), cells), shape)
        points.data /= repeats.data
        return _Grid(points, has_score=repeats.sign())

    def _writers(self, places: np.ndarray) -> np.ndarray:
        """For each person, whether any of these answers is theirs."""
        writers = np.zeros(self._everyone, bool)
        writers[self._person_of[self._catalogue.strip_at[places]]] = True
        return writers

    def _side(self, places: np.ndarray, members: np.ndarray) -> Side:
        means, counts = self._grid.means(members)
        return Side(places, int(members.sum()), means, counts.astype(int))

    def _has_enough(self, side: Side) -> np.ndarray:
        """A stopped run leaves items that only one or two of a group were asked."""
        return side.people >= max(1, min(FEWEST_PEOPLE, side.size))

    def _spreads(self) -> np.ndarray:
        squares = self._grid._replace(points=self._grid.points.power(2))
        mean_squares, _ = squares.means(self._in_better)
        return np.sqrt(np.maximum(mean_squares - self.better.means**2, 0))
