"""Gaps whose cause is known: a tilt towards a label, or some of the items."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit

from promptdial.analysis.findings import find_verdicts
from promptdial.analysis.gap_items import GapItems
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.analysis.tilt_parts import TiltFinding
from promptdial.analysis.why import Why, find_why
from promptdial.core.records import Dataset, Item, Task
from promptdial.scoring.label_answers import NO_LABEL, LabelAnswers
from promptdial.scoring.metrics import metric_for
from promptdial.stats.concentration import Concentration, Pattern
from simulated.small_studies import cube_of, cube_of_items
from simulated.studies import Setting


def why_of(cube: ScoreCube, shuffles: int = 199) -> Why:
    findings = find_verdicts(cube, AnalysisOptions(shuffles=shuffles))
    return find_why(findings.cube, [findings.leading_gap], seed=0)


def pattern_of(items: GapItems) -> str:
    found = items.pattern
    return found.pattern if isinstance(found, Concentration) else found


def with_item_losses(
    rng: np.random.Generator, losses: np.ndarray, people: tuple[int, int] = (30, 30)
) -> ScoreCube:
    """Pass-or-fail items, on which b is right less often than a by `losses` (0 to 1).

    The items take turns between the classes x and y.
    """
    ease = rng.uniform(0.7, 0.95, len(losses))
    groups = []
    for size, loss in zip(people, (0, losses)):
        chances = ease + rng.normal(0, 0.05, (size, 1, 1)) - loss
        groups.append(100.0 * (rng.random(chances.shape) < chances))
    cube = cube_of_items(*groups)
    strata = tuple("xy"[item % 2] for item in range(len(losses)))
    items = {key: scores._replace(strata=strata) for key, scores in cube.items.items()}
    return replace(cube, items=items)


def with_logprobs(
    logprobs: np.ndarray, classes: np.ndarray, metric: str = "accuracy"
) -> ScoreCube:
    """A study of two equal groups from likelihoods [people, items, labels], a first."""
    labels = tuple(f"label {place}" for place in range(logprobs.shape[-1]))
    items = tuple(
        Item({"TEXT": str(place)}, (labels[right],), labels[right])
        for place, right in enumerate(classes)
    )
    task = Task("t00", ask="", metric=metric, labels=labels)
    has_failed = np.isnan(logprobs).all(axis=-1)
    given = np.where(has_failed, NO_LABEL, logprobs.argmax(axis=-1))
    shares = (given[..., None] == np.arange(len(labels))).mean(axis=1)
    scorer = metric_for(task, Dataset("t00", items))
    answers = LabelAnswers(scorer, items, shares, logprobs)

    cube = cube_of(*np.split(answers.scores_with(given), 2))
    strata = tuple(item.stratum for item in items)
    scores = ItemScores(cube.people, 100.0 * (given == classes), strata, labels=answers)
    return replace(cube, items={("m", "t00", "t00"): scores})


def likelihoods(
    rng: np.random.Generator,
    classes: np.ndarray,
    signals: tuple[float, float],
    tilts: tuple[float, float],
    people: int = 30,
) -> np.ndarray:
    """Two labels' log-probabilities, with a signal and a tilt for each group.

    A signal is how far the right label leads, in units of noise. Each person's tilt
    towards the second label lies between none and twice their group's.
    """
    signal = np.repeat(signals, people)[:, None]
    tilt = np.repeat(tilts, people)[:, None] * rng.uniform(0, 2, (2 * people, 1))
    noise = rng.normal(size=(2 * people, len(classes)))
    second = expit(signal * (2 * classes - 1) + tilt + noise)
    return np.log(np.stack([1 - second, second], axis=-1))


def _items(
    losses: np.ndarray, people: tuple[int, int], rng: np.random.Generator, shuffles: int
) -> dict[str, bool]:
    items = why_of(with_item_losses(rng, losses, people), shuffles).gaps[0].items
    events = {pattern.value: pattern_of(items) == pattern for pattern in Pattern}
    return events | {"by class": items.by_class is not None}


def _tilt(
    signals: tuple[float, float],
    tilts: tuple[float, float],
    rng: np.random.Generator,
    shuffles: int,
) -> dict[str, bool | float]:
    classes = np.arange(40) % 2
    cube = with_logprobs(likelihoods(rng, classes, signals, tilts), classes)
    why = why_of(cube, shuffles)
    gap = why.gaps[0].tilt.gap
    return {
        "explains the gap": gap.finding is TiltFinding.EXPLAINS,
        "at chance": why.models[0].spread.finding is TiltFinding.AT_CHANCE,
        "gap before": gap.before,
        "gap after": gap.after,
        "mean after": why.models[0].mean_after,
    }


_EVEN = np.full(40, 0.15)
_IN_FOUR = np.repeat([0.7, 0.0], [4, 36])
_IN_A_FIFTH = np.repeat([0.7, 0.0], [8, 32])
_IN_A_CLASS = np.tile([0.3, 0.0], 20)

SETTINGS: dict[str, Setting] = {
    "items_no_gap": partial(_items, np.zeros(40), (30, 30)),
    "items_even": partial(_items, _EVEN, (30, 30)),
    "items_even_small": partial(_items, _EVEN, (40, 8)),
    "items_in_four": partial(_items, _IN_FOUR, (30, 30)),
    "items_in_a_fifth": partial(_items, _IN_A_FIFTH, (30, 30)),
    "items_in_a_class": partial(_items, _IN_A_CLASS, (30, 30)),
    "tilt_only": partial(_tilt, (1.0, 1.0), (0.0, 2.0)),
    "tilt_none": partial(_tilt, (1.0, 0.5), (0.0, 0.0)),
    "tilt_no_signal": partial(_tilt, (0.0, 0.0), (0.0, 2.0)),
}
