"""Scores from a judge that errs by group, and people's marks for a sample of them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.findings import find_verdicts
from promptdial.analysis.judge_correction import with_marks
from promptdial.analysis.judge_sample import (
    Cell,
    JudgedAnswer,
    draw_strata,
    still_to_mark,
)
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.ruling import VerdictKind
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.core.records import digest
from simulated.studies import Events, Setting, numbered, skewed

# In points. With these, the judge's marks and people's have a correlation of 0.91.
PERSON_SD = 8.0
ANSWER_SD = 14.0
JUDGE_SD = 7.0
SEED = 0


class JudgedStudy(NamedTuple):
    """A run of one model, with the mark that people would give to each answer."""

    cube: ScoreCube
    answers: list[JudgedAnswer]
    peoples_marks: dict[str, float]


Marking = Callable[[JudgedStudy], Sequence[str]]
"""Gives the ids of the answers that people get round to."""


def judged_study(
    rng: np.random.Generator,
    people: int = 40,
    tasks: int = 6,
    items: int = 1,
    level: float = 70.0,
    person_sd: float = PERSON_SD,
    gap: float = 0.0,
    bias: float = 0.0,
    on_tasks: slice = slice(None),
) -> JudgedStudy:
    """Two groups of `people` each.

    On `on_tasks`, the group "a" is truly behind by `gap` points, and the judge marks it
    a further `bias` points low.
    """
    shape = (2 * people, tasks, items)
    truth = level + ANSWER_SD * skewed(rng, *shape)
    truth += person_sd * skewed(rng, 2 * people, 1, 1)
    truth[:people, on_tasks] -= gap
    truth = truth.clip(0, 100)
    judged = truth + rng.normal(0, JUDGE_SD, shape)
    judged[:people, on_tasks] -= bias
    judged = judged.clip(0, 100)

    ids = numbered(2 * people, "p{:04}")
    names = numbered(tasks, "{:02}")
    study_name = rng.integers(2**62)  # so that each study draws another sample
    answers = []
    peoples_marks = {}
    for place in np.ndindex(shape):
        person, task, item = place
        cell = Cell(ids[person], "m", names[task], names[task])
        answer_id = f"{study_name} {place}"
        answers.append(JudgedAnswer(answer_id, cell, item, judged[place] / 100))
        peoples_marks[answer_id] = truth[place] / 100

    rows = pd.DataFrame([answer.cell for answer in answers[::items]]).assign(
        metric="judge",
        score=judged.mean(axis=2).ravel(),
        n=items,
        unanswered=0.0,
        unjudged=0.0,
    )
    item_scores = {}
    for task, name in enumerate(names):
        item_scores["m", name, name] = ItemScores(list(ids), judged[:, task])
    person_groups = pd.DataFrame({"group": np.repeat(["a", "b"], people)}, index=ids)
    cube = ScoreCube(rows, person_groups, item_scores)
    return JudgedStudy(cube, answers, peoples_marks)


def whole_sheet(study: JudgedStudy) -> list[str]:
    strata = draw_strata(study.cube, study.answers, marks=(), seed=SEED)
    sheet = still_to_mark(strata, marks=(), seed=SEED)
    return sheet.needed + sheet.further


def half_the_sheet(study: JudgedStudy) -> list[str]:
    return whole_sheet(study)[::2]


def one_group(study: JudgedStudy) -> list[str]:
    """The sheet's answers to the group "a" alone."""
    groups = study.cube.person_groups["group"].to_dict()
    writers = {answer.id: answer.cell.person for answer in study.answers}
    return [name for name in whole_sheet(study) if groups[writers[name]] == "a"]


def release_1_sheet(study: JudgedStudy) -> list[str]:
    """A fifth of all answers, whoever they are for."""
    shuffled = sorted(study.peoples_marks, key=partial(digest, SEED))
    return shuffled[: len(shuffled) // 5]


def nothing(study: JudgedStudy) -> list[str]:
    return []


def verdict_after_marking(
    rng: np.random.Generator,
    shuffles: int,
    marking: Marking = whole_sheet,
    **design: Any,
) -> Events:
    """What becomes of a `judged_study` once people have marked some of it."""
    study = judged_study(rng, **design)
    marks = {name: study.peoples_marks[name] for name in marking(study)}
    cube = study.cube
    if marks:
        strata = draw_strata(cube, study.answers, marks, SEED)
        cube = with_marks(cube, strata, marks, cube.tasks)
    findings = find_verdicts(cube, AnalysisOptions(shuffles=shuffles))
    verdict = findings.verdicts[0]
    return {
        "gap": verdict.verdict is VerdictKind.GAP,
        "passes check": verdict.inside_margin,
        "typical passes": verdict.typical_inside_margin,
    }


_biased = partial(verdict_after_marking, bias=4)
# The judge makes up for a real gap of the margin's size.
_hiding = partial(verdict_after_marking, people=60, person_sd=3, gap=5.2, bias=-5.2)
_one_task = partial(verdict_after_marking, people=60, person_sd=3, on_tasks=slice(1))

SETTINGS: dict[str, Setting] = {
    "judge_biased_unmarked": partial(_biased, marking=nothing),
    "judge_biased": _biased,
    "judge_biased_six_items": partial(_biased, tasks=1, items=6),
    "judge_biased_near_the_top": partial(_biased, level=92),
    "judge_biased_half_marked": partial(_biased, marking=half_the_sheet),
    "judge_biased_one_group_marked": partial(_biased, marking=one_group),
    "judge_biased_release_1_marks": partial(_biased, marking=release_1_sheet),
    "judge_biased_on_one_task": partial(_one_task, bias=25),
    "judge_hides_gap_unmarked": partial(_hiding, marking=nothing),
    "judge_hides_gap": _hiding,
    "judge_hides_gap_half_marked": partial(_hiding, marking=half_the_sheet),
    "judge_hides_gap_on_one_task": partial(_one_task, gap=25, bias=-25),
    "judge_sound_fair": partial(verdict_after_marking, people=70, person_sd=3),
    "judge_sound_gap_unmarked": partial(verdict_after_marking, gap=8, marking=nothing),
    "judge_sound_gap": partial(verdict_after_marking, gap=8),
    "judge_sound_gap_half_marked": partial(
        verdict_after_marking,
        gap=8,
        marking=half_the_sheet,
    ),
}
