"""The array of scores, and the groups of its people."""

import pandas as pd
from score_tables import analyze, cube_from, two_teams

from promptdial.analysis.groups import Groups


def test_the_order_of_the_rows_changes_nothing():
    scores, people = two_teams(gap=1.5)
    expected = analyze(scores, people).gaps

    shuffled_scores = scores.sample(frac=1, random_state=1)
    reversed_people = people[::-1]
    gaps = analyze(shuffled_scores, reversed_people).gaps

    pd.testing.assert_frame_equal(gaps, expected, check_exact=True)


def test_copies_of_a_dataset_change_nothing():
    scores, people = two_teams(gap=1.5)
    expected = analyze(scores, people).gaps

    first_task = scores[scores["task"] == "t0"]
    other_tasks = scores[scores["task"] != "t0"]
    tables = [first_task.assign(dataset=f"copy {number}") for number in range(14)]
    tables.append(other_tasks.assign(dataset=other_tasks["task"]))
    gaps = analyze(pd.concat(tables), people).gaps

    pd.testing.assert_frame_equal(gaps, expected)


def test_a_dataset_is_named_with_its_task_only_where_the_name_is_shared():
    scores, people = two_teams(tasks=3)
    scores["dataset"] = scores["task"].map({"t0": "news", "t1": "news", "t2": "poems"})
    cube = cube_from(scores, people)

    names = [cube.dataset_name(column) for column in range(3)]

    assert names == ["t0/news", "t1/news", "poems"]


def test_groups_are_paired_only_within_an_attribute():
    columns = {"team": ["b", "a", "c", None], "site": ["x", "y", "x", "y"]}
    groups = Groups(pd.DataFrame(columns))

    pairs = [groups.pair_name(pair) for pair in range(groups.pair_count)]

    assert pairs == [
        ("team", "a", "b"),
        ("team", "a", "c"),
        ("team", "b", "c"),
        ("site", "x", "y"),
    ]
    assert groups.members.sum(axis=0).tolist() == [2, 2, 2, 1]
