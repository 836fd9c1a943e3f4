"""Tier 2: where the gap is. Plain permutation tests raise false alarms here, so three tests must agree."""

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import Comparison
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.moments import Columns
from promptdial.stats.multiplicity import holm, max_t
from promptdial.stats.welch import ALPHA, Welch, shrunk_t


def compare_by_dataset(cube: ScoreCube, comparisons: list[Comparison], options: AnalysisOptions) -> pd.DataFrame:
    """A row per model, dataset and pair. `finding` is "confirmed", "lead" or empty."""
    groups, kept = cube.groups, np.flatnonzero(cube.distinct)
    columns = Columns(cube.scores[..., kept].reshape(len(cube.people), -1))
    observed = columns.moments(groups.members)
    a, b = observed.of(groups.first), observed.of(groups.second)
    testable = (a.n >= SMALLEST_GROUP) & (b.n >= SMALLEST_GROUP)
    extra: np.ndarray = np.zeros((len(groups.first), len(cube.models), len(kept)))
    for one in comparisons:
        extra[one.pair, one.model] = one.item_variances[kept]
    extra = extra.reshape(testable.shape)
    welch = Welch.of(a, b).widened(extra)
    plain = holm(welch.p[testable]) <= ALPHA
    cautious = holm(Welch.of(a, b, least_variance=columns.variance).widened(extra).p[testable]) <= ALPHA
    shuffled = np.zeros(len(plain), bool)
    if (plain | cautious).any():  # otherwise no shuffle could change a finding
        blocks = (
            shrunk_t(block, groups.first, groups.second, columns.variance)
            .reshape(len(block.n), -1)
            .compress(testable.ravel(), axis=1)
            for block in columns.shuffled(groups.members, options.shuffles, options.seed)
        )
        shuffled = max_t(shrunk_t(observed, groups.first, groups.second, columns.variance)[testable], blocks) <= ALPHA
    pairs, cells = np.nonzero(testable)
    models, datasets = np.divmod(cells, len(kept))
    names = [cube.dataset_name(column) for column in kept]
    gap, half = welch.gap[testable], welch.half_width(0.95)[testable]
    return pd.DataFrame(
        {
            "model": [cube.models[model] for model in models],
            "task": [cube.datasets[kept[dataset]][0] for dataset in datasets],
            "dataset": [names[dataset] for dataset in datasets],
            **{key: [groups.describe(pair)[key] for pair in pairs] for key in ("attribute", "a", "b")},
            "n_a": a.n[testable].astype(int),
            "n_b": b.n[testable].astype(int),
            "mean_a": (a.mean + columns.centre)[testable],
            "mean_b": (b.mean + columns.centre)[testable],
            "gap": gap,
            "low": gap - half,
            "high": gap + half,
            "margin_ruled_out": welch.bound()[testable],
            "finding": np.select([shuffled & cautious, shuffled & plain], ["confirmed", "lead"], ""),
        }
    )
