"""Scores corrected by people's marks: the judge's mean, plus its mean error.

A model's scores are corrected for everyone or for nobody. Otherwise a judge that is
merely strict would set the corrected people ahead of the rest.

Nothing is clipped. Where the judge gives full marks, its error is still noisy in both
directions, and cutting off one side would lower the groups that are near the top.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import nan
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.judge_sample import (
    Cell,
    JudgedAnswer,
    Stratum,
    judged_shares,
)
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.core.scores import (
    CELL,
    MARK_COLUMNS,
    REPLIES_CHECKSUM,
    SCORE_DECIMALS,
    MarkColumns,
)

POINTS_PER_MARK = 100

_NOT_JUDGED = [nan] * len(MARK_COLUMNS)


class JudgeError(NamedTuple):
    """People's mark for one answer minus the judge's, in points."""

    cell: Cell
    points: float


class MarkCoverage(NamedTuple):
    """How far people have marked one model's answers. The fields are results.json's."""

    model: str
    corrected: bool
    people: int  # those with a score that rests on the judge
    people_marked: int


def with_marks(
    cube: ScoreCube,
    strata: Sequence[Stratum],
    marks: Mapping[str, float],
    judged_tasks: Iterable[str],
    earlier_errors: Iterable[JudgeError] = (),
) -> ScoreCube:
    """The cube with `MarkColumns`, and corrected for each model whose marks allow it.

    `earlier_errors` are of answers that have since been replaced. They correct nothing,
    but are still evidence about the judge, for people who lack newer marks.
    """
    uncovered = set()
    for stratum in strata:
        if not stratum.is_covered(marks):
            cell = stratum.answers[0].cell
            uncovered.add((cell.person, cell.model))
    uncorrected_models = {model for _, model in uncovered}

    errors = []
    shifts = []
    for stratum in strata:
        if stratum.answers[0].cell.model in uncorrected_models:
            marked = [answer for answer in stratum.answers if answer.id in marks]
        else:
            marked = stratum.marked(marks)
            shifts += _shifts(stratum, marked, marks)
        errors += [error_on(answer, marks) for answer in marked]
    for error in earlier_errors:
        if (error.cell.person, error.cell.model) in uncovered:
            errors.append(error)

    corrected_models = set(cube.models) - uncorrected_models
    rows = _with_mark_columns(cube.rows, errors, set(judged_tasks), corrected_models)
    return _shifted(replace(cube, rows=rows), shifts)


def error_on(answer: JudgedAnswer, marks: Mapping[str, float]) -> JudgeError:
    """The judge's error on an answer that people have marked."""
    difference = marks[answer.id] - answer.mark
    return JudgeError(answer.cell, POINTS_PER_MARK * difference)


class _Shift(NamedTuple):
    """By how many points one answer's mark is corrected."""

    answer: JudgedAnswer
    points: float


def _shifts(
    stratum: Stratum,
    marked: list[JudgedAnswer],
    marks: Mapping[str, float],
) -> list[_Shift]:
    """A marked answer gets people's mark, and the others move by the mean error."""
    shifts = [_Shift(answer, error_on(answer, marks).points) for answer in marked]
    mean_error = fmean(shift.points for shift in shifts)
    for answer in stratum.answers[len(marked) :]:
        shifts.append(_Shift(answer, mean_error))
    return shifts


def _cells_of(rows: pd.DataFrame) -> list[Cell]:
    return [Cell._make(names) for names in rows[CELL].to_numpy().tolist()]


def _with_mark_columns(
    rows: pd.DataFrame,
    errors: list[JudgeError],
    judged_tasks: set[str],
    corrected_models: set[str],
) -> pd.DataFrame:
    errors_by_cell = defaultdict(list)
    for error in errors:
        errors_by_cell[error.cell].append(error.points)

    values: list[Sequence[float]] = []
    for cell, score in zip(_cells_of(rows), rows["score"].tolist()):
        if cell.task not in judged_tasks:
            values.append(_NOT_JUDGED)
            continue
        cell_errors = errors_by_cell[cell]
        mean_error = fmean(cell_errors) if cell_errors else nan
        columns = MarkColumns(
            judge_score=score,
            marked=len(cell_errors),
            human_minus_judge=round(mean_error, SCORE_DECIMALS),
            corrected=int(cell.model in corrected_models),
        )
        values.append(columns)
    return rows.join(pd.DataFrame(values, index=rows.index, columns=MARK_COLUMNS))


def _shifted(cube: ScoreCube, shifts: list[_Shift]) -> ScoreCube:
    """Moves each score, and its items' points, by its answers' shifts."""
    shifts_by_cell = defaultdict(list)
    for shift in shifts:
        shifts_by_cell[shift.answer.cell].append(shift)
    shares = judged_shares(cube)

    items = {}
    for key, item_scores in cube.items.items():
        items[key] = item_scores._replace(points=item_scores.points.copy())

    changes = []
    for cell in _cells_of(cube.rows):
        cell_shifts = shifts_by_cell.get(cell)
        if not cell_shifts:
            changes.append(0.0)
            continue
        weight = shares[cell] / len(cell_shifts)
        changes.append(weight * sum(shift.points for shift in cell_shifts))
        block_items = items.get((cell.model, cell.task, cell.dataset))
        if block_items is not None:
            _shift_items(block_items, cell.person, cell_shifts, weight)

    scores = (cube.rows["score"] + changes).round(SCORE_DECIMALS)
    return replace(cube, rows=cube.rows.assign(score=scores), items=items)


def _shift_items(
    items: ItemScores,
    person: str,
    shifts: list[_Shift],
    weight: float,
) -> None:
    """Moves one person's items in place, so that their mean moves as the score does.

    `weight` is one answer's share of that score.
    """
    points = items.points[items.people.index(person)]
    counted_items = np.count_nonzero(~np.isnan(points))
    share_of_item = weight * counted_items  # under 1 where items are repeated
    for shift in shifts:
        points[shift.answer.item] += share_of_item * shift.points


def with_borrowed_marks(cube: ScoreCube, marked_cube: ScoreCube) -> ScoreCube:
    """Carries the marks over to a cube with more rows, such as of rejected prompts.

    Nobody marked those rows' answers, so each moves by its writer's mean error.
    """
    if "corrected" not in marked_cube.rows:
        return cube
    marked_rows = marked_cube.rows.set_index(CELL)
    rows = cube.rows.set_index(CELL)
    is_new = ~rows.index.isin(marked_rows.index)
    judged_rows = marked_rows.dropna(subset="corrected").reset_index()
    is_judged = rows.index.isin(set(judged_rows["task"]), level="task")

    added = rows[is_new & is_judged].reset_index()
    errors = judged_rows[["person", "model", "human_minus_judge"]].dropna()
    by_writer = errors.groupby(["person", "model"])["human_minus_judge"].mean()
    by_model = errors.groupby("model")["human_minus_judge"].mean()
    corrected_models = corrected_in(marked_cube.rows)
    shares = judged_shares(cube)
    changes = []
    for cell in _cells_of(added):
        error = 0.0
        if cell.model in corrected_models:
            models_error = by_model.get(cell.model, 0.0)
            error = by_writer.get((cell.person, cell.model), models_error)
        changes.append(shares[cell] * error)
    added = _with_mark_columns(added, [], set(added["task"]), corrected_models)
    added["score"] += changes

    unjudged = rows[is_new & ~is_judged].reset_index()
    table = pd.concat([marked_cube.rows, added, unjudged], ignore_index=True)
    return replace(cube, rows=table, items=marked_cube.items)


def corrected_in(rows: pd.DataFrame) -> set[str]:
    """The models whose scores are corrected, in a table of scores."""
    if "corrected" not in rows:
        return set()
    return set(rows.loc[rows["corrected"] == 1, "model"])


def uncorrected(cube: ScoreCube) -> ScoreCube:
    """The cube with the judge's own scores, as the paper's procedure has them."""
    models = corrected_in(cube.rows)
    if not models:
        return cube
    return replace(cube, rows=_by_judge(cube.rows, models), items={})


def scored_alike(
    cube: ScoreCube,
    baseline: pd.DataFrame,
) -> tuple[ScoreCube, pd.DataFrame]:
    """Both runs, scored so that a correction is never taken for a change between them.

    A model that only one has corrected gets the judge's own scores in both.
    """
    models = corrected_in(cube.rows) ^ corrected_in(baseline)
    rows = _by_judge(cube.rows, models)
    earlier = _with_latest_corrections(_by_judge(baseline, models), rows)
    return replace(cube, rows=rows), earlier


def _with_latest_corrections(
    baseline: pd.DataFrame, rows: pd.DataFrame
) -> pd.DataFrame:
    """The baseline, with the scores in `rows` for those whose replies are the same.

    The two differ only by their samples of marks. It takes all of a person's judged
    replies, because the judge's error on one task also moves their others.
    """
    if REPLIES_CHECKSUM not in baseline or REPLIES_CHECKSUM not in rows:
        return baseline
    corrected_rows = rows[rows["corrected"] == 1]
    latest = baseline[CELL].merge(corrected_rows, on=CELL, how="left")
    latest.index = baseline.index

    in_both = (latest["corrected"] == 1) & (baseline["corrected"] == 1)
    differs = in_both & (latest[REPLIES_CHECKSUM] != baseline[REPLIES_CHECKSUM])
    by_writer = differs.groupby([baseline["person"], baseline["model"]])
    is_unchanged = in_both & ~by_writer.transform("any")
    return baseline.assign(score=baseline["score"].mask(is_unchanged, latest["score"]))


def _by_judge(rows: pd.DataFrame, models: set[str]) -> pd.DataFrame:
    """The rows with these models' corrections undone."""
    if "corrected" not in rows:
        return rows
    to_undo = rows["model"].isin(models) & (rows["corrected"] == 1)
    return rows.assign(
        score=rows["score"].mask(to_undo, rows["judge_score"]),
        corrected=rows["corrected"].mask(to_undo, 0),
    )


def mark_coverage(rows: pd.DataFrame) -> list[MarkCoverage]:
    """For each model in a table of scores, unless people have marked nothing."""
    if "corrected" not in rows:
        return []
    judged_rows = rows.dropna(subset="judge_score")
    corrected_models = corrected_in(rows)
    people = _people_by_model(judged_rows)
    people_marked = _people_by_model(judged_rows[judged_rows["marked"] > 0])

    coverages = []
    for model in sorted(people):
        coverage = MarkCoverage(
            model=model,
            corrected=model in corrected_models,
            people=people[model],
            people_marked=people_marked[model],
        )
        coverages.append(coverage)
    return coverages


def _people_by_model(rows: pd.DataFrame) -> Counter[str]:
    writers = rows.drop_duplicates(["person", "model"])
    return Counter(writers["model"])
