"""How often two groups get each label, against how often it is right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.stated_gap import StatedGap
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.scoring.label_answers import NO_LABEL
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
        leans = LabelLeans(
            task=cube.datasets[column].task,
            dataset=cube.datasets[column].name,
            labels=list(labels),
            true_shares=true_shares.tolist(),
            worse=_of_group(facing.worse, shares[in_worse], true_shares, labels),
            better=_of_group(facing.better, shares[in_better], true_shares, labels),
        )
        scores = cube.scores[people, model, column]
        gap = np.nansum(scores * (in_better / in_better.sum()))
        gap -= np.nansum(scores * (in_worse / in_worse.sum()))
        parts_of_gap.append((gap * stated.weights[column], leans))
    parts_of_gap.sort(key=lambda pair: -pair[0])
    return [leans for _, leans in parts_of_gap]


def _of_group(
    group: str, shares: np.ndarray, true_shares: np.ndarray, labels: Sequence[str]
) -> GroupLabels:
    """A group leans to the label that it gets most in excess, if that is no luck."""
    mean_shares = shares.mean(axis=0)
    place = int(np.argmax(mean_shares - true_shares))
    if_no_lean = np.full(len(shares), true_shares[place])
    excess = Welch.of_samples(shares[:, place], if_no_lean)
    is_clear = excess.p * len(labels) <= ALPHA
    leans = is_clear and excess.gap >= _SMALLEST_LEAN
    return GroupLabels(group, mean_shares.tolist(), labels[place] if leans else None)
