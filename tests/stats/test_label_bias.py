"""The offsets that undo a prompt's tilt towards some labels."""

import numpy as np
import pytest

from promptdial.stats.label_bias import best_labels, label_offsets

PROMPTS = 150
BALANCED = np.arange(16) % 2


def simulated(rng, classes, lead, tilt):
    labels = len(tilt)
    noise = rng.standard_normal((PROMPTS, len(classes), labels))
    return lead * np.eye(labels)[classes] + np.asarray(tilt) + noise - 30


def accuracy_and_f1(given, classes):
    f1_by_label = []
    for label in np.unique(classes):
        hits = ((given == label) & (classes == label)).sum(axis=-1)
        appearances = (given == label).sum(axis=-1) + (classes == label).sum()
        f1_by_label.append(2 * hits / appearances)
    return 100 * np.array([(given == classes).mean(), np.mean(f1_by_label)])


def before_and_after(counts, lead, tilt):
    rng = np.random.default_rng(0)
    shares = np.array(counts) / sum(counts)
    taught = np.arange(16) % len(counts)
    scored = np.repeat(np.arange(len(counts)), counts)
    offsets = label_offsets(simulated(rng, taught, lead, tilt), taught, shares)
    logprobs = simulated(rng, scored, lead, tilt)
    before = accuracy_and_f1(logprobs.argmax(axis=-1), scored)
    return before, accuracy_and_f1(best_labels(logprobs, offsets), scored)


def test_each_prompt_loses_its_own_tilt():
    classes = np.tile([0, 1, 2], 5)
    tilts = np.array([[[6.0, 0, 0]], [[0, 0, 9.0]]])
    logprobs = 2 * np.eye(3)[classes] + tilts - 12

    offsets = label_offsets(logprobs, classes, [1 / 3] * 3)

    assert offsets == pytest.approx(np.array([[-4, 2, 2], [3, 3, -6]]))
    assert (best_labels(logprobs, offsets) == classes).all()


@pytest.mark.parametrize("counts", [(180, 20), (180, 8, 6, 6)])
@pytest.mark.parametrize("lead", [0.4, 1, 3])
@pytest.mark.parametrize("leaning", [0, 1, 3])
def test_rare_classes_come_to_no_harm_by_either_score(counts, lead, leaning):
    # With a leaning of 1, the model follows Bayes' rule, and accuracy cannot rise.
    tilt = leaning * np.log(counts) / lead
    before, after = before_and_after(counts, lead, tilt)
    assert (after > before - 1).all()


@pytest.mark.parametrize("tilt", [(5, 0), (0, 5)])
def test_a_tilt_either_way_is_mended_where_one_class_is_rare(tilt):
    before, (accuracy, f1) = before_and_after((180, 20), 3, tilt)
    assert before[1] < 60
    assert accuracy > 98
    assert f1 > 95


def test_failed_calls_count_as_if_they_had_not_been_made():
    logprobs = simulated(np.random.default_rng(1), BALANCED, 2, (3, 0))
    expected = label_offsets(logprobs[:, 5:], BALANCED[5:], [0.7, 0.3])
    logprobs[:, :5] = np.nan
    assert label_offsets(logprobs, BALANCED, [0.7, 0.3]) == pytest.approx(expected)


@pytest.mark.parametrize("failed", [slice(None), slice(3, None), slice(0, None, 2)])
def test_too_few_answers_or_classes_give_no_offsets(failed):
    logprobs = simulated(np.random.default_rng(1), BALANCED, 2, (3, 0))
    logprobs[:, failed] = np.nan
    assert not label_offsets(logprobs, BALANCED, [0.5, 0.5]).any()


@pytest.mark.parametrize("unlisted", [-np.inf, -9999.0])
def test_a_label_that_is_listed_only_when_it_is_right_is_chosen_then(unlisted):
    logprobs = np.array([[-0.1, unlisted], [-0.2, -4.0]])[BALANCED]
    offsets = label_offsets(logprobs, BALANCED, [0.5, 0.5])
    assert (best_labels(logprobs, offsets) == BALANCED).all()


def test_a_label_that_is_never_right_gains_on_no_other():
    logprobs = simulated(np.random.default_rng(1), BALANCED, 2, (3, 0, -9))
    offsets = label_offsets(logprobs, BALANCED, [0.5, 0.5, 0])
    assert (offsets[:, 2] <= offsets.min(axis=1)).all()


def test_a_class_with_no_item_is_not_mistaken_for_a_tilt():
    logprobs = 2 * np.eye(3)[BALANCED] - 5
    offsets = label_offsets(logprobs, BALANCED, [1 / 3] * 3)
    assert offsets == pytest.approx(np.zeros(3), abs=1e-6)
