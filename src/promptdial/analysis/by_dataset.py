"""The second test, of where a gap is: groups are compared on each dataset alone.

Scores on one dataset are skewed and spread unevenly, so a plain permutation test raises
many false alarms. A finding therefore needs two tests to agree. One is always max-T
over shuffles, with each group's variance pulled towards the dataset's. The other is
Welch's test with Holm's correction: as it is for a lead, and for a confirmed gap with
each group's variance raised to at least the dataset's. A confirmed gap makes a verdict,
so it gets only the part of alpha that the average leaves.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.cells import Cells
from promptdial.analysis.groups import Groups
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import INTERVAL_LEVEL, Comparison
from promptdial.analysis.score_cube import ScoreCube
from promptdial.stats.moments import Moments
from promptdial.stats.multiplicity import max_t
from promptdial.stats.welch import (
    ALPHA,
    ALPHA_OF_DATASETS,
    Welch,
    shrunk_variance,
    t_of_pairs,
)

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
    cells = Cells(cube, comparisons, options)
    testable = cells.testable
    welch = cells.welch()
    findings = np.full(testable.shape, NO_FINDING, object)
    findings[testable] = _findings(cells, welch, cube.groups, options)
    _follow_the_average(findings, cells.kept_columns, comparisons)

    means_a = cells.a.mean + cells.columns.centre
    means_b = cells.b.mean + cells.columns.centre
    gaps = welch.gap[testable]
    half_widths = cells.half_width(welch, INTERVAL_LEVEL)[testable]
    figures = {
        "n_a": cells.a.n[testable].astype(int),
        "n_b": cells.b.n[testable].astype(int),
        "mean_a": means_a[testable],
        "mean_b": means_b[testable],
        "gap": gaps,
        "low": gaps - half_widths,
        "high": gaps + half_widths,
        "margin_ruled_out": cells.guarded_bound(welch)[testable],
        "finding": findings[testable],
    }
    names = _names(cube, cells.kept_columns, testable)
    return pd.DataFrame(names | figures)


def _findings(
    cells: Cells,
    welch: Welch,
    groups: Groups,
    options: AnalysisOptions,
) -> np.ndarray:
    """The finding for each testable pair and cell, in one row."""
    cautious_welch = cells.welch(least_variance=cells.columns.variance)
    could_be_lead = cells.holm_p(welch) <= ALPHA
    could_be_confirmed = cells.holm_p(cautious_welch) <= ALPHA_OF_DATASETS
    if not could_be_lead.any() and not could_be_confirmed.any():
        # The shuffles are slow, and here they could not lead to a finding.
        return np.full(len(could_be_lead), NO_FINDING)

    shuffled_p = _shuffled_p(cells, groups, options)
    is_confirmed = could_be_confirmed & (shuffled_p <= ALPHA_OF_DATASETS)
    is_lead = could_be_lead & (shuffled_p <= ALPHA)
    return np.select(
        condlist=[is_confirmed, is_lead],
        choicelist=[CONFIRMED, LEAD],
        default=NO_FINDING,
    )


def _follow_the_average(
    findings: np.ndarray,
    kept_columns: np.ndarray,
    comparisons: list[Comparison],
) -> None:
    """Where the average is a single dataset, its test alone says what is confirmed."""
    for comparison in comparisons:
        places = np.flatnonzero(comparison.weights[kept_columns])
        if len(places) != 1:
            continue
        cell = comparison.model * len(kept_columns) + places[0]
        if comparison.gap.significant:
            findings[comparison.pair, cell] = CONFIRMED
        elif findings[comparison.pair, cell] == CONFIRMED:
            findings[comparison.pair, cell] = LEAD


def _shuffled_p(cells: Cells, groups: Groups, options: AnalysisOptions) -> np.ndarray:
    """The max-T p-value of each testable pair and cell."""
    columns = cells.columns
    shuffles = options.shuffles_of_verdict

    def t_of(moments: Moments) -> np.ndarray:
        variances = shrunk_variance(moments, columns.variance)
        return t_of_pairs(moments, variances, groups.first, groups.second)

    def shuffled_t() -> Iterator[np.ndarray]:
        for block in columns.shuffled(groups.members, shuffles, options.seed):
            t = t_of(block)
            row_per_shuffle = t.reshape(len(t), -1)
            yield row_per_shuffle.compress(cells.testable.ravel(), axis=1)

    observed_t = t_of(cells.observed)
    return max_t(observed_t[cells.testable], shuffled_t())


def with_confirmed_datasets(
    comparisons: list[Comparison],
    table: pd.DataFrame,
) -> list[Comparison]:
    """The comparisons, each naming the datasets on which its gap is confirmed."""
    datasets = defaultdict(list)
    for row in dataset_gaps_in(table[table["finding"] == CONFIRMED]):
        datasets[row.model, row.attribute, row.a, row.b].append(row.dataset)

    named = []
    for comparison in comparisons:
        gap = comparison.gap
        confirmed_on = datasets[gap.model, gap.attribute, gap.a, gap.b]
        named.append(replace(comparison, gap=replace(gap, confirmed_on=confirmed_on)))
    return named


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
