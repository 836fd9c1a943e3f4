"""The finding for one wording, on tables of points."""

import numpy as np
import pytest
from scipy import stats

from promptdial.analysis.options import AnalysisOptions
from promptdial.workflows.stress.effects import compare_wordings
from promptdial.workflows.stress.scores import WordingScores


def finding(original, reworded):
    scores = WordingScores(
        model="m",
        dataset="d",
        wordings=["original", "reworded"],
        points=np.array([original, reworded]),
        requests=np.arange(len(original)),
    )
    (effect,) = compare_wordings([scores], AnalysisOptions(shuffles=199))
    return effect.finding


def finding_with_failures(items, failures):
    return finding([100] * items, [0] * failures + [100] * (items - failures))


@pytest.mark.parametrize("items", [25, 54, 55, 89, 120, 150])
def test_a_loss_of_the_margin_seldom_passes(items):
    chance_of_passing = 0
    for failures in range(8):
        if finding_with_failures(items, failures) == "within_margin":
            chance_of_passing += stats.binom.pmf(failures, items, 0.05)
    assert chance_of_passing < 0.062


def test_55_unchanged_items_are_enough():
    assert finding_with_failures(54, 0) == "inconclusive"
    assert finding_with_failures(55, 0) == "within_margin"


def test_many_small_gains_do_not_outvote_a_large_loss():
    original = [80] * 40
    assert finding(original, [84] * 39 + [80]) == "sensitive"
    assert finding(original, [84] * 39 + [30]) == "inconclusive"


def test_unmarked_answers_may_be_failures():
    original = [90] * 100
    assert finding(original, [90] * 99 + [np.nan]) == "within_margin"
    assert finding(original, [90] * 96 + [np.nan] * 4) == "inconclusive"
    assert finding(original, [93] * 96 + [np.nan] * 4) != "sensitive"
    assert finding(original, [np.nan] * 100) == "inconclusive"
