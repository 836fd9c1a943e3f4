"""Statistics of single items, against their definitions and planted variances."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from seeds import GENERATORS

from promptdial.stats.items import (
    items_needed,
    posix,
    prompt_sensi_score,
    variance_parts,
    widening,
)


@given(GENERATORS)
def test_prompt_sensi_score(rng):
    points = rng.integers(0, 4, (5, 7)) * 25.0
    differences = [abs(a - b) for a, b in combinations(points, 2)]

    assert prompt_sensi_score(points) == pytest.approx(np.mean(differences))


@given(GENERATORS)
def test_prompt_sensi_score_passes_over_missing_scores(rng):
    points = rng.integers(0, 4, (5, 7)) * 25.0
    points[rng.integers(5), :3] = np.nan
    differences = [abs(a - b) for a, b in combinations(points, 2)]
    by_item = np.nanmean(differences, axis=0)

    assert prompt_sensi_score(points) == pytest.approx(by_item.mean())
    assert np.isnan(prompt_sensi_score(points[:1]))


def test_posix():
    logprobs = np.array([[-1.0, -8.0], [-4.0, -2.0]])
    lengths = np.array([3, 2])

    assert posix(logprobs, lengths) == pytest.approx((3 / 3 + 6 / 2) / 2)


@given(GENERATORS)
def test_posix_is_0_if_the_prompt_never_changes_a_likelihood(rng):
    logprobs = np.tile(-rng.gamma(2, 5, 4), (4, 1))

    assert posix(logprobs, rng.integers(1, 9, 4)) == 0


def test_a_pilot_recovers_planted_variances_and_sizes_the_study():
    rng = np.random.default_rng(0)
    by_person = rng.normal(0, 6, (900, 1))
    by_item = rng.normal(0, 20, 50)
    by_neither = rng.normal(0, 40, (900, 50))

    person, noise = variance_parts(by_person + by_item + by_neither)
    items = items_needed(person, noise, pool=500)

    assert person == pytest.approx(36, rel=0.15)
    assert noise == pytest.approx(1600, rel=0.15)
    assert widening(person, noise, items, pool=500) == pytest.approx(0.1, abs=0.002)


@given(GENERATORS)
def test_scores_that_person_and_item_explain_have_no_noise(rng):
    by_person = rng.normal(50, 9, (8, 1))

    parts = variance_parts(by_person + rng.normal(0, 9, 6))

    assert parts.person == pytest.approx(by_person.var(ddof=1))
    assert parts.noise == pytest.approx(0, abs=1e-9)


@given(GENERATORS)
def test_no_fewer_items_than_those_needed_would_do(rng):
    person = rng.uniform(0, 100)
    noise = rng.uniform(500, 2500)

    items = items_needed(person, noise, pool=500)

    assert widening(person, noise, items, pool=500) <= 0.1
    assert widening(person, noise, items - 1, pool=500) > 0.1
