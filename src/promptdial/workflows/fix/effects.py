"""Choosing a remedy on half the people, and confirming it on the other half."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import Groups
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import digest
from promptdial.stats.moments import sample_moments
from promptdial.stats.paired import Paired, narrowing_p, rise_p
from promptdial.stats.welch import ALPHA, Welch

_MEAN_MAY_SLIP = 1.0  # points


class Goal(NamedTuple):
    """The gap to close. With no goal, the aim is less spread between people."""

    attribute: str
    worse: str
    better: str


def halves(people: list[str], labels: pd.DataFrame, options: AnalysisOptions) -> tuple[list[str], list[str]]:
    """Dealt alternately in order of their labels, so that every group is split evenly."""
    table = labels.reindex(people)[sorted(labels.columns, key=lambda name: name != options.primary)].fillna("")
    dealt = sorted(people, key=lambda person: (*table.loc[person], digest(options.seed, person)))
    return sorted(dealt[::2]), sorted(dealt[1::2])


def _members(scores: pd.Series, labels: pd.DataFrame, attribute: str, label: str) -> np.ndarray:
    return np.asarray(scores[labels[attribute].reindex(scores.index) == label], float)


def choose_goal(scores: pd.Series, labels: pd.DataFrame, primary: str | None, insist: bool = False) -> Goal | None:
    """The clearest gap among these people, if it is beyond chance. Held-out people must have no part in this."""
    found = []
    for attribute in [primary] if primary else labels.columns:
        groups = {
            label: _members(scores, labels, attribute, label) for label in sorted(labels[attribute].dropna().unique())
        }
        for a, b in combinations([label for label, own in groups.items() if len(own) >= 3], 2):
            welch = Welch.of(sample_moments(groups[a]), sample_moments(groups[b]))
            found.append(
                (float(np.nan_to_num(welch.p, nan=1)), Goal(attribute, *((a, b) if welch.gap < 0 else (b, a))))
            )
    return min(found)[1] if found and (insist or min(found)[0] * len(found) <= ALPHA) else None


class Standing(NamedTuple):
    mean: float
    spread: float
    worst_tenth: float
    gap: float

    @classmethod
    def of(cls, scores: pd.Series, labels: pd.DataFrame, goal: Goal | None) -> "Standing":
        worst = scores.nsmallest(math.ceil(len(scores) / 10)).mean()
        worse, better = (_members(scores, labels, goal.attribute, label) for label in goal[1:]) if goal else ((), ())
        return cls(
            scores.mean(),
            scores.std(),
            worst,
            float(np.mean(better) - np.mean(worse)) if len(worse) and len(better) else math.nan,
        )


@dataclass
class Effect:
    """One remedy's scores beside the baseline's, for the same people."""

    before: pd.Series
    after: pd.Series
    labels: pd.DataFrame
    goal: Goal | None
    options: AnalysisOptions

    def __post_init__(self) -> None:
        both = self.before.dropna().index.intersection(self.after.dropna().index)
        self.before, self.after = self.before[both], self.after[both]
        self.change = self.after - self.before
        self.was, self.now = (Standing.of(scores, self.labels, self.goal) for scores in (self.before, self.after))
        groups = Groups(self.labels.reindex(both))
        # A group's size in the whole study counts: half of a small group must not escape the check for harm.
        large = np.array([(self.labels[name] == label).sum() >= SMALLEST_GROUP for name, label in groups.names], bool)
        members = np.vstack([np.ones(len(both)), groups.members[large]]) > 0
        paired = Paired.of(np.where(members, self.change.to_numpy(), np.nan).T)
        half = paired.half_width(0.95)
        self.groups = pd.DataFrame(
            [("", "everyone"), *(name for name, kept in zip(groups.names, large) if kept)],
            columns=["attribute", "label"],
        )
        self.groups["people"], self.groups["before"] = paired.n, members @ self.before.to_numpy() / paired.n
        self.groups["after"], self.groups["change"] = self.groups["before"] + paired.mean, paired.mean
        self.groups["low"], self.groups["high"] = paired.mean - half, paired.mean + half
        surely_lower = paired.mean + paired.half_width(1 - 2 * ALPHA / len(members)) < -1e-9
        lower = surely_lower | (paired.mean < -self.options.margin)
        lower[0] |= paired.mean[0] < -_MEAN_MAY_SLIP
        self.harmed = list(self.groups.loc[lower, "label"])
        self.groups = self.groups[paired.n >= SMALLEST_GROUP]

    @property
    def gain(self) -> float:
        return abs(self.was.gap) - abs(self.now.gap) if self.goal else self.was.spread - self.now.spread

    def p(self) -> float:
        """One-sided. For a gap, the worse group must both rise, and rise more than the better one."""
        draws = self.options.shuffles, self.options.seed
        if not self.goal:
            return narrowing_p(self.before.to_numpy(), self.after.to_numpy(), *draws)
        worse, better = (_members(self.change, self.labels, self.goal.attribute, label) for label in self.goal[1:])
        if min(len(worse), len(better)) < 2:
            return 1.0
        welch = Welch.of(sample_moments(worse), sample_moments(better))
        return max(rise_p(worse, *draws), float(np.nan_to_num(welch.p, nan=2)) / 2 if welch.gap > 0 else 1.0)

    def confirmed(self) -> bool:
        return self.gain > 0 and not self.harmed and self.p() <= ALPHA


def choose(effects: Mapping[str, Effect]) -> str | None:
    """The remedy that does most for the goal and leaves no group worse off."""
    fit = {name: effect.gain for name, effect in effects.items() if effect.gain > 1e-9 and not effect.harmed}
    return max(fit, key=lambda name: fit[name], default=None)
