"""The offsets that undo a prompt's tilt towards some labels."""

import numpy as np

from promptdial.stats.label_bias import best_labels, label_offsets


def test_each_prompt_loses_its_own_tilt():
    classes = np.tile([0, 1, 2], 5)
    tilts = np.array([[[6.0, 0, 0]], [[0, 0, 9.0]]])
    noise = np.random.default_rng(0).normal(0, 0.1, (2, 15, 3))
    logprobs = 2 * np.eye(3)[classes] + tilts + noise - 12

    offsets = label_offsets(logprobs, classes, [1 / 3] * 3)

    assert (logprobs.argmax(axis=-1) == [[0], [2]]).all()
    assert (best_labels(logprobs, offsets) == classes).all()
