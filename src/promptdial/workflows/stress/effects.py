"""Wordings compared, item by item, with the first of them."""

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
    wordings: list[str]
    points: np.ndarray  # [wordings, items]
    useless: bool  # the model is at chance or constant here, so equal scores show nothing


@dataclass(frozen=True)
class WordingEffect:
    """What one wording does to one model's score on one dataset. The fields are the columns of stress.csv."""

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


def compare_wordings(all_scores: Sequence[WordingScores], options: AnalysisOptions) -> list[WordingEffect]:
    """An effect for every wording but the original. Max-T corrects within a dataset, and Bonferroni across datasets."""
    by_dataset: dict[str, list[WordingScores]] = {}
    for scores in all_scores:
        by_dataset.setdefault(scores.dataset, []).append(scores)
    effects = []
    for dataset_scores in by_dataset.values():
        effects += _on_one_dataset(dataset_scores, len(by_dataset), options)
    return effects


def overall_finding(effects: Sequence[WordingEffect]) -> WordingFinding:
    """The most serious of the findings."""
    findings = {effect.finding for effect in effects}
    if "sensitive" in findings:
        return "sensitive"
    if "inconclusive" in findings:
        return "inconclusive"
    return "within_margin"


def _on_one_dataset(all_scores: list[WordingScores], datasets: int, options: AnalysisOptions) -> list[WordingEffect]:
    compared = [(scores, row) for scores in all_scores for row in range(1, len(scores.wordings))]
    changes = [scores.points[row].astype(float) - scores.points[0] for scores, row in compared]
    differences = np.column_stack(changes)  # [items, comparisons]
    paired = Paired.of(differences)
    p = np.minimum(1, datasets * sign_flip_p(differences, options.shuffles, options.seed))
    half_widths = paired.half_width(0.95)
    bounds = np.abs(paired.mean) + paired.half_width(0.9)

    effects = []
    for column, (scores, row) in enumerate(compared):
        scored_twice = ~np.isnan(differences[:, column])
        before = float(known_mean(scores.points[0][scored_twice].astype(float)))
        change = float(paired.mean[column])
        items = int(paired.n[column])
        effect = WordingEffect(
            model=scores.model,
            dataset=scores.dataset,
            original=scores.wordings[0],
            wording=scores.wordings[row],
            items=items,
            score_original=before,
            score=before + change,
            change=change,
            low=change - half_widths[column],
            high=change + half_widths[column],
            p_adjusted=float(p[column]),
            drop_rate=-change / before if before else np.nan,
            finding=_finding(p[column], bounds[column], items, options.margin, scores.useless),
        )
        effects.append(effect)
    return effects


def _finding(p: float, bound: float, items: int, margin: float, useless: bool) -> WordingFinding:
    """`bound` is the largest change that the 90% interval allows."""
    if p <= ALPHA:
        return "sensitive"
    if useless or items < _FEWEST_ITEMS:
        return "inconclusive"
    one_more_flip = 100 / items  # no change on n items still allows one item in n to flip
    if bound + one_more_flip < margin:
        return "within_margin"
    return "inconclusive"
