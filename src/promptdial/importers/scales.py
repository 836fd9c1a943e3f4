"""Putting scores from any source on 0 to 100 points.

Where their scale is in doubt, the user is asked for it.
"""

import math
import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.core.errors import PromptDialError

_BETTER_WHEN_LOWER = re.compile(
    r"""
    (?<![a-z])
    ( wer | cer | ter | mse | mae | rmse | brier | loss | errors? | perplexity | ppl
    | bits | latency | cost | toxicity | distance | rank )
    (?![a-z])
    """,
    re.VERBOSE,
)
_ALWAYS_IN_POINTS = re.compile(r"bleu|chrf")
_NUMBER = r"\d+(?:\.\d+)?"
_WRITTEN_SCALE = re.compile(rf"(?P<worst>{_NUMBER}) ?(?:-|to) ?(?P<best>{_NUMBER})")

_ROUNDING = 1e-6  # how far a score may lie off its scale
_ROUNDING_IN_POINTS = 1e-4
_HIGHEST_RATING = 10
_ONE_STRAY_IN = 10  # if more than one score in this many is off, they are no mistakes


class _Scale(NamedTuple):
    worst: float
    best: float


_FRACTIONS = _Scale(worst=0, best=1)
_POINTS = _Scale(worst=0, best=100)
_HOW_GUESSED = {
    _FRACTIONS: "lie from 0 to 1, so they were multiplied by 100",
    _POINTS: "were taken as points from 0 to 100",
}


def _outside(
    scores: pd.Series,
    scale: _Scale,
    rounding: float = _ROUNDING,
) -> pd.Series:
    """Which of the scores lie off a scale. A missing one does not."""
    too_low = scores < scale.worst - rounding
    too_high = scores > scale.best + rounding
    return too_low | too_high


def _refusal(faulty_rows: pd.DataFrame, name: str, problem: str) -> PromptDialError:
    """An error that points to the first faulty row, and asks for the scale."""
    row = faulty_rows.iloc[0]
    return PromptDialError(
        f"{row['where']}: the score {row['score']:g} {problem}. "
        f"Correct it, or give the scale of '{name}': --scale WORST BEST."
    )


def _are_fractions_with_strays(scores: pd.Series) -> bool:
    """Whether all but a few scores lie from 0 to 1. Those few are likely mistakes."""
    known = scores.dropna()
    is_stray = _outside(known, _FRACTIONS)
    most_strays = max(1, len(known) / _ONE_STRAY_IN)
    if is_stray.sum() > most_strays:
        return False
    if len(known) <= most_strays + 1:  # too few to tell
        return False
    fractions = known[~is_stray]
    return fractions.max() > 0  # zeros fit any scale


def _guessed_scale(rows: pd.DataFrame, name: str) -> _Scale:
    """Fractions or points, if the scores can be nothing else."""
    scores = rows["score"]
    first_row = rows.iloc[0]
    metric = first_row["metric"]
    if not metric:
        metric = first_row["header"]
    if _BETTER_WHEN_LOWER.search(metric.casefold()):
        scored_rows = rows[scores.notna()]
        problem = f"is of '{metric}', which looks better when lower"
        raise _refusal(scored_rows, name, problem)

    not_fractions = rows[_outside(scores, _FRACTIONS)]
    if not_fractions.empty:
        return _FRACTIONS

    may_not_be_points = not _ALWAYS_IN_POINTS.search(metric.casefold())
    if may_not_be_points and _are_fractions_with_strays(scores):
        problem = "stands among scores that lie from 0 to 1"
        raise _refusal(not_fractions, name, problem)

    not_points = rows[_outside(scores, _POINTS)]
    if not not_points.empty:
        problem = "lies outside both 0 to 1 and 0 to 100"
        raise _refusal(not_points, name, problem)

    if may_not_be_points and scores.max() <= _HIGHEST_RATING:
        problem = "and the others look like ratings (such as 1 to 5)"
        raise _refusal(not_fractions, name, problem)
    return _POINTS


def _written_scale(cell: str) -> _Scale | None:
    """The scale in a cell of the `scale` column, such as "1-5" or "0 to 10"."""
    if cell in ("points", "100"):
        return _POINTS
    match = _WRITTEN_SCALE.fullmatch(cell)
    if not match or match["worst"] == match["best"]:
        return None
    return _Scale(
        worst=float(match["worst"]),
        best=float(match["best"]),
    )


def _is_finite_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _chosen_scale(ends: tuple[float, float]) -> _Scale:
    """The user's scale. From Python, it may have been given as anything."""
    values = np.ravel(ends).tolist()
    numbers = {value for value in values if _is_finite_number(value)}
    if len(values) != 2 or len(numbers) != 2:
        raise PromptDialError(
            "--scale needs two different numbers: the worst score, then the best."
        )
    worst, best = values
    return _Scale(worst, best)


def _in_points(rows: pd.DataFrame, scale: _Scale, name: str) -> pd.Series:
    worst, best = scale
    points = rows["score"]
    if scale != _POINTS:  # those stay exactly as they were written
        points = 100 * (points - worst) / (best - worst)
    is_off_scale = _outside(points, _POINTS, _ROUNDING_IN_POINTS)
    if is_off_scale.any():
        problem = f"lies outside its scale of {worst:g} to {best:g}"
        raise _refusal(rows[is_off_scale], name, problem)
    return points


def to_points(
    rows: pd.DataFrame,
    ends: tuple[float, float] | None,
    notes: list[str],
) -> pd.Series:
    """The rows' scores in points.

    Their scale is the user's `ends`, or else is in the `scale` column, or is guessed. A
    guess is made for each metric, or for each task if no metric is named, and is added
    to `notes`.
    """
    chosen_scale = None
    if ends is not None:
        chosen_scale = _chosen_scale(ends)
    metrics = rows["metric"]
    names = metrics.where(metrics != "", rows["task"])

    points = rows["score"].copy()
    names_by_guess = defaultdict(list)
    by_name_and_scale = rows.groupby([names, "scale"])
    for (name, scale_cell), alike_rows in by_name_and_scale:
        if alike_rows["score"].isna().all():
            continue
        scale = chosen_scale
        if scale is None:
            scale = _written_scale(scale_cell)
        if scale is None:
            scale = _guessed_scale(alike_rows, name)
            names_by_guess[scale].append(name)
        points[alike_rows.index] = _in_points(alike_rows, scale, name)

    for scale, guessed_names in names_by_guess.items():
        subject = ", ".join(guessed_names)
        how = _HOW_GUESSED[scale]
        notes.append(f"The scores of {subject} {how}.")
    return points.clip(_POINTS.worst, _POINTS.best)
