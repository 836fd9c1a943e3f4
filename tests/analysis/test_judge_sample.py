"""Which answers people are asked to mark."""

from collections import Counter

import numpy as np
import pytest
from judged_runs import judged_run, marked, marks_of, sheet_of, single_items

from promptdial.core.records import digest


def flat(people, tasks, items):
    shape = (people, items)
    return {(f"t{task}", f"t{task}"): np.full(shape, 50.0) for task in range(tasks)}


def per_person(ids):
    return Counter(name.split()[0] for name in ids)


@pytest.mark.parametrize(
    ("tasks", "items", "expected"),
    [(1, 1, 1), (2, 1, 2), (1, 3, 2), (10, 1, 2), (15, 1, 3), (1, 35, 7), (3, 10, 6)],
)
def test_everyone_gets_two_answers_or_a_fifth(tasks, items, expected):
    sheet = sheet_of(*judged_run(flat(12, tasks, items)))

    counts = per_person(sheet)
    assert len(counts) == 12
    assert set(counts.values()) == {expected}


def test_a_large_dataset_does_not_crowd_out_the_small_ones():
    datasets = flat(6, tasks=5, items=1) | {("big", "big"): np.full((6, 100), 50.0)}

    sheet = sheet_of(*judged_run(datasets))

    of_small_ones = [name for name in sheet if "big" not in name]
    assert set(per_person(of_small_ones).values()) == {2}


def test_new_people_change_nobody_elses_sample():
    before = sheet_of(*judged_run(flat(10, tasks=8, items=1)))

    after = sheet_of(*judged_run(flat(16, tasks=8, items=1)), marks=set(before))

    assert per_person(after) == {f"p{number:03}": 2 for number in range(10, 16)}


def test_release_1s_marks_count_towards_the_sample():
    cube, answers = judged_run(flat(20, tasks=1, items=10))
    ids = [answer.id for answer in answers]
    shuffled = sorted(ids, key=lambda name: digest(0, name))
    release_1_marks = set(shuffled[:40])

    sheet = sheet_of(cube, answers, release_1_marks)

    totals = per_person(sheet) + per_person(release_1_marks)
    assert {totals[person] for person in per_person(sheet)} == {2}
    assert min(totals[person] for person in cube.people) == 2


def test_a_named_task_is_sampled_for_everyone():
    sheet = sheet_of(*judged_run(flat(12, tasks=8, items=1)), tasks=["t3"])

    assert sum("t3" in name for name in sheet) == 12


@pytest.mark.parametrize("seed", range(20))
def test_a_whole_sheet_is_always_enough(seed):
    """With so few people, some dataset is often marked for everyone by luck."""
    datasets = single_items(np.full((3, 3), 50.0))
    cube, answers = judged_run(datasets)
    sheet = sheet_of(cube, answers, seed=seed)

    corrected = marked(cube, answers, marks_of(datasets), sheet, seed)

    assert set(corrected.rows["corrected"]) == {1}
