"""Wordings compared, item by item, with their standards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.core.records import FULL_POINTS
from promptdial.stats.changes import Change, unit_means
from promptdial.stats.moments import ROUNDING, known_mean
from promptdial.stats.paired import sign_flip_p_by_name
from promptdial.stats.welch import ALPHA
from promptdial.workflows.stress.ruling import (
    ItemPairs,
    OpenReason,
    WordingFinding,
    finding_of,
    is_loss_ruled_out,
    items_to_settle,
    why_open,
)
from promptdial.workflows.stress.scores import WordingScores

# An item flips if its points change by this much.
FLIP_POINTS = 50


@dataclass(frozen=True)
class WordingEffect:
    """What one wording does to one model's score on one dataset.

    The fields are columns of stress.csv.
    """

    model: str
    dataset: str
    original: str
    wording: str
    items: int  # distinct, and scored under both wordings
    score_original: float
    score: float
    change: float
    low: float  # with `high`, the 95% interval of the change
    high: float
    p_adjusted: float
    drop_rate: float  # the share of the original score that is lost
    finding: WordingFinding
    items_lost: int  # those that flip from right to wrong
    items_gained: int
    # A loss of the margin. Even a real change may be known to be smaller than that.
    loss_ruled_out: bool
    open_reason: OpenReason  # why a change of the margin is not ruled out
    items_to_settle: int | None  # in all, if too few items are the reason
    turns_original: float  # the messages that an item takes
    turns: float
    more_turns: bool  # significantly

    @property
    def is_loss(self) -> bool:
        """Whether the wording really gets worse answers than its standard."""
        return self.finding == "sensitive" and self.change < 0

    @property
    def has_interval(self) -> bool:
        """If all items change alike, one of no width would claim too much."""
        return self.high - self.low > ROUNDING

    @property
    def is_gain(self) -> bool:
        return self.finding == "sensitive" and self.change > 0

    def with_input_lacking(self) -> "WordingEffect":
        """Nothing is ruled out, as the wording may matter on what was left out."""
        return replace(
            self,
            finding="sensitive" if self.finding == "sensitive" else "inconclusive",
            loss_ruled_out=False,
            open_reason=self.open_reason or "left_out",
        )


class _Comparison(NamedTuple):
    """One wording's points beside its standard's, for one model and dataset."""

    scores: WordingScores
    original: str
    wording: str
    score_original: float  # the mean over the items that were scored under both
    pairs: ItemPairs
    turns_original: float
    extra_turns: np.ndarray  # for each distinct item


def compare_wordings(
    all_scores: Sequence[WordingScores],
    options: AnalysisOptions,
) -> list[WordingEffect]:
    """An effect for every wording that has a standard.

    One max-T corrects the p values of all the wordings, datasets and models.
    """
    datasets = list(dict.fromkeys(scores.dataset for scores in all_scores))
    in_order = sorted(all_scores, key=lambda scores: datasets.index(scores.dataset))
    compared = []
    for scores in in_order:
        compared += [_compared(scores, *rows) for rows in scores.compared]

    requests = [comparison.scores.requests for comparison in compared]
    changes = [comparison.pairs.changes for comparison in compared]
    p_of_points = sign_flip_p_by_name(
        zip(requests, changes), options.shuffles, options.seed
    )
    extra_turns = [comparison.extra_turns for comparison in compared]
    p_of_turns = np.ones(len(compared))
    if any(np.nan_to_num(extra).any() for extra in extra_turns):
        shuffles = options.shuffles_of_verdict
        p_of_turns = sign_flip_p_by_name(
            zip(requests, extra_turns), shuffles, options.seed
        )

    return [
        _effect(comparison, float(p), float(p_turns), options.margin)
        for comparison, p, p_turns in zip(compared, p_of_points, p_of_turns)
    ]


def overall_finding(effects: Sequence[WordingEffect]) -> WordingFinding:
    """The most serious of the findings."""
    findings = {effect.finding for effect in effects}
    if "sensitive" in findings:
        return "sensitive"
    if findings == {"within_margin"}:
        return "within_margin"
    return "inconclusive"


def _compared(scores: WordingScores, standard: int, row: int) -> _Comparison:
    paired = scores.paired(standard, row)

    def by_distinct_item(values: np.ndarray) -> np.ndarray:
        return unit_means(np.where(paired, values, np.nan), scores.requests)

    points = scores.points.astype(float)
    highest = points + scores.gains
    lowest = points - scores.losses
    original = points[standard]
    reworded = points[row]
    both = points[[standard, row]][:, paired]
    changes = reworded - original
    extremes = (lowest[row] - highest[standard], highest[row] - lowest[standard])
    marked_original = by_distinct_item(np.where(np.isnan(changes), np.nan, original))
    as_failures = np.nan_to_num(reworded) - np.nan_to_num(original)
    most_unmarked = np.isnan(both).sum(axis=1).max()
    wording = scores.wordings[row]
    pairs = ItemPairs(
        changes=by_distinct_item(changes),
        with_unmarked_as_failures=by_distinct_item(as_failures),
        unmarked_share=float(most_unmarked / max(paired.sum(), 1)),
        best_points=float(np.nan_to_num(both).max(initial=0)),
        uninformative=scores.is_uninformative(wording),
        extremes=tuple(map(by_distinct_item, extremes)),
        blindness=scores.uninformative_in.get(wording),
        unhidden=by_distinct_item(_unhidden(scores, standard, row, extremes[0])),
    )

    turns = np.ones_like(points) if scores.turns is None else scores.turns
    return _Comparison(
        scores=scores,
        original=scores.wordings[standard],
        wording=wording,
        score_original=float(known_mean(marked_original)),
        pairs=pairs,
        turns_original=float(known_mean(by_distinct_item(turns[standard]))),
        extra_turns=by_distinct_item(turns[row] - turns[standard]),
    )


def _unhidden(
    scores: WordingScores, standard: int, row: int, least: np.ndarray
) -> np.ndarray:
    """The least that the changes could be, were no loss hidden by failed requests.

    A standard's failed request is taken as right. An item that failed in both wordings
    is left out, as it would only dilute a loss.
    """
    forfeited = scores.forfeited[[standard, row]]
    has_no_answer = (forfeited >= FULL_POINTS).all(axis=0)
    return np.where(has_no_answer, np.nan, least - forfeited[0])


def _effect(
    comparison: _Comparison,
    p_adjusted: float,
    p_of_turns: float,
    margin: float,
) -> WordingEffect:
    pairs = comparison.pairs
    changes = pairs.marked_changes
    change = Change.of(changes)
    half_width = change.half_width(0.95) if len(changes) > 1 else np.nan
    score_original = comparison.score_original
    extra_turns = float(known_mean(comparison.extra_turns))

    finding = finding_of(pairs, p_adjusted, margin)
    open_reason = why_open(pairs, margin)
    is_real_loss = finding == "sensitive" and change.size < 0
    if is_real_loss and open_reason == "few_items":
        open_reason = ""  # more items would only confirm it
    needs_items = finding == "inconclusive" and open_reason == "few_items"
    return WordingEffect(
        model=comparison.scores.model,
        dataset=comparison.scores.dataset,
        original=comparison.original,
        wording=comparison.wording,
        items=len(changes),
        score_original=score_original,
        score=score_original + change.size,
        change=change.size,
        low=change.size - half_width,
        high=change.size + half_width,
        p_adjusted=p_adjusted,
        drop_rate=_drop_rate(score_original, change.size),
        finding=finding,
        items_lost=int(np.sum(changes <= -FLIP_POINTS)),
        items_gained=int(np.sum(changes >= FLIP_POINTS)),
        loss_ruled_out=is_loss_ruled_out(pairs, margin),
        open_reason=open_reason,
        items_to_settle=items_to_settle(pairs, margin) if needs_items else None,
        turns_original=comparison.turns_original,
        turns=comparison.turns_original + extra_turns,
        more_turns=p_of_turns <= ALPHA and extra_turns > 0,
    )


def _drop_rate(score_original: float, change: float) -> float:
    if score_original == 0:
        return np.nan
    return -change / score_original
