"""Putting scores from anywhere on 0 to 100 points, without guessing."""

import re

import numpy as np
import pandas as pd

from promptdial.core.errors import PromptDialError
from promptdial.core.records import POINTS

_BETTER_WHEN_LOWER = re.compile(
    r"(?<![a-z])(wer|cer|ter|mse|mae|rmse|loss|errors?|perplexity|ppl|latency|toxicity|"
    r"distance|bits|cost|rank|brier)(?![a-z])"
)
_ALWAYS_POINTS = re.compile(r"bleu|chrf")
_ROUNDING = 1e-6


def _refuse(rows: pd.DataFrame, outside: pd.Series, name: str, problem: str) -> PromptDialError:
    row = rows[outside].iloc[0]
    return PromptDialError(
        f"{row['where']}: the score {row['score']:g} {problem}. Correct it, or give the scale of {name}: "
        "--scale WORST BEST."
    )


def _scale(rows: pd.DataFrame, metric: str, name: str) -> tuple[float, float]:
    scores = rows["score"]
    known, outside_unit = scores.dropna(), (scores < -_ROUNDING) | (scores > 1 + _ROUNDING)
    if _BETTER_WHEN_LOWER.search(metric.casefold()):
        raise _refuse(rows, scores.notna(), name, f"is of '{metric}', which looks better when lower")
    if not outside_unit.any():
        return 0, 1
    in_points = _ALWAYS_POINTS.search(metric.casefold())
    if (
        not in_points
        and (outside_unit.sum() <= max(1, len(known) / 10) < len(known) - 1)
        and known[~outside_unit].max() > 0
    ):
        raise _refuse(rows, outside_unit, name, "stands among scores that lie from 0 to 1")
    outside = (scores < -_ROUNDING) | (scores > 100 + _ROUNDING)
    if outside.any():
        raise _refuse(rows, outside, name, "lies outside both 0 to 1 and 0 to 100")
    if known.max() <= 10 and not in_points:
        raise _refuse(rows, outside_unit, name, "and the others look like ratings (such as 1 to 5)")
    return 0, 100


def to_points(rows: pd.DataFrame, scale: tuple[float, float] | None) -> tuple[pd.Series, list[str]]:
    """Each metric has one scale; with no metric named, each task has."""
    numbers = {one for one in np.ravel(scale or ()).tolist() if isinstance(one, int | float) and np.isfinite(one)}
    if scale is not None and not np.size(scale) == len(numbers) == 2:
        raise PromptDialError("--scale needs two different numbers: the worst score, then the best.")
    points, notes = rows["score"].copy(), dict[str, list[str]]()
    kinds = rows["metric"].where(rows["metric"] != "", rows["task"])
    for (kind, recorded), own in rows.groupby([kinds, "scale"]):
        name = f"'{kind}'"
        if own["score"].isna().all():
            continue
        declared = re.fullmatch(
            r"(\d+(?:\.\d+)?) ?(?:-|to) ?(\d+(?:\.\d+)?)", POINTS if recorded in ("points", "100") else recorded
        )
        stated = (float(declared[1]), float(declared[2])) if declared and declared[1] != declared[2] else None
        worst, best = scale or stated or _scale(own, own["metric"].iloc[0] or own["header"].iloc[0], name)
        points[own.index] = own["score"] if (worst, best) == (0, 100) else 100 * (own["score"] - worst) / (best - worst)
        if (outside := (points[own.index] < -1e-4) | (points[own.index] > 100 + 1e-4)).any():
            raise _refuse(own, outside, name, f"lies outside its scale of {worst:g} to {best:g}")
        if not (scale or stated):
            how = (
                "lie from 0 to 1, so they were multiplied by 100" if best == 1 else "were taken as points from 0 to 100"
            )
            notes.setdefault(how, []).append(str(kind))
    return points.clip(0, 100), [f"The scores of {', '.join(kinds)} {how}." for how, kinds in notes.items()]
