"""Judged runs as the analysis gets them, with the marks that people would give."""

import numpy as np
import pandas as pd

from promptdial.analysis.judge_correction import with_marks
from promptdial.analysis.judge_sample import (
    Cell,
    JudgedAnswer,
    draw_strata,
    still_to_mark,
)
from promptdial.analysis.score_cube import ItemScores, ScoreCube


def judged_run(points_by_dataset):
    """A cube and its answers, from the judge's points [people, items] on each dataset.

    A dataset's key is (task, name). NaN stands for a refusal. People alternate between
    the teams a and b.
    """
    rows = []
    answers = []
    items = {}
    for (task, dataset), points in points_by_dataset.items():
        people = [f"p{number:03}" for number in range(len(points))]
        items["m", task, dataset] = ItemScores(people, np.nan_to_num(points))
        for person, persons_points in zip(people, points):
            cell = Cell(person, "m", task, dataset)
            is_refused = np.isnan(persons_points)
            details = {
                "metric": "judge",
                "score": np.nan_to_num(persons_points).mean(),
                "scale": "0-100",
                "n": len(persons_points),
                "unanswered": float(is_refused.sum()),
                "unjudged": 0.0,
            }
            rows.append(cell._asdict() | details)
            for item in np.flatnonzero(~is_refused):
                name = f"{person} {dataset} {item}"
                mark = persons_points[item] / 100
                answers.append(JudgedAnswer(name, cell, int(item), mark))

    table = pd.DataFrame(rows)
    everyone = sorted(set(table["person"]))
    teams = np.resize(["a", "b"], len(everyone))
    person_groups = pd.DataFrame({"team": teams}, index=everyone)
    return ScoreCube(table, person_groups, items), answers


def marks_of(points_by_dataset):
    """People's mark for every answer, by its id."""
    _, answers = judged_run(points_by_dataset)
    return {answer.id: answer.mark for answer in answers}


def single_items(points):
    """Datasets of one item each, from points [people, tasks]."""
    datasets = {}
    for column in range(points.shape[1]):
        datasets[f"t{column}", f"t{column}"] = points[:, [column]]
    return datasets


def sheet_of(cube, answers, marks=(), seed=0, tasks=()):
    strata = draw_strata(cube, answers, marks, seed, tasks)
    sheet = still_to_mark(strata, marks, seed)
    return sheet.needed + sheet.further


def marked(cube, answers, peoples_marks, ids, seed=0):
    """The cube once people have marked the answers with these ids."""
    marks = {name: peoples_marks[name] for name in ids}
    strata = draw_strata(cube, answers, marks, seed)
    return with_marks(cube, strata, marks, cube.tasks)
