"""The judge's requests and replies. The replies here are model-written."""

import pytest
from hypothesis import given
from strategies import REPLIES

from promptdial.core.records import Dataset, Item
from promptdial.scoring.judge import Judged, read_score
from promptdial.tasks.definitions import builtin_tasks


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Good. <score>0.7</score>", 0.7),
        ("<think><score>0</score></think><SCORE> 1.0 </SCORE>", 1),
        ("<score>0,5</score>", 0.5),
        ("As <score>NUMBER</score>: <score>0.7/1</score>", 0.7),
        ("<score>8.5</score>", None),
        ("In 2018...", None),
        ("<score>nan</score>", None),
        ("<score>-0.5</score>", None),
        ("<score>1</score> or <score>0</score>", None),
    ],
)
def test_a_judges_score(reply, expected):
    assert read_score(reply) == expected


@given(REPLIES)
def test_any_reply_gives_a_score_from_0_to_1_or_none(reply):
    score = read_score(reply)
    assert score is None or 0 <= score <= 1


@given(REPLIES)
def test_a_reply_stays_text_inside_the_judges_prompt(reply):
    item = Item(values={}, references=("A",))
    metric = Judged(builtin_tasks()["hijrah"], Dataset("dataset", (item,)))
    question = metric.question(reply, item, sent="")
    assert question.count("</response>") == 1
    assert question.count("<score>") == 1
