"""Each group's size and score with each model, and how many of its answers failed."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.contrasts import scores_of_group
from promptdial.analysis.groups import GroupName, Groups
from promptdial.analysis.missing_prompts import GroupPrompts, prompts_of_groups
from promptdial.analysis.pairing import judged_datasets
from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.unsettled import count_languages
from promptdial.core.records import FAILURES, Outcome
from promptdial.stats.moments import known_mean

# The total of failed answers, and each kind.
_FAILURE_COLUMNS = ["unanswered"] + [failure.value for failure in FAILURES]
# The columns that later steps read, even from a table with no rows.
_ESSENTIAL_COLUMNS = ["model", "attribute", "group", "people", "score", "unjudged"]


class _AnswerCounts(NamedTuple):
    """How many answers each person had, and what became of them.

    The arrays are [people, models].
    """

    answers: np.ndarray
    failures: dict[str, np.ndarray]  # by the column of scores.csv that counts them
    marks_due: np.ndarray  # from the judge
    unjudged: np.ndarray


def summarise_groups(cube: ScoreCube) -> pd.DataFrame:
    """A row for each model and group, with its size, score and lost answers."""
    counts = _answer_counts(cube)
    # These are the groups of everyone, scored or not: a group whose prompts were all
    # held must not vanish.
    group_names = Groups(cube.person_groups).names
    if not group_names or not cube.models:
        return pd.DataFrame([], columns=_ESSENTIAL_COLUMNS)

    rows = []
    for model in range(len(cube.models)):
        for name, prompts in prompts_of_groups(cube, model).items():
            rows.append(_group_row(cube, counts, model, name, prompts))
    return pd.DataFrame(rows)


def _group_row(
    cube: ScoreCube,
    counts: _AnswerCounts,
    model: int,
    name: GroupName,
    prompts: GroupPrompts,
) -> dict[str, Any]:
    members = cube.groups.people_in(name)

    def total(per_person: np.ndarray) -> float:
        return float(per_person[members, model].sum())

    has_score = members & ~np.isnan(cube.composite[:, model])
    scores = scores_of_group(cube, model, has_score)
    scored_tasks = cube.scored_tasks[members, model]
    answers = total(counts.answers)
    row: dict[str, Any] = {
        "model": cube.models[model],
        "attribute": name.attribute,
        "group": name.group,
        "people": int(np.count_nonzero(has_score)),
        "prompts": int(np.count_nonzero(scored_tasks)),
        "answers": int(answers),
        "score": float(known_mean(scores)),
        "prompts_missing": float(known_mean(prompts.missing_shares)),
    }
    for kind, failures in counts.failures.items():
        row[kind] = _share(total(failures), answers)
    unjudged = total(counts.unjudged)
    marks_due = total(counts.marks_due)
    row["unjudged"] = _share(unjudged, marks_due)
    if "languages" in cube.rows:
        people = np.array(cube.people)[members]
        is_theirs = cube.rows["person"].isin(people)
        of_model = cube.rows["model"] == cube.models[model]
        row |= _reading_shares(cube.rows[is_theirs & of_model], answers)
    return row


def _reading_shares(rows: pd.DataFrame, answers: float) -> dict[str, Any]:
    """The shares of replies in each language, and of those that were hard to read."""
    languages = count_languages(rows, "languages")
    unsettled = count_languages(rows, "unsettled")
    return {
        "languages": {code: _share(languages[code], answers) for code in languages},
        "guessed": _share(rows["guessed"].sum(), answers),
        "by_reader": _share(rows["by_reader"].sum(), answers),
        "unsettled": _share(sum(unsettled.values()), answers),
    }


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
    counts = cube.values(column)
    return np.asarray(np.nansum(counts, axis=2))


def _marks_due(cube: ScoreCube) -> np.ndarray:
    """How many marks the judge was asked for, as [people, models].

    A score with no count of answers is one mark.
    """
    answers = np.fmax(cube.values("n"), 1)
    unjudged = cube.values(Outcome.UNJUDGED.value)
    marks_due = np.where(np.isnan(unjudged), np.nan, answers)
    on_judged_tasks = marks_due[..., judged_datasets(cube)]
    return np.asarray(np.nansum(on_judged_tasks, axis=2))


def _share(part: float, whole: float) -> float:
    if not whole:
        return math.nan
    return part / whole
