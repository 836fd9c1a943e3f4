"""Whether the scores can show anything: a model may be unable to do a task."""

import math
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from promptdial.analysis.marked_gaps import ModelMarks
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.core.records import FULL_POINTS, names_a_judge
from promptdial.stats.moments import ROUNDING, known_mean

# If the judge fails on more than this share of a group's answers, there is no pass.
MOST_UNJUDGED = 0.05

# A model whose mean is no higher fails nearly everyone. A judge gives a few points to
# any polite reply, while a passable translation shares few words with its reference.
_USELESS_BY_A_JUDGE = 30
_USELESS_BY_OVERLAP = 5
_USELESS_OTHERWISE = 15
_OVERLAP_METRICS = ("bleu", "rouge", "meteor")
# In points. With very few items, luck alone could reach past a perfect score.
_ALWAYS_ABOVE_CHANCE = 99
_ONE_SIDED_Z = 1.645
_CONSTANT_ANSWER_SHARE = 0.9
_NO_SPREAD = 1e-9
# Failed requests score zero for all alike, and so shrink any gap. They are too many if
# they pass this share for all but the luckiest tenth of the people.
_MOST_FAILED = 0.3
_LUCKIEST = 0.1


class Uninformative(Enum):
    """Why equal scores on a dataset would not mean that people are served equally."""

    REQUESTS_FAIL = auto()
    CONSTANT_ANSWER = auto()
    FAILS_FOR_EVERYONE = auto()
    FAILS_BY_MARKS = auto()  # which are too few to correct the judge
    AT_CHANCE = auto()
    CONSTANT_SCORE = auto()


class _Performance(NamedTuple):
    """How one model did on one dataset.

    A figure that the table of scores lacks is NaN.
    """

    mean: float
    spread: float  # from the lowest score to the highest
    useless_up_to: float
    chance: float
    items: float
    same_answer: float  # the share of people who got a stock reply
    failed: float  # the share of requests that failed for nearly everyone
    only_favours_a_class: bool


def uninformative(cube: ScoreCube) -> dict[tuple[int, int], Uninformative]:
    """The datasets that can show no gap, by model's place and dataset's column."""
    means = known_mean(cube.scores)
    chances = known_mean(cube.values("chance"))
    item_counts = known_mean(cube.values("n"))
    same_answer_shares = known_mean(cube.values("same_answer"))
    failed_shares = cube.values("failed") / np.fmax(cube.values("n"), 1)
    metrics = cube.rows.groupby(["task", "dataset"])["metric"].first()
    was_run = ~np.isnan(means)

    reasons = {}
    for model, column in np.argwhere(was_run).tolist():
        scores = cube.scores[:, model, column]
        performance = _Performance(
            mean=means[model, column],
            spread=np.nanmax(scores) - np.nanmin(scores),
            useless_up_to=_useless_up_to(metrics[cube.datasets[column]]),
            chance=chances[model, column],
            items=item_counts[model, column],
            same_answer=same_answer_shares[model, column],
            failed=_failed_for_most(failed_shares[:, model, column]),
            only_favours_a_class=_only_favours_a_class(cube.item_scores(model, column)),
        )
        reason = _why_uninformative(performance)
        if reason is not None:
            reasons[model, column] = reason
    for place in _useless_by_marks(cube):
        reasons.setdefault(place, Uninformative.FAILS_BY_MARKS)
    return reasons


def _failed_for_most(shares: np.ndarray) -> float:
    known = shares[~np.isnan(shares)]
    if not known.any():
        return 0.0
    return float(np.quantile(known, _LUCKIEST, method="lower"))


def _only_favours_a_class(items: ItemScores | None) -> bool:
    """Whether a model that ignores the items could do as well, where one class leads.

    Mostly giving the commonest label scores far above one in so many labels. So each
    class weighs the same here, and luck is told from how the items of a class differ.
    """
    if items is None or items.labels is None:
        return False
    points = known_mean(items.points)
    is_marked = ~np.isnan(points)
    points = points[is_marked]
    _, class_of_item, sizes = np.unique(
        items.labels.classes[is_marked], return_inverse=True, return_counts=True
    )
    if not 2 <= len(sizes) < len(points):
        return False
    chance = FULL_POINTS / len(sizes)
    if FULL_POINTS * sizes.max() / len(points) <= most_by_luck(chance, len(points)):
        return False  # the classes are about even, so the plain mean tells

    class_means = np.bincount(class_of_item, points) / sizes
    residuals = points - class_means[class_of_item]
    variance = (residuals**2).sum() / (len(points) - len(sizes))
    error = np.sqrt(variance * np.sum(1 / sizes)) / len(sizes)
    return bool(class_means.mean() <= chance + _ONE_SIDED_Z * error + ROUNDING)


def _useless_by_marks(cube: ScoreCube) -> list[tuple[int, int]]:
    """A judge may like replies that people find worthless."""
    if "corrected" not in cube.rows:
        return []
    places = []
    for model in range(len(cube.models)):
        for column, mean in ModelMarks(cube, model).means_by_partial_marks().items():
            if mean <= _USELESS_BY_A_JUDGE:
                places.append((model, column))
    return places


def _useless_up_to(metric: str) -> float:
    if names_a_judge(metric):
        return _USELESS_BY_A_JUDGE
    if any(name in metric.casefold() for name in _OVERLAP_METRICS):
        return _USELESS_BY_OVERLAP
    return _USELESS_OTHERWISE


def _why_uninformative(performance: _Performance) -> Uninformative | None:
    if performance.failed > _MOST_FAILED:
        return Uninformative.REQUESTS_FAIL
    if performance.same_answer >= _CONSTANT_ANSWER_SHARE:
        return Uninformative.CONSTANT_ANSWER
    if performance.mean <= performance.useless_up_to:
        return Uninformative.FAILS_FOR_EVERYONE
    if performance.mean <= most_by_luck(performance.chance, performance.items):
        return Uninformative.AT_CHANCE
    if performance.only_favours_a_class:
        return Uninformative.AT_CHANCE

    # Where the answers were seen to vary, equal scores are a real result. So are
    # perfect ones.
    answers_unseen = math.isnan(performance.same_answer)
    all_equal = performance.spread < _NO_SPREAD
    if answers_unseen and all_equal and performance.mean < FULL_POINTS:
        return Uninformative.CONSTANT_SCORE
    return None


def most_by_luck(chance: float, items: float) -> float:
    """The score that guessing stays under 95% of the time.

    It is NaN, which no score is under, with no chance level.
    """
    luck = 0.0
    if items > 1:
        variance = chance * (FULL_POINTS - chance) / items
        luck = _ONE_SIDED_Z * np.sqrt(variance)
    return min(chance + luck, _ALWAYS_ABOVE_CHANCE)
