"""Each metric against its reference library."""

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz import fuzz
from rouge_score.rouge_scorer import RougeScorer
from sklearn.metrics import accuracy_score, f1_score

from promptdial.core.records import Dataset, Item, Task
from promptdial.scoring.metrics import metric_for

SENTENCE = st.lists(st.sampled_from(["the", "Cat", "sat", "on", "a", "mat", ",", "12"]), min_size=1, max_size=9).map(
    " ".join
)


def points(name, answers, references, language=None, labels=(), **options):
    items = tuple(Item({}, (one,) if isinstance(one, str) else tuple(one)) for one in references)
    metric = metric_for(Task("t", "", name, options, labels=labels), Dataset("d", items, language))
    counts = [metric.failure(item) if text is None else metric.counts(text, item) for text, item in zip(answers, items)]
    return metric.points(np.sum(counts, axis=0))


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["a", "b", "c", None])), min_size=1, max_size=20))
def test_accuracy_and_macro_f1(pairs):
    truth, answers = zip(*pairs)
    said, seen = [one or "-" for one in answers], sorted({*truth, *answers} - {None})
    assert points("accuracy", answers, truth, labels=tuple("abc")) == pytest.approx(100 * accuracy_score(truth, said))
    expected = f1_score(truth, said, labels=seen, average="macro", zero_division=0)
    assert points("f1", answers, truth, labels=tuple("abc")) == pytest.approx(100 * expected)


@given(st.lists(st.tuples(SENTENCE | st.none(), SENTENCE, SENTENCE), min_size=1, max_size=6))
def test_corpus_bleu_and_chrf(rows):
    answers, *references = map(list, zip(*rows))
    for name, reference in (("bleu", sacrebleu.corpus_bleu), ("chrf", sacrebleu.corpus_chrf)):
        expected = reference([one or "" for one in answers], references).score
        assert points(name, answers, list(zip(*references))) == pytest.approx(expected)


@pytest.mark.parametrize("language", ["zho_Hans", None])
def test_bleu_picks_its_tokeniser_by_language_or_script(language):
    assert points("bleu", ["我今天早上去了学校"], ["我今天上午去了学校"], language) == pytest.approx(44.63, abs=0.01)
    assert points(
        "bleu", ["今日は学校に行きました"], ["今日は学校に行きました"], language and "jpn_Jpan"
    ) == pytest.approx(100)


@given(SENTENCE, st.lists(SENTENCE, min_size=1, max_size=3))
def test_rouge_l(answer, references):
    expected = RougeScorer(["rougeL"]).score_multi(references, answer)["rougeL"].fmeasure
    assert points("rouge", [answer], [references]) == pytest.approx(100 * expected)


@pytest.mark.parametrize("text", ["मैं आज स्कूल गया", "วันนี้ฉันไปโรงเรียน", "Я ходил в школу"])
def test_rouge_in_any_script(text):
    assert points("rouge", [text], [text]) == 100 > points("rouge", [text[:6]], [text]) > 0


@pytest.mark.parametrize("name", ["bleu", "chrf", "rouge"])
def test_the_authors_best_line_is_an_option(name):
    answer, reference = "Here you are:\nthe cat sat on a mat", "the cat sat on a mat"
    assert (
        points(name, [answer], [reference]) < points(name, [answer], [reference], best_line=True) == pytest.approx(100)
    )


@pytest.mark.parametrize(
    ("name", "answer", "references", "options", "expected"),
    [
        ("or_custom", "It was in 1932.", ["1980", "1932"], {}, 100),
        ("or_custom", "It was in 1933.", ["1932"], {}, 0),
        ("or_custom", "The FINAL score", ["NA"], {}, 0),
        ("or_custom", "The passage does not say.", ["NA"], {}, 100),
        ("or_custom", "a lemon", ["melon"], {"match": "partial_ratio"}, fuzz.partial_ratio("a lemon", "melon")),
        ("and_custom", "Barley and rye", ["barley", "oats"], {}, 50),
        ("requirement_checker", "The Anchor drifts by", ["5", "anchor", "drift", "by"], {}, 50),
        ("requirement_checker", "The Anchor drifts by", ["4", "drift"], {"match": "substring"}, 100),
        ("requirement_checker", "The Anchor drifts by", ["5", "anchor"], {"rules": "all"}, 0),
        ("exact", "The Hague.", ["hague"], {}, 100),
        ("exact", "The Hague.", ["hague"], {"normalize": False}, 0),
        *(("exact", a, [b], {}, 0) for a, b in [("-3", "3"), ("O-", "O+"), ("C#", "C++"), ("1/2", "1.2"), (".5", "5")]),
        ("exact", "**Answer:** 1000", ["1,000"], {}, 100),
        ("numeric", "About 3.1", ["3"], {"tolerance": 0.2}, 100),
        ("duration", "90 minutes", ["1 hour", "2 hours"], {}, 100),
    ],
)
def test_metrics_with_no_library(name, answer, references, options, expected):
    assert points(name, [answer], [references], **options) == pytest.approx(expected)
