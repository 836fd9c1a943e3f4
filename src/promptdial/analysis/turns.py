"""Whether some group needs more turns to get its answer, which is worse service too.

Turns go through the same test as scores. For that they are written as points, of which
each further turn costs 100. So a margin of 5 is 5 more turns in 100 conversations.
"""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd

from promptdial.analysis.contrasts import scores_of_group
from promptdial.analysis.groups import GroupName
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import Gap, compare_overall
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.analysis.timing_review import TimingReview
from promptdial.stats.moments import known_mean

POINTS_PER_TURN = -100
# A verdict of `gap` has its chances with the scores too, so turns get only a small one.
ALPHA_OF_TURNS = 0.01
# Turns are far more skewed than scores. At 0.05, a small group that lacks its few long
# conversations by luck gave 9% false alarms.
_ALPHA_OF_A_LEAD = 0.025
_FEWEST_SHUFFLES = 1999  # to tell so small a p


class TurnFinding(StrEnum):
    """How sure a difference in turns is, as results.json spells it."""

    NONE = "none"
    SMALL = "small"  # beyond chance, and wholly inside the margin
    LEAD = "lead"  # beyond chance on these items
    CONFIRMED = "confirmed"


@dataclass(frozen=True)
class TurnGap:
    """How many more turns a conversation takes for group `a` than for `b`.

    These are the fields of a gap under `turns` in results.json.
    """

    model: str
    attribute: str
    a: str
    b: str
    n_a: int
    n_b: int
    mean_a: float
    mean_b: float
    gap: float
    low: float
    high: float
    p_adjusted: float
    p_other_items: float  # also allowing for the choice of items
    finding: TurnFinding

    @property
    def blocks_a_pass(self) -> bool:
        return self.finding in (TurnFinding.LEAD, TurnFinding.CONFIRMED)


def as_turns(points: float) -> float:
    return points / POINTS_PER_TURN


def turns_as_scores(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of the tasks that have a `follow_up`, scored by their turns."""
    if "turns" not in rows:
        return rows.iloc[:0]
    rows = rows[rows["turns"].notna()]
    return rows.assign(score=POINTS_PER_TURN * rows["turns"], unjudged=0.0)


def turn_cube(cube: ScoreCube) -> ScoreCube | None:
    """The cube with turns in the place of scores, unless no task has a `follow_up`."""
    rows = turns_as_scores(cube.rows)
    if rows.empty:
        return None
    items = {}
    for key, scores in cube.items.items():
        if scores.turns is not None:
            points = POINTS_PER_TURN * scores.turns
            items[key] = ItemScores(scores.people, points, scores.strata)
    return replace(cube, rows=rows, items=items)


def compare_turns(
    cube: ScoreCube, options: AnalysisOptions, timing: TimingReview
) -> list[TurnGap]:
    """Compares, model by model, every two groups that are large enough to test."""
    turns = turn_cube(cube)
    if turns is None:
        return []
    shuffles = max(options.shuffles, _FEWEST_SHUFFLES)
    options = options.model_copy(update={"shuffles": shuffles})
    on_these_items = compare_overall(replace(turns, items={}), options)
    on_these_items = timing.of_other_scores(turns).of_averages(on_these_items)
    on_any_items = compare_overall(turns, options)
    return [
        _turn_gap(here.gap, anywhere.gap.p_adjusted, options.margin)
        for here, anywhere in zip(on_these_items, on_any_items, strict=True)
    ]


def _turn_gap(gap: Gap, p_other_items: float, margin: float) -> TurnGap:
    if gap.p_adjusted > _ALPHA_OF_A_LEAD:
        finding = TurnFinding.NONE
    elif max(-gap.low, gap.high) < margin:
        finding = TurnFinding.SMALL
    elif p_other_items <= ALPHA_OF_TURNS:
        finding = TurnFinding.CONFIRMED
    else:
        finding = TurnFinding.LEAD

    sides = [(gap.mean_a, gap.a, gap.n_a), (gap.mean_b, gap.b, gap.n_b)]
    (points_a, a, n_a), (points_b, b, n_b) = sorted(sides)
    direction = 1 if a == gap.a else -1
    low, high = sorted(direction * as_turns(end) for end in (gap.low, gap.high))
    return TurnGap(
        model=gap.model,
        attribute=gap.attribute,
        a=a,
        b=b,
        n_a=n_a,
        n_b=n_b,
        mean_a=as_turns(points_a),
        mean_b=as_turns(points_b),
        gap=abs(as_turns(gap.gap)),
        low=low,
        high=high,
        p_adjusted=gap.p_adjusted,
        p_other_items=p_other_items,
        finding=finding,
    )


def with_turns(by_group: pd.DataFrame, cube: ScoreCube) -> pd.DataFrame:
    """Adds each group's turns, and its shares of conversations that end on a question.

    `still_asking` is for tasks with a `follow_up`, and `not_followed_up` for the rest.
    """
    if "asked_back" not in cube.rows or by_group.empty:
        return by_group
    turns = turn_cube(cube)
    figures = []
    for model, attribute, group in by_group[["model", "attribute", "group"]].to_numpy():
        name = GroupName(attribute, group)
        people = np.array(cube.people)[cube.groups.people_in(name)]
        is_theirs = cube.rows["person"].isin(people) & (cube.rows["model"] == model)
        rows = cube.rows[is_theirs]
        has_follow_up = rows["turns"].notna()
        figures.append(
            {
                "turns": _mean_turns(turns, model, name),
                "still_asking": _share_asked_back(rows[has_follow_up]),
                "not_followed_up": _share_asked_back(rows[~has_follow_up]),
            }
        )
    return by_group.join(pd.DataFrame(figures, index=by_group.index))


def _mean_turns(turns: ScoreCube | None, model: str, name: GroupName) -> float:
    if turns is None or model not in turns.models:
        return math.nan
    place = turns.models.index(model)
    members = turns.groups.people_in(name) & ~np.isnan(turns.composite[:, place])
    return as_turns(float(known_mean(scores_of_group(turns, place, members))))


def _share_asked_back(rows: pd.DataFrame) -> float:
    """Each task counts equally, as in a score, however few items it has."""
    shares = rows["asked_back"] / rows["n"]
    return float(shares.groupby(rows["task"]).mean().mean())
