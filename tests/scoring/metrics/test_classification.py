"""Accuracy and macro-F1, against scikit-learn."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from metric_points import corpus_points
from sklearn.metrics import accuracy_score, f1_score

LABELS = ("a", "b", "c")
TRUE_LABEL = st.sampled_from(LABELS)
LABEL_OR_FAILURE = st.sampled_from([*LABELS, None])
TRUTH_AND_ANSWER = st.tuples(TRUE_LABEL, LABEL_OR_FAILURE)
TRUTHS_AND_ANSWERS = st.lists(TRUTH_AND_ANSWER, min_size=1, max_size=20)


def our_points(name, truths, answers):
    references = [[truth] for truth in truths]
    return corpus_points(name, answers, references, labels=LABELS)


def as_predictions(answers):
    """scikit-learn has no failures, so each becomes a label that is never true."""
    return ["-" if answer is None else answer for answer in answers]


@given(TRUTHS_AND_ANSWERS)
def test_accuracy(pairs):
    truths, answers = zip(*pairs)
    expected = accuracy_score(truths, as_predictions(answers))
    assert our_points("accuracy", truths, answers) == pytest.approx(100 * expected)


@given(TRUTHS_AND_ANSWERS)
def test_macro_f1(pairs):
    truths, answers = zip(*pairs)
    labels_seen = [label for label in LABELS if label in truths + answers]
    expected = f1_score(
        truths,
        as_predictions(answers),
        labels=labels_seen,
        average="macro",
        zero_division=0,
    )
    assert our_points("f1", truths, answers) == pytest.approx(100 * expected)
