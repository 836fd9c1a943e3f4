"""Welch's test for every pair of groups on every single dataset, all at once."""

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import Comparison
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.clusters import with_clusters
from promptdial.stats.moments import ScoreColumns
from promptdial.stats.multiplicity import holm
from promptdial.stats.sequential import typical_size
from promptdial.stats.uncertainty import Uncertainty
from promptdial.stats.welch import (
    EQUIVALENCE_LEVEL,
    Welch,
)


class Cells:
    """Every pair of groups in every cell, which is one model on one dataset.

    The arrays that it gives are [pairs, cells].
    """

    def __init__(
        self,
        cube: ScoreCube,
        comparisons: list[Comparison],
        options: AnalysisOptions,
    ) -> None:
        self._cube = cube
        self._looks = options.looks
        self.kept_columns = np.flatnonzero(cube.distinct)
        kept_scores = cube.scores[..., self.kept_columns]
        self._scores = kept_scores.reshape(len(cube.people), -1)
        self.columns = ScoreColumns(self._scores)
        self.observed = self.columns.moments(cube.groups.members)
        self.a = self.observed.of(cube.groups.first)
        self.b = self.observed.of(cube.groups.second)
        self._people = typical_size(self.a.n, self.b.n)
        self._item_errors = self._errors_of_items(comparisons)

        # Whatever the scores, this says where each group has enough clusters.
        everywhere = Welch.of(self.a, self.b, least_variance=1.0)
        self.testable = self._by_cluster(everywhere).defined
        self.testable &= np.minimum(self.a.n, self.b.n) >= SMALLEST_GROUP

    def welch(self, least_variance: np.ndarray | float = 0.0) -> Welch:
        """Welch's test, with the clusters and the items counted."""
        welch = Welch.of(self.a, self.b, least_variance=least_variance)
        return self._by_cluster(welch).widened(self._item_errors)

    def holm_p(self, welch: Welch) -> np.ndarray:
        """The corrected p of each testable pair and cell, in one row."""
        p = self._looks.p(welch.p, self._people)
        return holm(p[self.testable])

    def half_width(self, welch: Welch, level: float) -> np.ndarray:
        return welch.half_width(self._looks.level(level, self._people))

    def guarded_bound(self, welch: Welch) -> np.ndarray:
        """The gap that is ruled out, also after a unit that scores 0 joins a group."""
        zero = -self.columns.centre  # as the moments are centred
        everyone = np.ones(len(self._scores), bool)
        people = round(len(everyone) / self._cube.count_clusters(everyone))
        plain = Welch.of(self.a, self.b)
        further_variance = welch.error_variance - plain.error_variance
        further_error = Uncertainty(further_variance, welch.df)

        bound = np.abs(welch.gap) + self.half_width(welch, EQUIVALENCE_LEVEL)
        for guarded in (
            Welch.of(self.a.joined_by(zero, people), self.b),
            Welch.of(self.a, self.b.joined_by(zero, people)),
        ):
            half_width = self.half_width(
                guarded.widened(further_error), EQUIVALENCE_LEVEL
            )
            bound = np.maximum(bound, np.abs(guarded.gap) + half_width)
        return np.asarray(bound)

    def _by_cluster(self, welch: Welch) -> Welch:
        clusters = self._cube.cluster_numbers
        groups = self._cube.groups
        if clusters is None or groups.pair_count == 0:
            return welch
        pairs = []
        for pair in range(groups.pair_count):
            in_a = groups.members[groups.first[pair]] > 0
            in_b = groups.members[groups.second[pair]] > 0
            clustered = with_clusters(
                Welch._make(part[pair] for part in welch),
                self._scores[in_a],
                clusters[in_a],
                self._scores[in_b],
                clusters[in_b],
            )
            pairs.append(clustered)
        return Welch._make(np.stack(parts) for parts in zip(*pairs))

    def _errors_of_items(self, comparisons: list[Comparison]) -> Uncertainty:
        cube = self._cube
        shape = (cube.groups.pair_count, len(cube.models), len(cube.datasets))
        variances = np.zeros(shape)
        df = np.ones(shape)
        for comparison in comparisons:
            item_errors = comparison.contrasts.item_errors
            for column in item_errors.columns:
                place = (comparison.pair, comparison.model, column)
                variances[place], df[place] = item_errors.on_dataset(
                    comparison.pair, column
                )
        return Uncertainty(
            variance=variances[..., self.kept_columns].reshape(self.a.n.shape),
            df=df[..., self.kept_columns].reshape(self.a.n.shape),
        )
