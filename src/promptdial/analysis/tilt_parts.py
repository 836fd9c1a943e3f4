"""How much of the spread between people, and of a gap, goes with the tilt removed."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from promptdial.analysis.overall import INTERVAL_LEVEL
from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.stated_gap import StatedGap
from promptdial.analysis.untilted import Unmeasured, Untilted
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.contrast import Contrast
from promptdial.stats.moments import known_mean
from promptdial.stats.samples import Sample, averaged_by_dataset

_RESAMPLES = 999
_ENDS_OF_INTERVAL = ((1 - INTERVAL_LEVEL) / 2, (1 + INTERVAL_LEVEL) / 2)
# In points. Less would be printed as 0.0.
_VISIBLE = 0.05
# The tilt explains little if it is shown to explain less than this share.
_LITTLE = 0.25
# With fewer items, or more answers that lack a label, some of a tilt is left in.
_ENOUGH_ITEMS = 20
_NOTABLE_INCOMPLETE = 0.05


class TiltFinding(StrEnum):
    """What removing the tilt does. The values are in results.json."""

    EXPLAINS = "explains"
    LITTLE = "little"
    WIDENS = "widens"
    UNCLEAR = "unclear"
    # These two have no share.
    AT_CHANCE = "at_chance"  # people end alike only because the model is guessing
    NOTHING_TO_EXPLAIN = "nothing_to_explain"  # no spread, or a gap within noise


@dataclass(frozen=True)
class TiltPart:
    """A spread or a gap, in points, before and after the tilt is removed."""

    finding: TiltFinding
    before: float
    after: float  # negative for a gap that has turned round
    # The 95% interval of the points that go, which is `before - after`.
    low: float
    high: float

    @property
    def share(self) -> float:
        """The share that goes. It can be under 0 or over 1."""
        if self.finding in (TiltFinding.AT_CHANCE, TiltFinding.NOTHING_TO_EXPLAIN):
            return math.nan
        return 1 - self.after / self.before


@dataclass(frozen=True)
class Coverage:
    """The datasets on which the tilt was measured, and those on which it was not."""

    measured: list[str]
    at_chance: list[str]  # among the measured, once the tilt is removed
    unmeasured: dict[str, Unmeasured]
    few_items: list[str]  # among the measured
    incomplete: float  # the share of measured answers that lack some label's likelihood

    @property
    def lacks_labels(self) -> bool:
        return self.incomplete >= _NOTABLE_INCOMPLETE

    @property
    def is_full(self) -> bool:
        """Whether any tilt that there is would have been removed."""
        with_no_tilt = {Unmeasured.NO_LABELS, Unmeasured.CALIBRATED}
        none_missed = set(self.unmeasured.values()) <= with_no_tilt
        return none_missed and not self.few_items and not self.lacks_labels


@dataclass(frozen=True)
class ModelTilt:
    """What the tilt does to everyone's scores with one model, where it is measured."""

    model: str
    coverage: Coverage
    spread: TiltPart | None = None  # the standard deviation of people's scores
    mean_before: float = math.nan
    mean_after: float = math.nan

    @property
    def calibrating_helps(self) -> bool:
        """Whether people would be more alike, with no lower mean."""
        if self.spread is None or self.spread.finding is not TiltFinding.EXPLAINS:
            return False
        return self.mean_after >= self.mean_before


@dataclass(frozen=True)
class GapTilt:
    """What the tilt does to a gap. Datasets that are not measured keep their scores."""

    coverage: Coverage
    gap: TiltPart | None = None
    # The points that each group gains.
    gain_of_worse: float = math.nan
    gain_of_better: float = math.nan

    @property
    def calibrating_helps(self) -> bool:
        """Whether the gap would narrow, and mostly by raising the group behind."""
        if self.gap is None or self.gap.finding is not TiltFinding.EXPLAINS:
            return False
        return self.gain_of_worse > max(0, -self.gain_of_better)


def model_tilt(cube: ScoreCube, model: int, untilted: Untilted, seed: int) -> ModelTilt:
    name = cube.models[model]
    weights = cube.weights(cube.scored_datasets[model])
    coverage = _coverage(cube, untilted, weights)
    before = cube.composite_of(untilted.before)
    is_scored = ~np.isnan(before)
    if np.count_nonzero(is_scored) < SMALLEST_GROUP:
        return ModelTilt(name, coverage)

    before = before[is_scored]
    after = cube.composite_of(untilted.after)[is_scored]
    spread = _part(
        before=float(before.std(ddof=1)),
        after=float(after.std(ddof=1)),
        interval=_interval_of_narrowing(before, after, seed),
        is_real=True,
        at_chance=untilted.mostly_at_chance(cube.weights(untilted.measured)),
        is_fully_measured=coverage.is_full,
    )
    return ModelTilt(name, coverage, spread, float(before.mean()), float(after.mean()))


def _interval_of_narrowing(
    before: np.ndarray, after: np.ndarray, seed: int
) -> tuple[float, float]:
    """By the bootstrap over people."""
    rng = np.random.default_rng(seed)
    narrowings = []
    for _ in range(_RESAMPLES):
        people = rng.integers(len(before), size=len(before))
        narrowings.append(before[people].std(ddof=1) - after[people].std(ddof=1))
    low, high = np.quantile(narrowings, _ENDS_OF_INTERVAL)
    return float(low), float(high)


def gap_tilt(cube: ScoreCube, stated: StatedGap, untilted: Untilted) -> GapTilt:
    coverage = _coverage(cube, untilted, stated.weights)
    if not coverage.measured:
        return GapTilt(coverage)

    scores = cube.scores[:, cube.models.index(stated.model)]
    gains = np.where(np.isnan(untilted.after), scores, untilted.after) - scores
    of_worse = _sample(cube, gains, stated.in_worse, stated.weights)
    of_better = _sample(cube, gains, stated.in_better, stated.weights)
    narrowing = Contrast(of_worse, of_better)
    half_width = narrowing.half_width(INTERVAL_LEVEL)
    gap = _part(
        before=stated.facing.size,
        after=stated.facing.size - narrowing.gap,
        interval=(narrowing.gap - half_width, narrowing.gap + half_width),
        is_real=stated.beyond_chance,
        at_chance=untilted.mostly_at_chance(stated.weights),
        is_fully_measured=coverage.is_full,
    )
    gains_of_groups = float(of_worse.scores.mean()), float(of_better.scores.mean())
    return GapTilt(coverage, gap, *gains_of_groups)


def _sample(
    cube: ScoreCube, points: np.ndarray, people: np.ndarray, weights: np.ndarray
) -> Sample:
    counted = points[:, weights > 0]
    centres = known_mean(counted)
    sample = averaged_by_dataset(counted[people], weights[weights > 0], centres)
    if cube.cluster_numbers is None:
        return sample
    return sample._replace(clusters=cube.cluster_numbers[people])


def _part(
    before: float,
    after: float,
    interval: tuple[float, float],
    is_real: bool,
    at_chance: bool,
    is_fully_measured: bool,
) -> TiltPart:
    low, high = interval
    if not is_real or before < _VISIBLE:
        finding = TiltFinding.NOTHING_TO_EXPLAIN
    elif at_chance:
        finding = TiltFinding.AT_CHANCE
    elif low > 0 and before - after >= _VISIBLE:
        finding = TiltFinding.EXPLAINS
    elif high < 0 and after - before >= _VISIBLE:
        finding = TiltFinding.WIDENS
    elif high < _LITTLE * before and is_fully_measured:
        finding = TiltFinding.LITTLE
    else:
        finding = TiltFinding.UNCLEAR
    return TiltPart(finding, before, after, low, high)


def _coverage(cube: ScoreCube, untilted: Untilted, weights: np.ndarray) -> Coverage:
    def names(included: np.ndarray) -> list[str]:
        return list(map(cube.dataset_name, np.flatnonzero(included & (weights > 0))))

    unmeasured = {
        cube.dataset_name(column): reason
        for column, reason in untilted.unmeasured.items()
        if weights[column] > 0
    }
    incomplete = untilted.incomplete[untilted.measured & (weights > 0)]
    item_counts = known_mean(known_mean(cube.values("n")))
    return Coverage(
        measured=names(untilted.measured),
        at_chance=names(untilted.at_chance),
        unmeasured=unmeasured,
        few_items=names(untilted.measured & (item_counts < _ENOUGH_ITEMS)),
        incomplete=float(incomplete.mean()) if incomplete.size else 0.0,
    )
