"""The formulas behind `plan`. tests/analysis/test_calibration.py tries them in use."""

import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import TTestIndPower

from promptdial.stats.planning import (
    Clustering,
    Design,
    Spread,
    detectable_gap,
    people_to_pass,
)
from promptdial.stats.sequential import Looks
from promptdial.stats.uncertainty import Uncertainty

SPREAD = Spread(variance=100, level=70, cluster_share=0.1)


@pytest.mark.parametrize(
    ("n_a", "n_b", "comparisons"),
    [(64, 64, 1), (122, 122, 20), (40, 200, 3)],
)
def test_the_detectable_gap_has_a_t_tests_power(n_a, n_b, comparisons):
    gap = detectable_gap(SPREAD, Design(n_a, n_b, comparisons))
    power = TTestIndPower().power(gap / 10, n_a, 0.04 / comparisons, ratio=n_b / n_a)
    assert power == pytest.approx(0.8, abs=0.02)


def test_clusters_count_only_so_far_as_they_part_the_groups():
    apart = Clustering.of(np.array([10, 10, 0, 0]), np.array([0, 0, 10, 10]))
    shared = Clustering.of(np.full(4, 5), np.full(4, 5))
    assert Design(20, 20, clustering=apart).design_effect(SPREAD) == pytest.approx(1.9)
    assert Design(20, 20, clustering=shared).design_effect(SPREAD) == 1
    assert (apart.df, shared.df) == (2, 3)


def test_looking_often_costs_power():
    once = detectable_gap(SPREAD, Design(50, 50))
    often = detectable_gap(SPREAD, Design(50, 50, looks=Looks(planned=100)))
    assert often > 1.25 * once


def test_no_number_of_people_makes_up_for_two_items():
    spread = SPREAD._replace(of_items=Uncertainty(variance=0.1, df=1))
    assert detectable_gap(spread, Design(10**5, 10**5)) == math.inf


@pytest.mark.parametrize("groups", [2, 4])
def test_typical_people_pass_in_80_percent_of_normal_studies(groups):
    people = people_to_pass(SPREAD, Design(5, 5), groups, margin=5, guarded=False)

    error = 10 / math.sqrt(people)
    half_width = stats.t.ppf(0.95, 2 * people - 2) * error * math.sqrt(2)
    share = stats.studentized_range.cdf((5 - half_width) / error, groups, np.inf)
    assert share == pytest.approx(0.8, abs=0.01)


def test_a_pass_takes_people_even_if_scores_never_vary():
    constant = Spread(variance=0, level=80)
    people = people_to_pass(constant, Design(5, 5), 2, margin=5, guarded=True)

    def bound(size):
        with_a_failure = [80] * size + [0]
        test = stats.ttest_1samp(with_a_failure, 80)
        return 80 - test.confidence_interval(0.9).low

    assert bound(people + 1) < 5
    assert bound(people - 1) > 5
