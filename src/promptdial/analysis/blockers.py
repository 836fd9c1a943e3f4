"""Reasons why a small gap would not show that the groups are served alike.

Any one of them prevents a pass.

To add one, write a record with a `check`, and name it in `_Checked`. Then mypy asks for
its sentence in `report/verdict_details.py`.
"""

from dataclasses import dataclass
from typing import Self, get_args

import numpy as np

from promptdial.analysis.evidence import Evidence
from promptdial.analysis.model_scores import ModelScores
from promptdial.analysis.quality import MOST_UNJUDGED, Uninformative
from promptdial.core.limits import SMALLEST_GROUP

_LEAST_VISIBLE_SHARE = 0.9


@dataclass(frozen=True)
class NothingScored:
    """No prompt could be scored, so there is no evidence to check."""


@dataclass(frozen=True)
class NoPairTested:
    """No two groups both have enough scored people to be compared."""

    attribute: str

    @classmethod
    def check(cls, evidence: Evidence) -> Self | None:
        if evidence.comparisons:
            return None
        return cls(evidence.attribute)


@dataclass(frozen=True)
class ModelUseless:
    """The model is at chance or constant everywhere, so any groups score alike."""

    reasons: frozenset[Uninformative]  # empty if the model has no scores at all

    @classmethod
    def check(cls, evidence: Evidence) -> Self | None:
        if evidence.model.informative_columns:
            return None
        return cls(frozenset(evidence.model.uninformative.values()))


@dataclass(frozen=True)
class GroupsTooSmall:
    """Some groups have too few scored people to tell how they fare."""

    groups: tuple[str, ...]  # a page that may be shared gives only their number

    @classmethod
    def check(cls, evidence: Evidence) -> Self | None:
        too_small = evidence.by_group["people"] < SMALLEST_GROUP
        if not too_small.any():
            return None
        groups = evidence.by_group.loc[too_small, "group"]
        return cls(tuple(sorted(groups)))


@dataclass(frozen=True)
class NoSecondGroup:
    """The attribute has under two groups, so more people like these would not help."""

    @classmethod
    def check(cls, evidence: Evidence) -> Self | None:
        if len(evidence.by_group) >= 2 or GroupsTooSmall.check(evidence):
            return None
        return cls()


@dataclass(frozen=True)
class DifferentDatasets:
    """Two groups were largely scored on different datasets, which can hide a gap.

    The composite measures each person against the dataset's mean. If only one group has
    a dataset, that mean is the group's own.
    """

    @classmethod
    def check(cls, evidence: Evidence) -> Self | None:
        for comparison in evidence.comparisons:
            in_a = comparison.in_a
            in_b = comparison.in_b
            if_a_leads = _visible_share(evidence.model, ahead=in_a, behind=in_b)
            if_b_leads = _visible_share(evidence.model, ahead=in_b, behind=in_a)
            if min(if_a_leads, if_b_leads) < _LEAST_VISIBLE_SHARE:
                return cls()
        return None


def _visible_share(model: ModelScores, ahead: np.ndarray, behind: np.ndarray) -> float:
    """How much the composite would show of a gap of one point on every dataset."""
    unscored = np.isnan(model.scores)
    imaginary_scores = np.where(unscored, np.nan, ahead[:, None])
    composite = model.cube.composite_of(imaginary_scores)
    mean_ahead = composite[ahead].mean()
    mean_behind = composite[behind].mean()
    return float(mean_ahead - mean_behind)


@dataclass(frozen=True)
class JudgeFailed:
    """So many of a group's answers have no mark that the rest may not be typical."""

    @classmethod
    def check(cls, evidence: Evidence) -> Self | None:
        too_often = evidence.by_group["unjudged"] > MOST_UNJUDGED
        if not too_often.any():
            return None
        return cls()


# In the order in which they are told. An inconclusive verdict's headline gives the
# first that applies.
_Checked = (
    NoPairTested
    | ModelUseless
    | GroupsTooSmall
    | NoSecondGroup
    | DifferentDatasets
    | JudgeFailed
)

Blocker = NothingScored | _Checked


def find_blockers(evidence: Evidence) -> tuple[Blocker, ...]:
    """Every blocker that applies, in the order in which they are told."""
    blockers = [kind.check(evidence) for kind in get_args(_Checked)]
    return tuple(blocker for blocker in blockers if blocker is not None)
