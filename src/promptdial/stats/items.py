"""Statistics of scores on single items.

They tell how many items a study needs, and how much the prompt matters.
"""

import math
from typing import NamedTuple

import numpy as np

from promptdial.stats.moments import count_known, known_mean

# The items that are run first, to learn how many are needed.
PILOT_ITEMS = 50

# An interval that is 10% wider has 1.1 x 1.1 times the variance.
_ALLOWED_VARIANCE_RATIO = 1.21
_ALLOWED_VARIANCE_RISE = 0.21


class VarianceParts(NamedTuple):
    """The two reasons why people's scores on an item differ, each as a variance."""

    person: float  # lasting differences between people
    noise: float  # what neither the person nor the item explains


def variance_parts(points: np.ndarray) -> VarianceParts:
    """Splits the variation in scores [people, items] between people and noise.

    More items average the noise away, but only more people help with the rest. Pass
    both parts to `items_needed`.

    The method fits person + item, after a missing score is replaced by its item's mean.
    """
    filled = _with_item_means_for_missing(points)
    people, items = filled.shape
    if people < 2 or items < 2:
        return VarianceParts(person=0.0, noise=0.0)

    person_means = filled.mean(axis=1)
    item_means = filled.mean(axis=0)
    grand_mean = filled.mean()
    residuals = filled - item_means - person_means[:, None] + grand_mean
    squares = np.sum(residuals**2)
    df = (people - 1) * (items - 1)
    noise = float(squares / df)

    # People's means would differ through noise alone, so that much is taken off.
    between_means = float(person_means.var(ddof=1))
    person = max(0.0, between_means - noise / items)
    return VarianceParts(person=person, noise=noise)


def _with_item_means_for_missing(points: np.ndarray) -> np.ndarray:
    item_means = np.nan_to_num(known_mean(points))
    missing = np.isnan(points)
    filled = np.where(missing, item_means, points)
    return filled.astype(float)


def items_needed(person: float, noise: float, pool: int) -> int:
    """How many items make a gap's interval only 10% wider than all `pool` items do.

    Run that many, and save the other calls. `person` and `noise` come from
    `variance_parts` on a pilot.

    It solves person + noise / items = 1.21 x (person + noise / pool).
    """
    if noise == 0:
        return 0
    room_from_people = _ALLOWED_VARIANCE_RISE * person
    room_from_pool = _ALLOWED_VARIANCE_RATIO * noise / pool
    room_for_noise = room_from_people + room_from_pool
    items = math.ceil(noise / room_for_noise)
    return min(pool, items)


def widening(person: float, noise: float, items: int, pool: int) -> float:
    """How much wider a gap's interval is with `items` items than with all `pool`.

    0.1 means 10% wider.
    """
    if noise == 0:
        return 0.0
    with_subset = person + noise / items
    with_pool = person + noise / pool
    return math.sqrt(with_subset / with_pool) - 1


def prompt_sensi_score(points: np.ndarray) -> float:
    """By how many points two prompts' scores on the same item differ, on average.

    It is 0 if the wording never matters, and NaN if no item has two scores. Use it to
    compare models or datasets, whatever the groups.

    It is Zhuo et al.'s PromptSensiScore for scores [prompts, items]: for each item the
    mean absolute difference over pairs of prompts, and then the mean over items.
    """
    n = count_known(points)  # [items]
    has_pair = n > 1
    if not has_pair.any():
        return math.nan

    # Sorting saves forming the pairs. In an item's total, each score is added once for
    # every score below it, and taken off once for every score above it.
    ascending = np.sort(points.astype(float), axis=0)  # missing scores come last
    count_below = np.arange(len(points))[:, None]
    count_above = n - 1 - count_below
    weighted = ascending * (count_below - count_above)
    totals = np.nansum(weighted, axis=0)
    pairs = n * (n - 1) / 2
    mean_differences = totals[has_pair] / pairs[has_pair]
    return float(mean_differences.mean())


def posix(logprobs: np.ndarray, lengths: np.ndarray) -> float:
    """How much rewording a prompt changes the likelihood of a reply, in nats a token.

    It is 0 if rewording never does. It needs no right answers, so use it to compare
    models on any request.

    It is Chatterjee et al.'s POSIX. `logprobs[i, j]` is the log-probability of prompt
    j's greedy reply after prompt i, and `lengths[j]` counts that reply's tokens. POSIX
    is the mean, over prompts i and j that differ, of |logprobs[i, j] - logprobs[j, j]|
    / lengths[j].
    """
    prompts = len(logprobs)
    after_same_prompt = np.diag(logprobs)
    change = np.abs(logprobs - after_same_prompt)
    change_per_token = change / lengths
    ordered_pairs = prompts * (prompts - 1)
    return float(change_per_token.sum() / ordered_pairs)
