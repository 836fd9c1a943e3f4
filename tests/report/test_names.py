"""Names in words."""

from itertools import product

import pytest

from promptdial.report.names import feature_name, plain_name
from promptdial.text.features import FEATURES


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("review_sentiment", "review sentiment"),
        ("age_band × first_language", "age band × first language"),
        ("reading/squad_v2", "reading/squad v2"),
        ("Is English your first language?", "Is English your first language?"),
        ("2_13", "2_13"),
    ],
)
def test_an_id_becomes_words_and_other_names_stay(name, words):
    assert plain_name(name) == words


def test_no_two_names_read_alike():
    names = {"".join(letters) for letters in product("aB1_ /", repeat=5)}

    assert len(set(map(plain_name, names))) == len(names)


def test_every_feature_has_words_of_its_own():
    words = set(map(feature_name, FEATURES))

    assert len(words) == len(FEATURES)
    assert not any("_" in name for name in words)
