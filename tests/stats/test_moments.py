"""Groups' moments, against NumPy on one group at a time."""

import numpy as np
import pytest
from hypothesis import given
from seeds import GENERATORS

from promptdial.stats.moments import (
    ScoreColumns,
    count_known,
    known_mean,
    sample_moments,
)

GROUP_OF_PERSON = np.arange(18) % 3
MEMBERS = np.eye(3)[GROUP_OF_PERSON].T


def scores_with_one_missing(rng):
    scores = rng.gamma(2, 10, (18, 4))
    scores[rng.integers(18), rng.integers(4)] = np.nan
    return scores


@given(GENERATORS)
def test_the_known_values_are_counted_and_averaged(rng):
    scores = scores_with_one_missing(rng)

    assert count_known(scores).sum() == scores.size - 1
    assert known_mean(scores, axis=1) == pytest.approx(np.nanmean(scores, axis=1))


@pytest.mark.filterwarnings("error")
def test_the_mean_of_nothing_is_nan_without_a_warning():
    assert np.isnan(known_mean(np.full(3, np.nan)))


@given(GENERATORS)
def test_the_moments_of_a_sample(rng):
    scores = rng.gamma(2, 10, 9)

    moments = sample_moments(scores)

    assert moments.n == 9
    assert moments.mean == pytest.approx(scores.mean())
    assert moments.variance == pytest.approx(scores.var(ddof=1))


@given(GENERATORS)
def test_the_moments_of_every_group_in_every_column(rng):
    scores = scores_with_one_missing(rng)
    columns = ScoreColumns(scores)

    moments = columns.moments(MEMBERS)

    assert columns.variance == pytest.approx(np.nanvar(scores, axis=0, ddof=1))
    for group, members in enumerate(MEMBERS):
        group_scores = scores[members > 0]
        n = np.isfinite(group_scores).sum(axis=0)
        mean = np.nanmean(group_scores, axis=0)
        variance = np.nanvar(group_scores, axis=0, ddof=1)
        assert moments.n[group] == pytest.approx(n)
        assert moments.mean[group] + columns.centre == pytest.approx(mean)
        assert moments.variance[group] == pytest.approx(variance)


@given(GENERATORS)
def test_a_constant_group_has_no_spread_at_all(rng):
    scores = rng.uniform(0, 100, 3)[GROUP_OF_PERSON]

    moments = ScoreColumns(scores[:, None]).moments(MEMBERS)

    assert not moments.squares.any()
    assert sample_moments(np.full(17, scores[0])).squares == 0


@given(GENERATORS)
def test_a_shuffle_keeps_each_persons_groups_together(rng):
    members = np.vstack([MEMBERS, rng.permutation(MEMBERS, axis=1)])
    columns = ScoreColumns(scores_with_one_missing(rng))

    blocks = columns.shuffled_members(members, shuffles=5, seed=0)
    shuffles = np.concatenate(list(blocks))

    assert len(shuffles) == 5
    for shuffled in shuffles:
        assert sorted(shuffled.T.tolist()) == sorted(members.T.tolist())
