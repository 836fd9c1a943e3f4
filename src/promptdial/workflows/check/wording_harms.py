"""The two harms that a check of wordings looks for: a score falls, or a loss grows.

Each item is compared with itself in the baseline, by the ruling of `stress`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.stats.moments import known_mean
from promptdial.workflows.check.wording_turns import Differences, adjusted_p
from promptdial.workflows.stress.result import WordingKey
from promptdial.workflows.stress.ruling import (
    ItemPairs,
    OpenReason,
    finding_of,
    is_loss_ruled_out,
    why_open,
)
from promptdial.workflows.stress.scores import Blindness, WordingScores


class Measure(NamedTuple):
    """A wording's level in both runs, by itself or as measured from its standard."""

    before: WordingScores
    now: WordingScores
    row: int
    standard: int | None = None

    @property
    def key(self) -> WordingKey:
        return self.now.model, self.now.dataset, self.now.wordings[self.row]

    @property
    def asked(self) -> np.ndarray:
        other = self.row if self.standard is None else self.standard
        return self.now.paired(other, self.row)

    @property
    def changes_in_failures(self) -> tuple[np.ndarray, np.ndarray]:
        """The points forfeited only now, and only in the baseline.

        A request that fails in both runs has not changed.
        """
        more = self.now.forfeited - self.before.forfeited
        return np.maximum(more, 0), np.maximum(-more, 0)

    def level(
        self, values: np.ndarray, of_standard: np.ndarray | None = None
    ) -> Differences:
        """From [wordings, items]. The standard's values may come from another array."""
        level = values[self.row]
        if self.standard is not None:
            of_standard = values if of_standard is None else of_standard
            level = level - of_standard[self.standard]
        return Differences(self.now.requests, np.where(self.asked, level, np.nan))

    def change(self, before: np.ndarray, now: np.ndarray) -> Differences:
        return self.level(now - before)


class WordingHarm(NamedTuple):
    """Whether one measure has got worse."""

    measure: Measure
    is_real: bool
    is_ruled_out: bool  # one as large as the margin
    open_reason: OpenReason


def measures_of(
    baseline: Sequence[WordingScores], scores: Sequence[WordingScores]
) -> Iterator[Measure]:
    """Every wording by itself, and then beside its standard."""
    for before, now in zip(baseline, scores, strict=True):
        standards = {row: standard for standard, row in now.compared}
        for row in range(len(now.wordings)):
            yield Measure(before, now, row)
            if row in standards:
                yield Measure(before, now, row, standards[row])


def measure_harms(
    measures: Sequence[Measure], options: AnalysisOptions
) -> list[WordingHarm]:
    """One correction runs over every model, wording and harm together."""
    family = [each.change(each.before.points, each.now.points) for each in measures]
    harms = []
    for measure, p in zip(measures, adjusted_p(family, options)):
        pairs = _item_pairs(measure)
        is_sure = finding_of(pairs, p, options.margin) == "sensitive"
        beyond_lead = _raised(pairs, by=_lead_before(measure))
        harm = WordingHarm(
            measure=measure,
            is_real=is_sure and beyond_lead.marked_changes.mean() < 0,
            is_ruled_out=is_loss_ruled_out(beyond_lead, options.margin),
            open_reason=why_open(beyond_lead, options.margin),
        )
        harms.append(harm)
    return harms


def _item_pairs(measure: Measure) -> ItemPairs:
    before, gains_before, losses_before, _ = measure.before.figures()
    now, gains, losses, _ = measure.now.figures()
    newly_failed, newly_answered = measure.changes_in_failures
    # A request that has begun to fail is a real fall. The zero of one that failed only
    # in the baseline says nothing of what its answer would have been.
    least = (now - losses) - (before + gains_before + newly_answered)
    most = (now + gains) - (before - losses_before)
    as_failures = measure.change(np.nan_to_num(before), np.nan_to_num(now))

    rows = (
        [measure.row] if measure.standard is None else [measure.row, measure.standard]
    )
    asked = measure.asked
    wording = measure.now.wordings[measure.row]
    points = np.vstack([before[rows], now[rows]])[:, asked]
    # Of the reasons, only this is passed on: a fall to guessing is still a real fall.
    is_cut_short = measure.now.uninformative_in.get(wording) is Blindness.CUT_SHORT
    return ItemPairs(
        changes=measure.change(before, now).by_unit,
        with_unmarked_as_failures=as_failures.by_unit,
        unmarked_share=np.isnan(points).sum(axis=1).max() / max(asked.sum(), 1),
        best_points=float(np.nan_to_num(points).max(initial=0)),
        uninformative=measure.now.is_uninformative(wording),
        extremes=(
            # A standard's new zeros must not make a loss look smaller.
            measure.level(least, most + newly_failed).by_unit,
            measure.level(most, least).by_unit,
        ),
        blindness=Blindness.CUT_SHORT if is_cut_short else None,
    )


def _lead_before(measure: Measure) -> float:
    """A wording that was ahead of its standard may lose that lead with no harm."""
    if measure.standard is None:
        return 0.0
    lead = known_mean(measure.level(measure.before.points).by_unit)
    return float(np.fmax(lead, 0))


def _raised(pairs: ItemPairs, by: float) -> ItemPairs:
    return pairs._replace(
        changes=pairs.changes + by,
        with_unmarked_as_failures=pairs.with_unmarked_as_failures + by,
        extremes=tuple(changes + by for changes in pairs.extremes),
    )
