"""BLEU and chrF, against sacrebleu's public scores.

These tests guard the private methods that chrF calls.
"""

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from metric_points import corpus_points, points
from strategies import SENTENCES

from promptdial.core.records import Dataset, Item, Task
from promptdial.scoring.metrics import metric_for

ANSWER_AND_TWO_REFERENCES = st.tuples(SENTENCES | st.none(), SENTENCES, SENTENCES)


@pytest.mark.parametrize(
    ("name", "public_score"),
    [
        ("bleu", sacrebleu.corpus_bleu),
        ("chrf", sacrebleu.corpus_chrf),
    ],
)
@given(rows=st.lists(ANSWER_AND_TWO_REFERENCES, min_size=1, max_size=6))
def test_the_score_of_a_corpus(name, public_score, rows):
    answers, first_references, second_references = zip(*rows)
    hypotheses = ["" if answer is None else answer for answer in answers]
    expected = public_score(hypotheses, [first_references, second_references])

    references_by_item = zip(first_references, second_references)
    score = corpus_points(name, answers, references_by_item)
    assert score == pytest.approx(expected.score)


@pytest.mark.parametrize(
    ("name", "public_score"),
    [
        ("bleu", sacrebleu.sentence_bleu),
        ("chrf", sacrebleu.sentence_chrf),
    ],
)
@given(answer=SENTENCES, references=st.tuples(SENTENCES, SENTENCES))
def test_the_score_of_one_item(name, public_score, answer, references):
    item = Item(values={}, references=references)
    task = Task(name="task", ask="", metric=name)
    metric = metric_for(task, Dataset("dataset", (item,)))
    counts = metric.counts(answer, item)
    expected = public_score(answer, references)
    assert metric.item_points(counts) == pytest.approx(expected.score)


@pytest.mark.parametrize("language", ["zho_Hans", None])
def test_bleu_knows_chinese_by_its_language_or_its_script(language):
    answer = "我今天早上去了学校"
    reference = "我今天上午去了学校"
    score = points("bleu", answer, [reference], language=language)
    assert score == pytest.approx(44.63, abs=0.01)


@pytest.mark.parametrize("language", ["jpn_Jpan", None])
def test_bleu_knows_japanese_by_its_language_or_its_script(language):
    sentence = "今日は学校に行きました"
    assert points("bleu", sentence, [sentence], language=language) == pytest.approx(100)
