"""Splitting the people in two, and choosing what a fix should achieve."""

import math
from collections import defaultdict
from itertools import chain, combinations
from statistics import mode
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.pairing import units_of
from promptdial.core.records import digest
from promptdial.stats.moments import sample_moments
from promptdial.stats.welch import ALPHA, Welch

_FEWEST_TO_COMPARE = 3  # people in a group, on half of the study


class Goal(NamedTuple):
    """The gap to close. With no goal, the aim is less spread between people."""

    attribute: str
    worse: str
    better: str


class _PossibleGoal(NamedTuple):
    """A gap between two groups. These sort with the clearest gap first."""

    p: float
    goal: Goal


def halves(
    people: list[str],
    person_groups: pd.DataFrame,
    clusters: pd.Series | None,
    options: AnalysisOptions,
) -> tuple[list[str], list[str]]:
    """Splits the people in two, so that every group is split evenly.

    They are lined up by their groups, at random within a group, and dealt alternately.
    A cluster stays together, and takes the place of its commonest kind of member.
    """
    attributes = list(person_groups.columns)
    if options.primary in attributes:
        attributes.remove(options.primary)
        attributes.insert(0, options.primary)
    ordered_groups = person_groups[attributes].reindex(people).fillna("")
    groups_of = dict(zip(people, map(tuple, ordered_groups.to_numpy())))

    members_by_unit = defaultdict(list)
    for person, unit in sorted(zip(people, units_of(people, clusters))):
        members_by_unit[unit].append(person)

    def place_in_line(members: list[str]) -> list[str]:
        groups = mode(groups_of[person] for person in members)
        lot = digest(options.seed, members[0])
        return [*groups, lot]

    line = sorted(members_by_unit.values(), key=place_in_line)
    first = sorted(chain.from_iterable(line[0::2]))
    second = sorted(chain.from_iterable(line[1::2]))
    return first, second


def scores_in_group(
    scores: pd.Series,
    person_groups: pd.DataFrame,
    attribute: str,
    group: str,
) -> np.ndarray:
    """Picks one group's members out of scores that are indexed by person."""
    groups = person_groups[attribute].reindex(scores.index)
    return scores.to_numpy(float)[groups.to_numpy(object, na_value=None) == group]


def choose_goal(
    scores: pd.Series,
    person_groups: pd.DataFrame,
    primary: str | None,
    insist: bool = False,
) -> Goal | None:
    """The clearest gap among these people, if it is beyond chance.

    With `insist`, it is returned even if it could be chance. Held-out people must have
    no part in this.
    """
    attributes = [primary] if primary else list(person_groups.columns)
    possible = []
    for attribute in attributes:
        possible += _possible_goals(scores, person_groups, attribute)
    if not possible:
        return None

    clearest = min(possible)
    bonferroni_p = clearest.p * len(possible)
    if insist or bonferroni_p <= ALPHA:
        return clearest.goal
    return None


def _possible_goals(
    scores: pd.Series,
    person_groups: pd.DataFrame,
    attribute: str,
) -> list[_PossibleGoal]:
    """The gap between each two of the attribute's groups."""
    groups = person_groups[attribute].dropna().unique()
    moments = {}
    for group in sorted(groups):
        group_scores = scores_in_group(scores, person_groups, attribute, group)
        if len(group_scores) >= _FEWEST_TO_COMPARE:
            moments[group] = sample_moments(group_scores)

    possible = []
    for first, second in combinations(moments, 2):
        welch = Welch.of(moments[first], moments[second])
        if welch.gap < 0:
            goal = Goal(attribute, worse=first, better=second)
        else:
            goal = Goal(attribute, worse=second, better=first)
        p = float(welch.p)
        if math.isnan(p):  # nobody's score differs from anybody's
            p = 1.0
        possible.append(_PossibleGoal(p, goal))
    return possible
