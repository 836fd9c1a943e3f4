"""The confidence sequence, against its mixture and against many looks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from promptdial.stats.sequential import ONE_LOOK, Looks


@given(st.floats(2.5, 6), st.integers(5, 500))
def test_its_p_is_one_over_the_mixtures_likelihood_ratio(z, people):
    prior_people = 100 / 2 / 8.2
    under_mixture = stats.norm.pdf(z, scale=np.sqrt(1 + people / prior_people))
    expected = min(1, stats.norm.pdf(z) / under_mixture)

    assert Looks(100).p(2 * stats.norm.sf(z), people) == pytest.approx(expected)


@given(st.integers(5, 5000))
def test_its_interval_ends_where_its_test_rejects(people):
    looks = Looks(100)

    one_look_p = 1 - looks.level(0.95, people)

    assert looks.p(one_look_p, people) == pytest.approx(0.05)


def test_a_look_after_every_person_raises_few_false_alarms():
    people = np.arange(1, 401)
    steps = np.random.default_rng(0).normal(size=(1000, 400))
    p = 2 * stats.norm.sf(np.abs(steps.cumsum(axis=1)) / np.sqrt(people))

    def false_alarms(looks):
        return (looks.p(p, people) <= 0.05).any(axis=1).mean()

    assert false_alarms(ONE_LOOK) > 0.3
    assert false_alarms(Looks(100)) < 0.05
