"""The labels that a model would give without its prompts' tilt, from answers in hand.

Offsets must not come from the item that they are tried on. Leaving out one item at a
time is no cure: the rest then hold too few of its class, which counts against it. So
the items are dealt into folds that each hold the classes in proportion.

Where one class is far commoner, a prompt has no tilt if it favours no label, and none
if it favours the common one as much as it should. Moving everyone from the first to the
second helps the least accurate most, and so narrows a gap that no tilt made. So both
are tried, and the one that is nearer to what the model did is kept.
"""

from collections.abc import Hashable, Sequence

import numpy as np

from promptdial.stats.label_bias import best_labels, label_offsets

_FOLDS = 5
_FEWEST_ITEMS = 8
_FEWEST_OF_A_CLASS = 2
# A label that none of these items has is rare, and not impossible.
_IMAGINARY_ITEMS_OF_A_CLASS = 0.5
# The largest class is far commoner if it is so many times the smallest.
_FAR_COMMONER = 1.5
# The offsets are worked out in double precision, so not for everyone at once.
_VALUES_AT_ONCE = 1_000_000


def has_enough_items(classes: np.ndarray, labels: int) -> bool:
    """Whether a tilt can be told from the right answers, on items of these classes."""
    sizes = np.bincount(classes, minlength=labels)
    learnable_classes = np.count_nonzero(sizes >= _FEWEST_OF_A_CLASS)
    needed = max(_FEWEST_ITEMS, _FEWEST_OF_A_CLASS * labels)
    return bool(learnable_classes > 1 and len(classes) >= needed)


def untilted_labels(
    logprobs: np.ndarray, classes: np.ndarray, contents: Sequence[Hashable]
) -> np.ndarray:
    """The best label [prompts, items], by offsets from each prompt's other items.

    `logprobs` and `classes` are as for `label_offsets`. Items with equal `contents` are
    copies, and so are not used for one another.
    """
    labels = logprobs.shape[-1]
    sizes = np.bincount(classes, minlength=labels) + _IMAGINARY_ITEMS_OF_A_CLASS
    folds = _folds(classes, contents)
    by_shares = _best_by_folds(logprobs, classes, folds, sizes / sizes.sum())
    if sizes.max() < _FAR_COMMONER * sizes.min():
        return by_shares

    evenly = _best_by_folds(logprobs, classes, folds, np.full(labels, 1 / labels))
    given = best_labels(logprobs, np.zeros(labels))
    return min(by_shares, evenly, key=lambda best: np.count_nonzero(best != given))


def _best_by_folds(
    logprobs: np.ndarray, classes: np.ndarray, folds: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    prompts, items, labels = logprobs.shape
    best = np.zeros((prompts, items), int)
    step = max(1, _VALUES_AT_ONCE // (items * labels))
    for start in range(0, prompts, step):
        rows = slice(start, start + step)
        for fold in np.unique(folds):
            held = folds == fold
            offsets = label_offsets(logprobs[rows, ~held], classes[~held], shares)
            best[rows, held] = best_labels(logprobs[rows, held], offsets)
    return best


def _folds(classes: np.ndarray, contents: Sequence[Hashable]) -> np.ndarray:
    """Deals out the items like cards, one class after another."""
    fold_of: dict[Hashable, int] = {}
    for item in np.argsort(classes, kind="stable"):
        fold_of.setdefault(contents[item], len(fold_of) % _FOLDS)
    return np.array([fold_of[content] for content in contents])
