"""What `fix` says where a score cannot be taken at face value, or is rounded."""

import math
from types import SimpleNamespace

import pytest

from promptdial.analysis.unsettled import Unsettled
from promptdial.core.scores import ServerLimit
from promptdial.workflows.fix.effects import Flaw, Standing
from promptdial.workflows.fix.words import (
    flaw_in_words,
    gap_from_to,
    open_trials,
    step_to_settle,
)


def standing(worse, better):
    return Standing(
        (worse + better) / 2, math.nan, worse, better - worse, worse, better
    )


def limited_trial(after):
    effect = SimpleNamespace(flaw=Flaw.MISREAD, was=standing(40, 80), now=after)
    replies = Unsettled(0.3, (), frozenset(), ServerLimit.LENGTH)
    return SimpleNamespace(effect=effect, unsettled=replies)


def test_a_gain_that_rests_on_a_length_limit_is_said_to():
    trial = limited_trial(after=standing(80, 80))
    assert flaw_in_words(trial, "people").endswith("run into a length limit")
    assert step_to_settle(trial).startswith("raise the limit")
    assert open_trials({"short": trial})


def test_a_fall_to_zero_is_no_gain():
    trial = limited_trial(after=standing(0, 0))
    assert flaw_in_words(trial, "people").startswith("scores fall")
    assert not open_trials({"long": trial})


@pytest.mark.parametrize(
    ("after", "words"),
    [
        (standing(76.44, 88.66), "from 40.0 to 12.3 points"),
        (standing(83.0, 80.0), "from 40.0 to 3.0 points the other way"),
    ],
)
def test_a_gap_is_the_difference_of_the_scores_as_printed(after, words):
    assert gap_from_to(standing(40.0, 80.0), after) == words
