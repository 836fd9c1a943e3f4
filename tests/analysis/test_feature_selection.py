"""Which features of the wording are analysed."""

import numpy as np
import pandas as pd
import pytest

from promptdial.analysis.feature_selection import (
    WhyLeftOut,
    as_numbers,
    select_features,
)
from promptdial.text.features import FEATURES
from promptdial.text.tone import TONES


@pytest.fixture
def features():
    """Sixty prompts whose features all vary, and independently."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((60, len(FEATURES))), columns=FEATURES)
    return table.assign(tone=TONES * 20)


def test_each_feature_that_can_tell_nothing_is_left_out_with_its_reason(features):
    features["exclamation_ratio"] = 0.0
    features["noun_ratio"] = 1 - features["n_words"]
    features["grammatical"] = np.nan

    selection = select_features(features)
    constant, correlated, missing = selection.left_out

    assert len(selection.kept) == len(FEATURES) - 3
    assert constant.why is WhyLeftOut.CONSTANT
    assert missing.why is WhyLeftOut.NOT_COMPUTED
    assert correlated.name == "noun_ratio"
    assert correlated.correlated_with == "n_words"
    assert correlated.correlation == pytest.approx(1)


def test_tone_becomes_two_columns_against_the_imperative(features):
    table = as_numbers(features.head(3), ["tone"])

    assert table.to_dict("list") == {
        "tone: interrogative": [0, 1, 0],
        "tone: declarative": [0, 0, 1],
    }
