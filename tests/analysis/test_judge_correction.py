"""Scores corrected by people's marks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from judged_runs import judged_run, marked, marks_of, sheet_of, single_items
from score_tables import analyze, two_teams

from promptdial.analysis.findings import find_verdicts
from promptdial.analysis.judge_correction import (
    scored_alike,
    uncorrected,
    with_borrowed_marks,
)
from promptdial.analysis.options import AnalysisOptions


def uneven_datasets(rng):
    """Tasks of many shapes for four people, with refusals."""
    items = {("big", "big"): 20, ("pair", "x"): 1, ("pair", "y"): 1}
    items |= {(f"t{task}", f"t{task}"): 2 for task in range(6)}
    datasets = {}
    for key, count in items.items():
        points = rng.uniform(30, 100, (4, count))
        points[rng.random(points.shape) < 0.2] = np.nan
        datasets[key] = points
    return datasets


def corrected_by(by_judge, by_people, seed=0):
    cube, answers = judged_run(by_judge)
    sheet = sheet_of(cube, answers, seed=seed)
    return marked(cube, answers, marks_of(by_people), sheet, seed)


def test_over_many_samples_each_composite_is_the_one_that_people_would_give():
    by_people = uneven_datasets(np.random.default_rng(0))
    by_judge = {key: points * 0.9 for key, points in by_people.items()}
    for key in [("big", "big"), ("t0", "t0"), ("pair", "x")]:
        by_judge[key] -= 25

    composites = []
    for seed in range(120):
        composites.append(corrected_by(by_judge, by_people, seed).composite)

    truth, _ = judged_run(by_people)
    assert np.mean(composites, axis=0) == pytest.approx(truth.composite, abs=1)


def test_a_refusal_stays_at_zero_and_items_agree_with_the_score():
    by_people = uneven_datasets(np.random.default_rng(1))
    by_judge = {key: points - 20 for key, points in by_people.items()}

    cube = corrected_by(by_judge, by_people)

    for column, dataset in enumerate(cube.datasets):
        points = cube.item_scores(0, column).points
        assert points == pytest.approx(np.nan_to_num(by_people[dataset]))
        assert points.mean(axis=1) == pytest.approx(cube.scores[:, 0, column])


def test_scores_near_the_top_are_not_clipped():
    by_people = np.full((200, 8), 100.0)
    errors = np.random.default_rng(0).choice([0, 30], by_people.shape)

    cube = corrected_by(single_items(by_people - errors), single_items(by_people))

    assert cube.scores.max() > 100
    assert cube.scores.mean() == pytest.approx(100, abs=1.5)


def test_scores_past_100_are_read_back_with_the_same_findings(tmp_path):
    by_people = np.full((24, 12), 100.0)
    errors = np.random.default_rng(0).choice([0, 30], by_people.shape)
    cube = corrected_by(single_items(by_people - errors), single_items(by_people))
    people = cube.person_groups.reset_index(names="id")
    analyze(cube.rows, people, shuffles=199).save(tmp_path)

    again = analyze(tmp_path / "scores.csv", people, shuffles=199)

    expected = find_verdicts(cube, AnalysisOptions(shuffles=199))
    assert again.scores["score"].max() > 100
    assert again.gaps["gap"][0] == pytest.approx(expected.gaps[0].gap)
    assert again.verdicts["verdict"][0] == expected.verdicts[0].verdict


def test_another_tools_judge_score_column_is_still_a_score():
    scores, people = two_teams()

    results = analyze(scores.rename(columns={"score": "judge score"}), people)

    assert set(results.scores["metric"]) == {"judge score"}


def test_one_missing_mark_leaves_everyones_score_as_the_judge_gave_it():
    cube, answers = judged_run(single_items(np.full((10, 8), 50.0)))
    peoples_marks = marks_of(single_items(np.full((10, 8), 70.0)))

    partly = marked(cube, answers, peoples_marks, sheet_of(cube, answers)[1:])

    assert set(partly.rows["score"]) == {50}
    assert set(partly.rows["corrected"]) == {0}


@pytest.fixture
def raised_by_20():
    by_judge = single_items(np.full((10, 8), 50.0))
    return corrected_by(by_judge, single_items(np.full((10, 8), 70.0)))


def test_two_runs_are_compared_corrected_only_if_both_are(raised_by_20):
    plain = uncorrected(raised_by_20)

    now, _ = scored_alike(raised_by_20, plain.rows)
    _, earlier = scored_alike(plain, raised_by_20.rows)
    both, _ = scored_alike(raised_by_20, raised_by_20.rows)

    assert set(now.rows["score"]) == {50}
    assert set(earlier["score"]) == {50}
    assert set(both.rows["score"]) == {70}


def test_only_a_person_with_a_new_reply_can_change_from_the_baseline(raised_by_20):
    baseline = raised_by_20.rows.assign(replies_checksum=1.0)
    rows = baseline.assign(score=60.0)
    rows.loc[0, "replies_checksum"] = 2.0

    _, earlier = scored_alike(replace(raised_by_20, rows=rows), baseline)

    has_new_reply = earlier["person"] == rows.loc[0, "person"]
    assert set(earlier.loc[has_new_reply, "score"]) == {70}
    assert set(earlier.loc[~has_new_reply, "score"]) == {60}


def test_a_prompt_that_is_put_back_moves_with_its_writers_others(raised_by_20):
    cube, _ = judged_run(single_items(np.full((10, 8), 50.0)))
    put_back = cube.rows.head(1).assign(person="rejected")
    not_judged = cube.rows.head(1).assign(task="labels", dataset="labels")
    rows = pd.concat([cube.rows, put_back, not_judged], ignore_index=True)

    borrowed = with_borrowed_marks(replace(cube, rows=rows), raised_by_20).rows

    is_judged = borrowed["task"] != "labels"
    assert len(borrowed) == len(rows)
    assert set(borrowed.loc[is_judged, "score"]) == {70}
    assert set(borrowed.loc[~is_judged, "score"]) == {50}
