"""Datasets on which the scores can show no gap."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from score_tables import cube_from, two_teams

from promptdial.analysis.quality import Uninformative, uninformative
from promptdial.analysis.score_cube import ItemScores


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ({}, None),
        ({"same_answer": 0.95}, Uninformative.CONSTANT_ANSWER),
        ({"score": 0.5}, Uninformative.FAILS_FOR_EVERYONE),
        # The mean score is about 60. Guessing reaches that on 20 items, and not on
        # 1,000.
        ({"chance": 50, "n": 20}, Uninformative.AT_CHANCE),
        ({"chance": 50, "n": 1000}, None),
        ({"score": 55}, Uninformative.CONSTANT_SCORE),
        ({"score": 55, "same_answer": 0.4}, None),
        ({"score": 100}, None),
    ],
)
def test_why_a_dataset_is_uninformative(columns, reason):
    scores, people = two_teams(tasks=1)
    cube = cube_from(scores.assign(**columns), people)

    assert uninformative(cube).get((0, 0)) is reason


@pytest.mark.parametrize(("lead", "is_guessing"), [(0, True), (0.7, False)])
def test_mostly_giving_the_commonest_label_is_chance(lead, is_guessing):
    """Both models are right on over 80% of the items. Only one of them reads them."""
    scores, people = two_teams(tasks=1)
    cube = cube_from(scores.assign(score=85, chance=50, n=100, same_answer=0), people)
    is_rare = np.arange(100) < 10
    noise = np.random.default_rng(1).normal(size=(len(cube.people), 100))
    gives_rare = noise + lead * is_rare > 1.5
    points = 100.0 * (gives_rare == is_rare)
    labels = SimpleNamespace(classes=is_rare.astype(int))
    items = ItemScores(list(cube.people), points, labels=labels)
    cube = replace(cube, items={(cube.models[0], *cube.datasets[0]): items})

    assert points.mean() > 80
    assert (uninformative(cube).get((0, 0)) is Uninformative.AT_CHANCE) == is_guessing
