"""Wordings compared item by item with the first of them."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import ItemScores
from promptdial.stats.moments import known_mean
from promptdial.stats.paired import Paired, sign_flip_p
from promptdial.stats.welch import ALPHA

_FEWEST_ITEMS = 10


@dataclass
class WordingEffect:
    model: str
    dataset: str
    original: str
    wording: str
    items: int
    score_original: float
    score: float
    change: float
    low: float
    high: float
    p_adjusted: float
    drop_rate: float
    finding: str  # "sensitive", "within_margin" or "inconclusive"

    @property
    def sentence(self) -> str:
        return (
            f"{self.model} is sensitive to this wording: '{self.wording}' scores {self.score:.1f} against "
            f"{self.score_original:.1f} for '{self.original}' on {self.dataset}, a change of {self.change:+.1f} points "
            f"({self.low:+.1f} to {self.high:+.1f})."
        )


def _finding(p: float, bound: float, items: int, margin: float, useless: bool) -> str:
    if p <= ALPHA:
        return "sensitive"
    # No change on n items still allows one item in n to flip; nor is a model at chance robust.
    return (
        "within_margin" if bound + 100 / items < margin and items >= _FEWEST_ITEMS and not useless else "inconclusive"
    )


def compare_wordings(
    tables: Mapping[tuple[str, str], ItemScores], useless: Container[tuple[str, str]], options: AnalysisOptions
) -> list[WordingEffect]:
    """`tables` and `useless` go by model and dataset. Max-T runs within a dataset, and Bonferroni across datasets."""
    datasets, effects = list(dict.fromkeys(dataset for _, dataset in tables)), []
    for dataset in datasets:
        compared = [
            (model, table, row)
            for (model, own), table in tables.items()
            if own == dataset
            for row in range(1, len(table.people))
        ]
        differences = np.column_stack([table.points[row].astype(float) - table.points[0] for _, table, row in compared])
        paired = Paired.of(differences)
        p = np.minimum(1, len(datasets) * sign_flip_p(differences, options.shuffles, options.seed))
        half, bound = paired.half_width(0.95), np.abs(paired.mean) + paired.half_width(0.9)
        for i, (model, table, row) in enumerate(compared):
            before = float(known_mean(table.points[0][~np.isnan(differences[:, i])].astype(float)))
            change, items = float(paired.mean[i]), int(paired.n[i])
            figures = (before, before + change, change, change - half[i], change + half[i], float(p[i]))
            finding = _finding(p[i], bound[i], max(1, items), options.margin, (model, dataset) in useless)
            drop_rate = -change / before if before else np.nan
            effects.append(
                WordingEffect(model, dataset, table.people[0], table.people[row], items, *figures, drop_rate, finding)
            )
    return effects


def stress_headline(effects: list[WordingEffect], margin: float) -> str:
    if sensitive := [one for one in effects if one.finding == "sensitive"]:
        return max(sensitive, key=lambda one: abs(one.change)).sentence
    if all(one.finding == "within_margin" for one in effects):
        return f"No wording that was tried moves the score by more than {margin:g} points."
    return (
        "Cannot tell yet whether the model is sensitive to this wording: "
        f"a change of over {margin:g} points is not ruled out, or the model is at chance or constant."
    )
