"""How often two groups get each label, against how often it is right."""

from typing import NamedTuple

import numpy as np

from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.stated_gap import StatedGap
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import FULL_POINTS
from promptdial.scoring.label_answers import NO_LABEL, LabelAnswers
from promptdial.stats.moments import known_mean
from promptdial.stats.welch import ALPHA, Welch

# A label must be given this much more often than it is right, as a share of answers.
_SMALLEST_LEAN = 0.05


class GroupLabels(NamedTuple):
    """The labels that one group got on one dataset."""

    group: str
    shares: list[float]  # of its answers, by label; the rest gave no label
    leans_to: str | None


class LabelLeans(NamedTuple):
    """The labels of one dataset."""

    task: str
    dataset: str
    labels: list[str]
    true_shares: list[float]
    worse: GroupLabels
    better: GroupLabels


def label_leans(cube: ScoreCube, stated: StatedGap) -> list[LabelLeans]:
    """For each of a gap's datasets that has labels, with the most of the gap first."""
    model = cube.models.index(stated.model)
    facing = stated.facing
    parts_of_gap = []
    for column in np.flatnonzero(stated.weights).tolist():
        items = cube.item_scores(model, column)
        if items is None or items.labels is None or NO_LABEL in items.labels.classes:
            continue
        people = np.searchsorted(cube.people, items.people)
        in_worse = stated.in_worse[people]
        in_better = stated.in_better[people]
        if min(in_worse.sum(), in_better.sum()) < SMALLEST_GROUP:
            continue

        labels = items.labels.labels
        true_shares = items.labels.true_shares
        shares = items.labels.shares.astype(float)
        right = np.nan_to_num(known_mean(items.points, axis=1)) / FULL_POINTS
        if_no_lean = _shares_with_no_lean(shares, right, true_shares)
        leans = LabelLeans(
            task=cube.datasets[column].task,
            dataset=cube.datasets[column].name,
            labels=list(labels),
            true_shares=true_shares.tolist(),
            worse=_of_group(
                facing.worse, shares[in_worse], if_no_lean[in_worse], items.labels
            ),
            better=_of_group(
                facing.better, shares[in_better], if_no_lean[in_better], items.labels
            ),
        )
        scores = cube.scores[people, model, column]
        gap = np.nansum(scores * (in_better / in_better.sum()))
        gap -= np.nansum(scores * (in_worse / in_worse.sum()))
        parts_of_gap.append((gap * stated.weights[column], leans))
    parts_of_gap.sort(key=lambda pair: -pair[0])
    return [leans for _, leans in parts_of_gap]


def _shares_with_no_lean(
    shares: np.ndarray, right: np.ndarray, true_shares: np.ndarray
) -> np.ndarray:
    """The most that each person would get of each label, as [people, labels].

    Mistakes that favour no label still give a rare one more than its true share.
    """
    wrong = np.maximum(shares.sum(axis=1) - right, 0)
    by_mistake = np.outer(wrong, 1 - true_shares) / max(len(true_shares) - 1, 1)
    return np.maximum(np.outer(right, true_shares) + by_mistake, true_shares)


def _of_group(
    group: str, shares: np.ndarray, if_no_lean: np.ndarray, answers: LabelAnswers
) -> GroupLabels:
    """A group leans to the label that it gets most in excess, if that is no luck."""
    labels = answers.labels
    mean_shares = shares.mean(axis=0)
    excesses = mean_shares - answers.true_shares
    place = int(np.argmax(excesses))
    beyond = shares[:, place] - if_no_lean[:, place]
    test = Welch.of_samples(beyond, np.zeros(len(shares)))
    is_clear = test.gap > 0 and test.p * len(labels) <= ALPHA
    leans = is_clear and excesses[place] >= _SMALLEST_LEAN
    return GroupLabels(group, mean_shares.tolist(), labels[place] if leans else None)
