"""The shapes that a study's questions may take."""

import pytest

from promptdial.core.errors import PromptDialError
from promptdial.core.schema import checked
from promptdial.study.survey_settings import PAPER_QUESTIONS, SurveySettings


def settings_with(**keys):
    return checked(SurveySettings, keys, "study.yaml")


def test_the_papers_questions_are_the_default():
    assert settings_with().offered_groups == PAPER_QUESTIONS


@pytest.mark.parametrize(
    "question",
    [
        ["Tamil", "Hindi", 7],
        ["Tamil", "Hindi", "Prefer not to say", "7", "Hindi"],
        {"ask": "Which one?", "options": ["Tamil", "Hindi", "7", "I'd rather not say"]},
        {"options": {"Tamil": "தமிழ்", "Hindi": None, 7: "seven"}},
    ],
)
def test_every_shape_gives_the_stored_groups_in_order(question):
    settings = settings_with(questions={"language": question})
    assert settings.offered_groups == {"language": ["Tamil", "Hindi", "7"]}


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"ask": "Which one?"}, "the key 'options' is missing"),
        ({"option": ["a"]}, "Did you mean 'options'"),
        ([{"a": "A"}], "{group: the text to show"),
    ],
)
def test_a_wrong_shape_is_explained(question, message):
    with pytest.raises(PromptDialError, match=message):
        settings_with(questions={"team": question})
