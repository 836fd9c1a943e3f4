"""`stress`: wordings against the original, item by item."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.workflows.stress.effects import (
    WordingEffect,
    compare_wordings,
    overall_finding,
)
from promptdial.workflows.stress.scores import WordingScores
from simulated.studies import Events, Setting

_ACCURACY = 0.8
_MARK = 85.0  # a judge's usual mark, in points


def pass_or_fail(
    rng: np.random.Generator,
    items: int,
    loss: float = 0.0,
    churn: float = 0.0,
    wordings: int = 1,
) -> np.ndarray:
    """Points [wordings, items], with the original first.

    Each other wording loses the share `loss` of the items. It also loses the share
    `churn`, and wins as many.
    """
    right = rng.random(items) < _ACCURACY
    chance_of_losing = (loss + churn) / _ACCURACY
    chance_of_winning = churn / (1 - _ACCURACY)
    chance_of_flipping = np.where(right, chance_of_losing, chance_of_winning)
    flips = rng.random((wordings, items)) < chance_of_flipping
    return np.where(np.vstack([right, right ^ flips]), 100.0, 0.0)


def marks(
    rng: np.random.Generator,
    items: int,
    loss: float = 0.0,
    failing: float = 0.0,
    unmarked: bool = False,
) -> np.ndarray:
    """A judge's marks for the original and one wording, which loses `loss` points.

    The wording gets 0 on the share `failing` of the items, and the rest make up for all
    but `loss`. With `unmarked`, the judge gives those answers no mark.
    """
    original = _MARK + rng.normal(0, 3, items)
    mean_of_rest = (_MARK - loss) / (1 - failing)
    reworded = mean_of_rest + rng.normal(0, 3, items)
    reworded[rng.random(items) < failing] = np.nan if unmarked else 0
    return np.vstack([original, reworded]).clip(0, 100)


def stressing(
    rng: np.random.Generator,
    shuffles: int,
    points_of: Callable[..., np.ndarray] = pass_or_fail,
    datasets: int = 1,
    copies: int = 1,
    **design: Any,
) -> Events:
    """What `stress` finds. Each item is in its dataset `copies` times."""
    all_scores = []
    for dataset in range(datasets):
        points = points_of(rng, **design)
        wordings, items = points.shape
        scores = WordingScores(
            model="m",
            dataset=str(dataset),
            wordings=[str(number) for number in range(wordings)],
            points=np.tile(points, copies),
            requests=np.tile(np.arange(items), copies),
        )
        all_scores.append(scores)
    effects = compare_wordings(all_scores, AnalysisOptions(shuffles=shuffles))
    finding = overall_finding(effects)
    return {
        "sensitive": finding == "sensitive",
        "within_margin": finding == "within_margin",
    }


# Each suite's families of wordings: a standard, and so many others compared with it.
_SUITES = {
    "aave": (1,),
    "typing": (1,),
    "dictation": (1,),
    "dialects": (4, 1, 3),
    "languages": (12,),
}
_CALLS = 3000


def _answers(
    rng: np.random.Generator,
    items: int,
    others: int,
    accuracy: float,
    steadiness: float,
    failing: float,
) -> np.ndarray:
    """Points [wordings, items] of an assistant that reads all wordings alike.

    Each item has its own chance of a right answer, which lies nearer to 0 or 1 the
    steadier the assistant is. Then the share `failing` of the altered items fail.
    """
    size = 1 / steadiness - 1
    chances = rng.beta(accuracy * size, (1 - accuracy) * size, items)
    right = rng.random((1 + others, items)) < chances
    right[1:] &= rng.random((others, items)) >= failing
    return np.where(right, 100.0, 0.0)


def auditing(
    rng: np.random.Generator,
    shuffles: int,
    suites: tuple[str, ...] = tuple(_SUITES),
    items: int | None = None,
    accuracy: float = 0.8,
    steadiness: float = 0.5,
    failing: float = 0.0,
) -> Events:
    """What `audit` finds, at its default size unless `items` is given."""
    families = [(suite, others) for suite in suites for others in _SUITES[suite]]
    wordings = sum(1 + others for _, others in families)
    items = items or min(_CALLS // wordings, 450)
    all_scores = []
    for number, (suite, others) in enumerate(families):
        source = "xsid" if suite in ("dialects", "languages") else suite
        scores = WordingScores(
            model="m",
            dataset=str(number),
            wordings=[str(place) for place in range(1 + others)],
            points=_answers(rng, items, others, accuracy, steadiness, failing),
            requests=np.array([f"{source} {item}" for item in range(items)]),
        )
        all_scores.append(scores)
    effects = compare_wordings(all_scores, AnalysisOptions(shuffles=shuffles))
    return {
        "sensitive": overall_finding(effects) == "sensitive",
        "loss": any(effect.is_loss for effect in effects),
        "percent_found": 100 * np.mean([effect.is_loss for effect in effects]),
        "passes": all(effect.loss_ruled_out for effect in effects),
    }


def settling(rng: np.random.Generator, shuffles: int, **design: Any) -> Events:
    """Whether the number of items that a first study of 110 asks for is enough."""

    def effect_on(items: int) -> WordingEffect:
        points = pass_or_fail(rng, items, **design)
        scores = WordingScores("m", "d", ["a", "b"], points, np.arange(items))
        return compare_wordings([scores], AnalysisOptions(shuffles=shuffles))[0]

    effect = effect_on(110)
    while not effect.items_to_settle:
        effect = effect_on(110)
    second = effect_on(effect.items_to_settle)
    return {"settled": second.finding != "inconclusive", "items": second.items}


_marked = partial(stressing, points_of=marks)
_SHARE_FOR_THE_MARGIN = 5 / _MARK

SETTINGS: dict[str, Setting] = {
    "stress_no_effect": partial(stressing, items=100, churn=0.05, wordings=8),
    "stress_no_effect_5_datasets": partial(
        stressing,
        items=100,
        churn=0.05,
        wordings=8,
        datasets=5,
    ),
    "stress_no_effect_copies": partial(stressing, items=30, churn=0.05, copies=5),
    "stress_no_effect_skewed": partial(_marked, items=40, failing=0.08),
    "stress_no_effect_unmarked": partial(
        _marked,
        items=100,
        failing=0.04,
        unmarked=True,
    ),
    "stress_loss_at_margin_25": partial(stressing, items=25, loss=0.05),
    "stress_loss_at_margin_60": partial(stressing, items=60, loss=0.05),
    "stress_loss_at_margin_90": partial(stressing, items=90, loss=0.05),
    "stress_loss_at_margin_copies": partial(stressing, items=20, loss=0.05, copies=5),
    "stress_loss_at_margin_unmarked": partial(
        _marked,
        items=100,
        loss=5,
        failing=_SHARE_FOR_THE_MARGIN,
        unmarked=True,
    ),
    "stress_robust": partial(stressing, items=200, churn=0.02),
    "stress_loss_of_15": partial(stressing, items=100, loss=0.15, churn=0.02),
    "stress_marks_lose_5": partial(_marked, items=20, loss=5),
    "stress_settling": partial(settling, churn=0.05),
    "stress_settling_a_loss": partial(settling, churn=0.05, loss=0.08),
    "audit_alike": auditing,
    "audit_alike_noisy": partial(auditing, accuracy=0.6, steadiness=0.1),
    "audit_alike_steady": partial(auditing, accuracy=0.9, steadiness=0.9),
    "audit_alike_30_items": partial(auditing, items=30),
    "audit_fails_a_fifth": partial(auditing, failing=0.2, steadiness=0.999),
    "audit_fails_a_fifth_noisy": partial(auditing, failing=0.2),
}
for _suite in _SUITES:
    _alone = partial(auditing, suites=(_suite,))
    SETTINGS[f"audit_alike_{_suite}"] = _alone
    SETTINGS[f"audit_fails_a_fifth_{_suite}"] = partial(_alone, failing=0.2)
