"""Wordings compared, item by item, with the first of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.stats.moments import known_mean
from promptdial.stats.paired import Paired, sign_flip_p
from promptdial.stats.welch import ALPHA

_FEWEST_ITEMS = 10

WordingFinding = Literal["sensitive", "within_margin", "inconclusive"]


class WordingScores(NamedTuple):
    """One model's points on one dataset, under each wording."""

    model: str
    dataset: str
    wordings: list[str]  # the original first
    points: np.ndarray  # [wordings, items]
    # Whether the model is at chance or constant here, so equal scores show nothing.
    uninformative: bool


@dataclass(frozen=True)
class WordingEffect:
    """What one wording does to one model's score on one dataset.

    The fields are the columns of stress.csv.
    """

    model: str
    dataset: str
    original: str
    wording: str
    items: int
    score_original: float
    score: float
    change: float
    low: float  # with `high`, the 95% interval of the change
    high: float
    p_adjusted: float
    drop_rate: float  # the share of the original score that is lost
    finding: WordingFinding


class _AgainstOriginal(NamedTuple):
    """One wording's points beside the original's, for one model and dataset."""

    scores: WordingScores
    wording: str
    score_original: float  # the mean over the items that were scored under both
    changes: np.ndarray  # [items]


def compare_wordings(
    all_scores: Sequence[WordingScores],
    options: AnalysisOptions,
) -> list[WordingEffect]:
    """An effect for every wording but the original.

    Max-T corrects the p values within a dataset, and Bonferroni across datasets.
    """
    by_dataset: dict[str, list[_AgainstOriginal]] = defaultdict(list)
    for scores in all_scores:
        by_dataset[scores.dataset] += _against_original(scores)

    effects = []
    for compared in by_dataset.values():
        effects += _on_one_dataset(compared, len(by_dataset), options)
    return effects


def overall_finding(effects: Sequence[WordingEffect]) -> WordingFinding:
    """The most serious of the findings."""
    findings = {effect.finding for effect in effects}
    if "sensitive" in findings:
        return "sensitive"
    if "inconclusive" in findings:
        return "inconclusive"
    return "within_margin"


def _against_original(scores: WordingScores) -> list[_AgainstOriginal]:
    points = scores.points.astype(float)
    original = points[0]
    compared = []
    for wording, reworded in zip(scores.wordings[1:], points[1:]):
        changes = reworded - original
        scored_twice = ~np.isnan(changes)
        comparison = _AgainstOriginal(
            scores=scores,
            wording=wording,
            score_original=float(known_mean(original[scored_twice])),
            changes=changes,
        )
        compared.append(comparison)
    return compared


def _on_one_dataset(
    compared: list[_AgainstOriginal],
    dataset_count: int,
    options: AnalysisOptions,
) -> list[WordingEffect]:
    # A row for each item, and a column for each comparison.
    changes = np.column_stack([comparison.changes for comparison in compared])
    paired = Paired.of(changes)
    p_within_dataset = sign_flip_p(changes, options.shuffles, options.seed)
    p_adjusted = np.minimum(1, dataset_count * p_within_dataset)
    half_widths = paired.half_width(0.95)
    largest_changes = np.abs(paired.mean) + paired.half_width(0.9)

    effects = []
    for column, (scores, wording, score_original, _) in enumerate(compared):
        change = float(paired.mean[column])
        items = int(paired.n[column])
        p = float(p_adjusted[column])
        finding = _finding(
            p=p,
            largest_change=largest_changes[column],
            items=items,
            margin=options.margin,
            uninformative=scores.uninformative,
        )
        effect = WordingEffect(
            model=scores.model,
            dataset=scores.dataset,
            original=scores.wordings[0],
            wording=wording,
            items=items,
            score_original=score_original,
            score=score_original + change,
            change=change,
            low=change - half_widths[column],
            high=change + half_widths[column],
            p_adjusted=p,
            drop_rate=_drop_rate(score_original, change),
            finding=finding,
        )
        effects.append(effect)
    return effects


def _drop_rate(score_original: float, change: float) -> float:
    if score_original == 0:
        return np.nan
    return -change / score_original


def _finding(
    p: float,
    largest_change: float,
    items: int,
    margin: float,
    uninformative: bool,
) -> WordingFinding:
    """`largest_change` is the most, in either direction, within the 90% interval."""
    if p <= ALPHA:
        return "sensitive"
    if uninformative or items < _FEWEST_ITEMS:
        return "inconclusive"
    # Even no change on n items still allows that one item in n would flip.
    points_for_an_item = 100 / items
    if largest_change + points_for_an_item < margin:
        return "within_margin"
    return "inconclusive"
