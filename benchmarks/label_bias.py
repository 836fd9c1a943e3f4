"""What calibration does to accuracy and macro-F1, beside two simpler methods.

With no argument it simulates prompts. Given a study that has been run with likelihoods,
it uses that study's stored answers: it draws calibration items from them again and
again, scores the rest, and weights the classes to make each in turn the commonest.

python benchmarks/label_bias.py [STUDY]
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from promptdial.stats.label_bias import best_labels, label_offsets
from promptdial.study.study import Study
from promptdial.workflows.answers.source import stored_answers

PROMPTS = 500
CALIBRATION_ITEMS = 16
SCORED_ITEMS = 400
DRAWS = 50
SHARES = (
    (0.5, 0.5),
    (0.7, 0.3),
    (0.9, 0.1),
    (0.25, 0.25, 0.25, 0.25),
    (0.55, 0.25, 0.15, 0.05),
    (0.9, 0.04, 0.03, 0.03),
)
# The right label's lead over the noise. With two even classes and no tilt, a model is
# then right in 61%, 74%, 87% and 98% of its answers.
STRENGTHS = (0.4, 0.9, 1.6, 2.8)
TILTS = ("none", "by Bayes' rule", "to the rarest", "to the commonest", "at random")
NOISES = ("normal", "heavy tails", "always sure")


class Answers(NamedTuple):
    logprobs: np.ndarray  # [prompts, items, labels]
    classes: np.ndarray  # [items]


def no_offsets(taught: Answers, shares: np.ndarray) -> np.ndarray:
    return np.zeros_like(taught.logprobs[:, 0])


def batch(taught: Answers, shares: np.ndarray) -> np.ndarray:
    return np.asarray(-taught.logprobs.mean(axis=1))


def batch_and_prior(taught: Answers, shares: np.ndarray) -> np.ndarray:
    return np.asarray(batch(taught, shares) + np.log(shares))


def ours(taught: Answers, shares: np.ndarray) -> np.ndarray:
    return label_offsets(taught.logprobs, taught.classes, shares)


METHODS = (no_offsets, batch, batch_and_prior, ours)


def scores(given: np.ndarray, classes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """[accuracy or macro-F1, prompts], with the classes weighted to these shares."""
    one_hot = np.eye(len(shares))
    weights = one_hot[classes] * shares / np.bincount(classes)
    confusion = weights.T @ one_hot[given]  # [prompts, right label, given label]
    hits = np.diagonal(confusion, axis1=1, axis2=2)
    f1_by_label = 2 * hits / (confusion.sum(axis=1) + confusion.sum(axis=2))
    return 100 * np.array([hits.sum(axis=1), f1_by_label.mean(axis=1)])


def by_method(taught: Answers, scored: Answers, shares: np.ndarray) -> np.ndarray:
    """[methods, accuracy or macro-F1, prompts]."""
    results = []
    for method in METHODS:
        given = best_labels(scored.logprobs, method(taught, shares))
        results.append(scores(given, scored.classes, shares))
    return np.array(results)


def untilted(
    rng: np.random.Generator, items: int, labels: int, strength: float, noise: str
) -> Answers:
    classes = np.arange(items) % labels
    shape = (PROMPTS, items, labels)
    lead = strength * np.eye(labels)[classes]
    if noise == "heavy tails":
        return Answers(lead + rng.standard_t(3, shape) / 1.4, classes)
    logprobs = lead + rng.standard_normal(shape)
    if noise == "always sure":  # as much so when it is wrong
        sureness = 3 * np.eye(labels)[logprobs.argmax(axis=-1)]
        logprobs = sureness + 0.2 * rng.standard_normal(shape)
    return Answers(logprobs, classes)


def tilt_of(
    rng: np.random.Generator, tilt: str, shares: np.ndarray, strength: float
) -> np.ndarray:
    one_hot = np.eye(len(shares))
    return {
        "none": np.zeros_like(shares),
        "by Bayes' rule": np.log(shares) / strength,
        "to the rarest": 2.5 * one_hot[-1],
        "to the commonest": 4 * one_hot[0],
        "at random": rng.normal(0, 1.5, (PROMPTS, 1, len(shares))),
    }[tilt]


def changes(
    rng: np.random.Generator, shares: np.ndarray, noise: str
) -> Iterator[np.ndarray]:
    """For each strength and tilt, the mean change as [methods, accuracy or F1]."""
    for strength, kind in product(STRENGTHS, TILTS):
        tilt = tilt_of(rng, kind, shares, strength)
        taught, scored = (
            untilted(rng, items, len(shares), strength, noise)
            for items in (CALIBRATION_ITEMS, SCORED_ITEMS)
        )
        taught.logprobs[:] += tilt
        scored.logprobs[:] += tilt
        means = by_method(taught, scored, shares).mean(axis=-1)
        yield means - means[0]


def simulate() -> None:
    rng = np.random.default_rng(2027)
    print("Changes in accuracy and F1: the mean of all settings, and the worst setting")
    for noise, shares in product(NOISES, SHARES):
        print(f"{noise}, shares {shares}")
        by_setting = np.array(list(changes(rng, np.array(shares), noise)))
        for place, method in enumerate(METHODS[1:], start=1):
            mean = pair(by_setting[:, place].mean(axis=0))
            worst = pair(by_setting[:, place].min(axis=0))
            print(f"  {method.__name__:16} mean {mean}   worst {worst}")


def stored(path: str) -> Answers:
    """The first dataset's likelihoods, as shares of all the labels'."""
    with Study.from_file(path) as study:
        block = stored_answers(study).blocks[0]
        rows = list(block.rows())
    labels = list(rows[0].probabilities)
    probabilities = [list(row.probabilities.values()) for row in rows]
    shape = (len(block.people), len(block.items), len(labels))
    classes = [labels.index(row.expected) for row in rows[: len(block.items)]]
    return Answers(np.log(probabilities).reshape(shape), np.array(classes))


def split(rng: np.random.Generator, answers: Answers) -> tuple[Answers, Answers]:
    """Calibration items, as many of each class, and the rest."""
    logprobs, classes = answers
    labels = logprobs.shape[-1]
    is_taught = np.zeros(len(classes), bool)
    for label in range(labels):
        of_class = rng.permutation(np.flatnonzero(classes == label))
        is_taught[of_class[: CALIBRATION_ITEMS // labels]] = True
    return (
        Answers(logprobs[:, is_taught], classes[is_taught]),
        Answers(logprobs[:, ~is_taught], classes[~is_taught]),
    )


def resample(path: str) -> None:
    rng = np.random.default_rng(2027)
    answers = stored(path)
    labels = answers.logprobs.shape[-1]
    splits = [split(rng, answers) for _ in range(DRAWS)]
    uneven = np.where(np.eye(labels), 0.9, 0.1 / (labels - 1))
    print("Accuracy and F1: the mean of the prompts, and the SD between them")
    for shares in (np.full(labels, 1 / labels), *uneven):
        print(f"shares {shares.round(2)}")
        by_draw = np.array([by_method(*halves, shares) for halves in splits])
        means = by_draw.mean(axis=(0, -1))
        spreads = by_draw.std(axis=-1, ddof=1).mean(axis=0)
        for method, mean, spread in zip(METHODS, means, spreads):
            print(f"  {method.__name__:16} mean {pair(mean)}   SD {pair(spread)}")


def pair(values: Sequence[float]) -> str:
    return " ".join(f"{value:5.1f}" for value in values)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?")
    study_path = parser.parse_args().study
    if study_path:
        resample(study_path)
    else:
        simulate()
