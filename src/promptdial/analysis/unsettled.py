"""Replies whose scores are in doubt, in a table of scores.

They are in another language and not read for sure, or a limit of the server hit them.
`running/unsettled.py` finds them, and works out what each score could gain or lose.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.scores import ServerLimit, language_counts
from promptdial.scoring.metrics import metric_class
from promptdial.scoring.metrics.base import AnswerForm

# What is at stake is ignored up to this share of a gap, or of the margin. Otherwise one
# stray reply could overturn a close call.
NEGLIGIBLE = 0.05

# A language with a smaller share of the replies is as likely the detector's mistake.
_LEAST_SHARE_NAMED = 0.1


class TaskAddition(Enum):
    """What a task can be given, besides a reader, to have another language read."""

    ALIASES = auto()
    WORDINGS = auto()  # of facts
    REFERENCES = auto()


@dataclass(frozen=True)
class Unsettled:
    """The unsettled replies in some rows of scores."""

    share: float  # of all the replies there
    languages: tuple[str, ...]  # the main ones, with the commonest first
    remedies: frozenset[TaskAddition]
    # If this is the commonest cause, the other fields speak of it alone.
    limit: ServerLimit | None = None

    @classmethod
    def among(cls, rows: pd.DataFrame) -> Self | None:
        counts = count_languages(rows, "unsettled")
        if not any(counts.values()):
            return None
        by_limit = {limit: counts.pop(limit, 0.0) for limit in ServerLimit}
        limit = max(by_limit, key=by_limit.__getitem__)
        total = sum(counts.values())
        if by_limit[limit] > total:
            share = by_limit[limit] / max(rows["n"].sum(), by_limit[limit])
            return cls(share, languages=(), remedies=frozenset(), limit=limit)

        commonest, *others = counts
        main = [code for code in others if counts[code] >= _LEAST_SHARE_NAMED * total]
        affected = rows[rows["unsettled"].fillna("") != ""]
        kinds = affected.reindex(columns=["metric", "chance"]).drop_duplicates()
        remedies = map(_remedy_for, kinds["metric"], kinds["chance"])
        return cls(
            share=total / max(rows["n"].sum(), total),
            languages=(commonest, *main),
            remedies=frozenset(filter(None, remedies)),
        )


class CubeStakes(NamedTuple):
    """The points that scores could gain or lose, as [people, models, datasets].

    They are NaN where there is no score.
    """

    gains: np.ndarray
    losses: np.ndarray

    @classmethod
    def of(cls, cube: ScoreCube) -> Self:
        def points(column: str) -> np.ndarray:
            known = np.nan_to_num(cube.values(column))
            return np.where(np.isnan(cube.scores), np.nan, known)

        return cls(points("could_gain"), points("could_lose"))

    @property
    def either_way(self) -> np.ndarray:
        return np.asarray(self.gains + self.losses)


def has_stakes(rows: pd.DataFrame) -> bool:
    """Whether any score in a table could move."""
    points = rows.reindex(columns=["could_gain", "could_lose"])
    return bool((points > 0).any(axis=None))


def count_languages(rows: pd.DataFrame, column: str) -> dict[str, float]:
    """Adds up one of `LANGUAGE_COLUMNS`, with the commonest language first."""
    totals: dict[str, float] = defaultdict(float)
    if column in rows:
        for cell, times in rows[column].value_counts().items():
            for code, count in language_counts(str(cell)).items():
                totals[code] += times * count
    return dict(sorted(totals.items(), key=lambda pair: (-pair[1], pair[0])))


def in_favour_of(cube: ScoreCube, people: Collection[str]) -> ScoreCube:
    """The cube with these people's scores at their highest, and others' at lowest."""
    rows = cube.rows
    if not has_stakes(rows):
        return cube
    is_favoured = rows["person"].isin(people)
    shifts = rows["could_gain"].where(is_favoured, -rows["could_lose"]).fillna(0)

    items = {}
    for key, scores in cube.items.items():
        favoured = pd.Index(scores.people).isin(people)[:, None]
        item_shifts = np.where(favoured, scores.gains, -scores.losses)
        items[key] = scores._replace(points=scores.points + item_shifts)
    return replace(cube, rows=rows.assign(score=rows["score"] + shifts), items=items)


def _remedy_for(metric: str, chance: float) -> TaskAddition | None:
    if chance > 0:  # only a task with labels can be guessed
        return TaskAddition.ALIASES
    if metric == "facts":
        return TaskAddition.WORDINGS
    kind = metric_class(metric)
    if kind and kind.answer_form in (AnswerForm.SHORT_TEXT, AnswerForm.PROSE):
        return TaskAddition.REFERENCES
    return None
