"""How a prompt tilts a model towards some labels, and the offsets that undo it.

A user's service imports this, so it needs NumPy alone.
"""

import numpy as np
from numpy.typing import ArrayLike

# A label that a server did not list is put so far below the least likely that it did.
_BELOW_THE_LISTED = 1.0
_TINY = 1e-9


def label_offsets(
    logprobs: ArrayLike, classes: ArrayLike, shares: ArrayLike
) -> np.ndarray:
    """What to add to each label's log-probability, as [..., labels].

    `logprobs` is [..., items, labels], with -inf for a label that a server did not list
    and a row of NaN for a call that failed. `classes` holds the place of each item's
    right label, and `shares` how common each class really is. Give the result to
    `best_labels`. A prompt with nothing to learn from gets zeros.
    """
    scores = _relative(logprobs)
    labels = scores.shape[-1]
    answered = ~np.isnan(scores[..., :1])
    scores = np.nan_to_num(scores)
    is_right = np.eye(labels)[np.asarray(classes, int)] * answered
    counts = is_right.sum(axis=-2, keepdims=True)
    weights = (is_right / np.maximum(counts, 1)).sum(axis=-1, keepdims=True)
    weights /= np.maximum(weights.sum(axis=-2, keepdims=True), _TINY)

    tilt = (weights * scores).sum(axis=-2, keepdims=True)
    untilted = scores - tilt
    spread = np.sqrt((weights * untilted**2).sum(axis=-2).mean(axis=-1, keepdims=True))
    prior = np.log(np.maximum(np.asarray(shares, float), _TINY))
    offsets = spread * (prior - prior.mean()) - tilt[..., 0, :]
    return np.asarray(offsets)


def best_labels(logprobs: ArrayLike, offsets: ArrayLike) -> np.ndarray:
    """The place of each answer's best label after the offsets, as [..., items].

    `logprobs` is [..., items, labels], and `offsets` is [..., labels].
    """
    scores = _relative(logprobs) + np.asarray(offsets, float)[..., np.newaxis, :]
    return np.asarray(np.nan_to_num(scores).argmax(axis=-1))


def _relative(logprobs: ArrayLike) -> np.ndarray:
    """Each label's log-probability less its answer's mean. NaN if none is known."""
    logprobs = np.asarray(logprobs, float)
    is_listed = np.isfinite(logprobs)
    lowest = np.where(is_listed, logprobs, np.inf).min(axis=-1, keepdims=True)
    lowest[np.isinf(lowest)] = np.nan
    filled = np.where(is_listed, logprobs, lowest - _BELOW_THE_LISTED)
    return np.asarray(filled - filled.mean(axis=-1, keepdims=True))
