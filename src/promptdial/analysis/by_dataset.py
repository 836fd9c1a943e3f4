"""The second test, of where a gap is: groups are compared on each dataset alone.

Scores on one dataset are skewed and spread unevenly, so a plain permutation test raises
many false alarms. A finding therefore needs two tests to agree. One is always max-T
over shuffles, with each group's variance pulled towards the dataset's. The other is
Welch's test with Holm's correction: as it is for a lead, and for a confirmed gap with
each group's variance raised to at least the dataset's.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import INTERVAL_LEVEL, Comparison
from promptdial.analysis.score_cube import Groups, ScoreCube
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.moments import Moments, ScoreColumns
from promptdial.stats.multiplicity import holm, max_t
from promptdial.stats.welch import ALPHA, Welch, shrunk_t

CONFIRMED = "confirmed"
LEAD = "lead"
NO_FINDING = ""
_WEAKEST_FIRST = (NO_FINDING, LEAD, CONFIRMED)


class DatasetGap(NamedTuple):
    """By how many points group `a` is ahead of `b` with one model, on one dataset.

    It is one row of the table that `compare_by_dataset` gives.
    """

    model: str
    task: str
    dataset: str
    attribute: str
    a: str
    b: str
    n_a: int
    n_b: int
    mean_a: float
    mean_b: float
    gap: float
    low: float
    high: float
    margin_ruled_out: float
    finding: str  # CONFIRMED, LEAD or NO_FINDING

    @property
    def size(self) -> float:
        return abs(self.gap)

    @property
    def confirmed(self) -> bool:
        return self.finding == CONFIRMED

    @property
    def weight_of_evidence(self) -> tuple[int, float]:
        """A sort key: confirmed gaps above leads above the rest, and then by size."""
        rank = _WEAKEST_FIRST.index(self.finding)
        return rank, self.size


def dataset_gaps_in(table: pd.DataFrame) -> list[DatasetGap]:
    """The rows of a table from `compare_by_dataset`, as records."""
    return [DatasetGap._make(row) for row in table.itertuples(index=False)]


def compare_by_dataset(
    cube: ScoreCube,
    comparisons: list[Comparison],
    options: AnalysisOptions,
) -> pd.DataFrame:
    """A table of `DatasetGap`s: each pair, model and dataset with enough people."""
    groups = cube.groups
    kept_columns = np.flatnonzero(cube.distinct)
    kept_scores = cube.scores[..., kept_columns]
    # A cell is one model on one dataset. The arrays below are [pairs, cells].
    cell_scores = kept_scores.reshape(len(cube.people), -1)
    cells = ScoreColumns(cell_scores)
    observed = cells.moments(groups.members)
    moments_a = observed.of(groups.first)
    moments_b = observed.of(groups.second)
    testable = (moments_a.n >= SMALLEST_GROUP) & (moments_b.n >= SMALLEST_GROUP)

    item_variances = _item_variances(cube, comparisons, kept_columns)
    item_variances = item_variances.reshape(testable.shape)
    welch = Welch.of(moments_a, moments_b)
    welch = welch.widened(item_variances)
    cautious_welch = Welch.of(moments_a, moments_b, least_variance=cells.variance)
    cautious_welch = cautious_welch.widened(item_variances)

    # From here on, the arrays have a value for each testable pair and cell.
    passes_welch = holm(welch.p[testable]) <= ALPHA
    passes_cautious_welch = holm(cautious_welch.p[testable]) <= ALPHA
    if passes_welch.any() or passes_cautious_welch.any():
        shuffled_p = _shuffled_p(cells, observed, groups, testable, options)
        passes_shuffles = shuffled_p <= ALPHA
    else:
        # The shuffles are slow, and here they could not lead to a finding.
        passes_shuffles = np.zeros(len(passes_welch), bool)
    is_confirmed = passes_shuffles & passes_cautious_welch
    is_lead = passes_shuffles & passes_welch
    findings = np.select(
        condlist=[is_confirmed, is_lead],
        choicelist=[CONFIRMED, LEAD],
        default=NO_FINDING,
    )

    means_a = moments_a.mean + cells.centre
    means_b = moments_b.mean + cells.centre
    gaps = welch.gap[testable]
    half_widths = welch.half_width(INTERVAL_LEVEL)[testable]
    figures = {
        "n_a": moments_a.n[testable].astype(int),
        "n_b": moments_b.n[testable].astype(int),
        "mean_a": means_a[testable],
        "mean_b": means_b[testable],
        "gap": gaps,
        "low": gaps - half_widths,
        "high": gaps + half_widths,
        "margin_ruled_out": welch.bound()[testable],
        "finding": findings,
    }
    names = _names(cube, kept_columns, testable)
    return pd.DataFrame(names | figures)


def _item_variances(
    cube: ScoreCube,
    comparisons: list[Comparison],
    kept_columns: np.ndarray,
) -> np.ndarray:
    """The variance [pairs, models, datasets] due to using only some of the items."""
    shape = (cube.groups.pair_count, len(cube.models), len(kept_columns))
    variances = np.zeros(shape)
    for comparison in comparisons:
        of_kept_columns = comparison.item_variances[kept_columns]
        variances[comparison.pair, comparison.model] = of_kept_columns
    return variances


def _shuffled_p(
    cells: ScoreColumns,
    observed: Moments,
    groups: Groups,
    testable: np.ndarray,
    options: AnalysisOptions,
) -> np.ndarray:
    """The max-T p-value of each testable pair and cell."""

    def t_of(moments: Moments) -> np.ndarray:
        return shrunk_t(moments, groups.first, groups.second, cells.variance)

    def shuffled_t() -> Iterator[np.ndarray]:
        for block in cells.shuffled(groups.members, options.shuffles, options.seed):
            t = t_of(block)
            row_per_shuffle = t.reshape(len(t), -1)
            yield row_per_shuffle.compress(testable.ravel(), axis=1)

    observed_t = t_of(observed)
    return max_t(observed_t[testable], shuffled_t())


def _names(
    cube: ScoreCube,
    kept_columns: np.ndarray,
    testable: np.ndarray,
) -> dict[str, list[str]]:
    """The columns of the table that say what each row compares."""
    pairs, cells = np.nonzero(testable)
    models, places = np.divmod(cells, len(kept_columns))
    columns = kept_columns[places]
    pair_names = [cube.groups.pair_name(pair) for pair in pairs]
    return {
        "model": [cube.models[model] for model in models],
        "task": [cube.datasets[column].task for column in columns],
        "dataset": [cube.dataset_name(column) for column in columns],
        "attribute": [name.attribute for name in pair_names],
        "a": [name.a for name in pair_names],
        "b": [name.b for name in pair_names],
    }
