"""How a prompt tilts a model towards some labels, and the offsets that undo it.

A label's log-probability is taken to be the prompt's tilt towards it, plus a lead if it
is the right label, plus noise. Where some classes are commoner, some tilt towards them
is right: a little for the best macro-F1, and more for the best accuracy, the more so
the weaker the lead. The offsets move a prompt to the nearest tilt between those two,
which raises both scores. benchmarks/label_bias.py measures this.

A user's service imports this module, so it needs NumPy alone.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

# With fewer answers, a tilt cannot be told from the items' own differences.
FEWEST_ITEMS = 4

# Servers write a number such as -9999 for a token that they rule out.
_RULED_OUT = -500.0
# A label that a server did not list is put so far below the lowest that it did.
_BELOW_THE_LISTED = 1.0
# The weight on the log shares that gives about the best macro-F1 is
# `_F1_WEIGHT / hypot(strength, _F1_KNEE)`. It has each label given about as often as it
# is right. These constants and the next two were chosen by simulation.
_F1_WEIGHT = 0.9
_F1_KNEE = 1.4
_LEAST_STRENGTH = 1 / 6
# Offsets are dropped if their squares sum to less than so many times what luck gives.
_TIMES_LUCK = 1.5
_TINY = 1e-9


class _Fit(NamedTuple):
    """Each array is [prompts, 1], but for `tilt`, which is [prompts, labels]."""

    tilt: np.ndarray
    noise: np.ndarray  # its standard deviation
    strength: np.ndarray  # the right label's lead, in units of the noise
    strength_error: np.ndarray
    tilt_error: np.ndarray  # the expected sum of the squared errors of `tilt`
    is_known: np.ndarray  # whether there were enough answers, from enough classes


def label_offsets(
    logprobs: ArrayLike, classes: ArrayLike, shares: ArrayLike
) -> np.ndarray:
    """What to add to each label's log-probability, as [..., labels].

    `logprobs` is [..., items, labels], with -inf for a label that a server did not list
    and a row of NaN for a call that failed. `classes` holds the place of each item's
    right label, and `shares` how common each class really is. Give the result to
    `best_labels`. A prompt with no clear tilt, or with too few answers, gets zeros.
    """
    logprobs = np.asarray(logprobs, float)
    shares = np.asarray(shares, float)
    *leading, items, labels = logprobs.shape
    occurs = shares > 0
    if items < FEWEST_ITEMS or occurs.sum() < 2:
        return np.zeros((*leading, labels))

    by_prompt = logprobs.reshape(-1, items, labels)[..., occurs]
    is_right = np.eye(labels)[np.asarray(classes, int)][:, occurs]
    fit = _fitted(by_prompt, is_right)
    wanted = _nearest_good_tilt(fit, shares[occurs])
    found = _less_luck(wanted - fit.tilt, fit.tilt_error)
    found = np.where(fit.is_known, found, 0.0)

    # A label that is never right must not gain on any other.
    offsets = np.repeat(found.min(axis=-1, keepdims=True), labels, axis=-1)
    offsets[:, occurs] = found
    return offsets.reshape(*leading, labels)


def best_labels(logprobs: ArrayLike, offsets: ArrayLike) -> np.ndarray:
    """The place of each answer's best label after the offsets, as [..., items].

    `logprobs` is [..., items, labels], and `offsets` is [..., labels]. No offset makes
    up for a label's not being listed.
    """
    logprobs = np.asarray(logprobs, float)
    scores = logprobs + np.asarray(offsets, float)[..., np.newaxis, :]
    return np.asarray(np.where(np.isnan(scores), -np.inf, scores).argmax(axis=-1))


def _fitted(logprobs: np.ndarray, is_right: np.ndarray) -> _Fit:
    """Least squares. The arguments are [prompts, items, labels] and [items, labels]."""
    labels = logprobs.shape[-1]
    is_listed = logprobs > _RULED_OUT
    answered = is_listed.any(axis=-1, keepdims=True)
    answers = answered.sum(axis=1)
    divisor = np.maximum(answers, 1)

    lowest = np.where(is_listed, logprobs, 0.0).min(axis=(1, 2), keepdims=True)
    filled = np.where(is_listed, logprobs, lowest - _BELOW_THE_LISTED)
    scores = _centred(filled) * answered
    rightness = _centred(is_right) * answered
    mean_score = scores.sum(axis=1) / divisor
    mean_rightness = rightness.sum(axis=1) / divisor
    scores -= mean_score[:, np.newaxis] * answered
    rightness -= mean_rightness[:, np.newaxis] * answered

    # It is 0 if every answer is of one class, and then a lead would look like a tilt.
    contrast = _total(rightness**2)
    is_known = (answers >= FEWEST_ITEMS) & (contrast > _TINY)
    contrast = np.maximum(contrast, _TINY)
    lead = _total(scores * rightness) / contrast
    residuals = scores - lead[..., np.newaxis] * rightness
    freedom = np.maximum((answers - 1) * (labels - 1) - 1, 1)
    noise = np.maximum(np.sqrt(_total(residuals**2) / freedom), _TINY)

    imbalance = (mean_rightness**2).sum(axis=-1, keepdims=True)
    return _Fit(
        tilt=mean_score - lead * mean_rightness,
        noise=noise,
        strength=np.maximum(lead / noise, 0),
        strength_error=1 / np.sqrt(contrast),
        tilt_error=noise**2 * ((labels - 1) / divisor + imbalance / contrast),
        is_known=is_known,
    )


def _nearest_good_tilt(fit: _Fit, shares: np.ndarray) -> np.ndarray:
    """The multiple of the log shares that is nearest to each prompt's own tilt.

    It is kept between the multiples that are best for macro-F1 and for accuracy.
    """
    prior = _centred(np.log(shares))
    own_weight = fit.tilt @ prior[:, np.newaxis] / max(prior @ prior, _TINY)

    for_f1 = fit.noise * _F1_WEIGHT / np.hypot(fit.strength, _F1_KNEE)
    # Bayes' rule. An overrated model would lose accuracy, so its strength is doubted.
    sure_strength = np.maximum(fit.strength - fit.strength_error, _LEAST_STRENGTH)
    for_accuracy = fit.noise / sure_strength
    return np.asarray(np.clip(own_weight, for_f1, for_accuracy) * prior)


def _less_luck(offsets: np.ndarray, by_luck: np.ndarray) -> np.ndarray:
    """Shrinks offsets by the share of them that the choice of items could explain."""
    size = (offsets**2).sum(axis=-1, keepdims=True)
    share_kept = 1 - _TIMES_LUCK * by_luck / np.maximum(size, _TINY**2)
    return np.asarray(offsets * np.maximum(share_kept, 0))


def _centred(values: np.ndarray) -> np.ndarray:
    """Only the differences between labels matter."""
    return np.asarray(values - values.mean(axis=-1, keepdims=True))


def _total(values: np.ndarray) -> np.ndarray:
    """From [prompts, items, labels] to [prompts, 1]."""
    return np.asarray(values.sum(axis=(1, 2))[:, np.newaxis])
