"""ROUGE-L, against rouge-score."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from metric_points import points
from rouge_score.rouge_scorer import RougeScorer
from strategies import SENTENCES


@given(answer=SENTENCES, references=st.lists(SENTENCES, min_size=1, max_size=3))
def test_rouge_l(answer, references):
    scores = RougeScorer(["rougeL"]).score_multi(references, answer)
    expected = scores["rougeL"].fmeasure
    assert points("rouge", answer, references) == pytest.approx(100 * expected)


@pytest.mark.parametrize("text", ["मैं आज स्कूल गया", "วันนี้ฉันไปโรงเรียน", "Я ходил в школу"])
def test_rouge_in_any_script(text):
    opening = text[:6]
    assert points("rouge", text, [text]) == 100
    assert 0 < points("rouge", opening, [text]) < 100
