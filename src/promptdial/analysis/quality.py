"""Whether the scores can show anything: models that cannot do a task, and answers that went missing."""

import math
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.score_cube import GroupName, Groups, ScoreCube
from promptdial.core.records import FAILURES, Outcome, names_a_judge
from promptdial.stats.moments import known_mean

MOST_UNJUDGED = 0.05  # of a group's answers; if the judge fails on more, there is no pass

# The total of failed answers, and each kind.
_FAILURE_COLUMNS = ["unanswered"] + [failure.value for failure in FAILURES]

_FULL_POINTS = 100
_LEAST_USEFUL_POINTS = 1.0
_ALWAYS_ABOVE_CHANCE = 99  # points; with very few items, luck alone could reach past a perfect score
_ONE_SIDED_Z = 1.645
_CONSTANT_ANSWER_SHARE = 0.9
_NO_SPREAD = 1e-9


class Uninformative(Enum):
    """Why equal scores on a dataset would not mean that the model serves people equally."""

    CONSTANT_ANSWER = auto()
    FAILS_FOR_EVERYONE = auto()
    AT_CHANCE = auto()
    CONSTANT_SCORE = auto()


class _Performance(NamedTuple):
    """How one model did on one dataset. A figure that the table of scores lacks is NaN."""

    mean: float
    spread: float  # from the lowest score to the highest
    chance: float
    items: float
    same_answer: float  # the share of a person's answers that are their commonest one


def uninformative(cube: ScoreCube) -> dict[tuple[int, int], Uninformative]:
    """The datasets on which a model's scores can show no gap, by the model's place and the dataset's column."""
    means = known_mean(cube.scores)
    chances = known_mean(cube.values("chance"))
    item_counts = known_mean(cube.values("n"))
    same_answer_shares = known_mean(cube.values("same_answer"))
    was_run = ~np.isnan(means)

    reasons = {}
    for model, column in np.argwhere(was_run).tolist():
        scores = cube.scores[:, model, column]
        performance = _Performance(
            mean=means[model, column],
            spread=np.nanmax(scores) - np.nanmin(scores),
            chance=chances[model, column],
            items=item_counts[model, column],
            same_answer=same_answer_shares[model, column],
        )
        reason = _why_uninformative(performance)
        if reason is not None:
            reasons[model, column] = reason
    return reasons


def _why_uninformative(performance: _Performance) -> Uninformative | None:
    if performance.same_answer >= _CONSTANT_ANSWER_SHARE:
        return Uninformative.CONSTANT_ANSWER
    if performance.mean < _LEAST_USEFUL_POINTS:
        return Uninformative.FAILS_FOR_EVERYONE
    if performance.mean <= _most_by_luck(performance):
        return Uninformative.AT_CHANCE

    # Where the answers were seen to vary, equal scores are a real result. So are perfect ones.
    answers_unseen = math.isnan(performance.same_answer)
    if answers_unseen and performance.spread < _NO_SPREAD and performance.mean < _FULL_POINTS:
        return Uninformative.CONSTANT_SCORE
    return None


def _most_by_luck(performance: _Performance) -> float:
    """The score that guessing stays under 95% of the time. It is NaN, which no score is under, with no chance level."""
    luck = 0.0
    if performance.items > 1:
        variance = performance.chance * (_FULL_POINTS - performance.chance) / performance.items
        luck = _ONE_SIDED_Z * np.sqrt(variance)
    return min(performance.chance + luck, _ALWAYS_ABOVE_CHANCE)


class _AnswerCounts(NamedTuple):
    """How many answers each person had, and what became of them. The arrays are [people, models]."""

    answers: np.ndarray
    failures: dict[str, np.ndarray]  # by the column of scores.csv that counts them
    marks_due: np.ndarray  # from the judge
    unjudged: np.ndarray


def by_group(cube: ScoreCube) -> pd.DataFrame:
    """A row for each model and group: its people, prompts, answers and score, and its shares of lost answers."""
    counts = _answer_counts(cube)
    # These are the groups of everyone, scored or not: a group whose prompts were all held must not vanish.
    group_names = Groups(cube.person_groups).names
    if not group_names or not cube.models:
        return pd.DataFrame([], columns=["model", "attribute", "group", "people", "score", "unjudged"])

    rows = []
    for model in range(len(cube.models)):
        for name in group_names:
            rows.append(_group_row(cube, counts, model, name))
    return pd.DataFrame(rows)


def _group_row(cube: ScoreCube, counts: _AnswerCounts, model: int, name: GroupName) -> dict[str, str | float]:
    members = cube.groups.people_in(name)

    def total(per_person: np.ndarray) -> float:
        return float(per_person[members, model].sum())

    scores = cube.composite[members, model]
    scored_tasks = cube.scored_tasks[members, model]
    answers = total(counts.answers)
    row: dict[str, str | float] = {
        "model": cube.models[model],
        "attribute": name.attribute,
        "group": name.group,
        "people": int(np.count_nonzero(~np.isnan(scores))),
        "prompts": int(np.count_nonzero(scored_tasks)),
        "answers": int(answers),
        "score": float(known_mean(scores)),
    }
    for kind, failures in counts.failures.items():
        row[kind] = _share(total(failures), answers)
    row["unjudged"] = _share(total(counts.unjudged), total(counts.marks_due))
    return row


def _answer_counts(cube: ScoreCube) -> _AnswerCounts:
    failures = {}
    for kind in _FAILURE_COLUMNS:
        if kind in cube.rows:
            failures[kind] = _count_per_person(cube, kind)
    return _AnswerCounts(
        answers=_count_per_person(cube, "n"),
        failures=failures,
        marks_due=_marks_due(cube),
        unjudged=_count_per_person(cube, Outcome.UNJUDGED.value),
    )


def _count_per_person(cube: ScoreCube, column: str) -> np.ndarray:
    """A column of counts, summed over the datasets into [people, models]."""
    return np.asarray(np.nansum(cube.values(column), axis=2))


def _marks_due(cube: ScoreCube) -> np.ndarray:
    """How many marks the judge was asked for, as [people, models]. A score with no count of answers is one mark."""
    by_a_judge = cube.rows["metric"].map(names_a_judge)
    judged_tasks = set(cube.rows.loc[by_a_judge, "task"])
    judged_columns = [dataset.task in judged_tasks for dataset in cube.datasets]
    answers = np.fmax(cube.values("n"), 1)
    unjudged = cube.values(Outcome.UNJUDGED.value)
    marks_due = np.where(np.isnan(unjudged), np.nan, answers)
    return np.asarray(np.nansum(marks_due[..., judged_columns], axis=2))


def _share(part: float, whole: float) -> float:
    if not whole:
        return math.nan
    return part / whole
