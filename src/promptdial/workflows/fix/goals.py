"""Splitting the people in two, and choosing on the first half what a fix should achieve."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.core.records import digest
from promptdial.stats.moments import sample_moments
from promptdial.stats.welch import ALPHA, Welch

_FEWEST_TO_COMPARE = 3  # people in a group, on half of the study


class Goal(NamedTuple):
    """The gap to close. With no goal, the aim is less spread between people."""

    attribute: str
    worse: str
    better: str


class _Evidence(NamedTuple):
    p: float
    goal: Goal


def halves(people: list[str], person_groups: pd.DataFrame, options: AnalysisOptions) -> tuple[list[str], list[str]]:
    """The people are lined up by their groups and dealt alternately, so that every group is split evenly."""
    primary_first = sorted(person_groups.columns, key=lambda attribute: attribute != options.primary)
    groups = person_groups.reindex(people)[primary_first].fillna("")
    lined_up = sorted(people, key=lambda person: (*groups.loc[person], digest(options.seed, person)))
    return sorted(lined_up[::2]), sorted(lined_up[1::2])


def in_group(scores: pd.Series, person_groups: pd.DataFrame, attribute: str, group: str) -> np.ndarray:
    """The scores of one group's members."""
    is_member = person_groups[attribute].reindex(scores.index) == group
    return np.asarray(scores[is_member], float)


def choose_goal(
    scores: pd.Series,
    person_groups: pd.DataFrame,
    primary: str | None,
    insist: bool = False,
) -> Goal | None:
    """The clearest gap among these people, if it is beyond chance or if the user insists on a gap.

    Held-out people must have no part in this.
    """
    attributes = [primary] if primary else list(person_groups.columns)
    gaps = []
    for attribute in attributes:
        gaps += _gaps_by(attribute, scores, person_groups)
    if not gaps:
        return None
    clearest = min(gaps)
    beyond_chance = clearest.p * len(gaps) <= ALPHA  # Bonferroni's correction
    return clearest.goal if insist or beyond_chance else None


def _gaps_by(attribute: str, scores: pd.Series, person_groups: pd.DataFrame) -> list[_Evidence]:
    scores_by_group = {}
    for group in sorted(person_groups[attribute].dropna().unique()):
        group_scores = in_group(scores, person_groups, attribute, group)
        if len(group_scores) >= _FEWEST_TO_COMPARE:
            scores_by_group[group] = group_scores

    gaps = []
    for a, b in combinations(scores_by_group, 2):
        welch = Welch.of(sample_moments(scores_by_group[a]), sample_moments(scores_by_group[b]))
        p = 1.0 if math.isnan(welch.p) else float(welch.p)
        goal = Goal(attribute, worse=a, better=b) if welch.gap < 0 else Goal(attribute, worse=b, better=a)
        gaps.append(_Evidence(p, goal))
    return gaps
