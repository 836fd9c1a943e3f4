"""Statistics of scores on single items: how many items a study needs, and how much the prompt matters."""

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
    """The two reasons why people's scores on an item differ, each as a variance in squared points."""

    person: float  # lasting differences between people
    noise: float  # what neither the person nor the item explains


def variance_parts(points: np.ndarray) -> VarianceParts:
    """How much of the variation in scores [people, items] belongs to people, and how much is noise.

    More items average the noise away, but only more people help with the rest. Pass both parts to `items_needed`.
    The method fits person + item, after a missing score is replaced by its item's mean.
    """
    item_means = np.nan_to_num(known_mean(points))
    filled = np.where(np.isnan(points), item_means, points).astype(float)
    people, items = filled.shape
    if people < 2 or items < 2:
        return VarianceParts(person=0.0, noise=0.0)

    person_means = filled.mean(axis=1)
    less_items = filled - filled.mean(axis=0)
    residuals = less_items - person_means[:, None] + filled.mean()
    df = (people - 1) * (items - 1)
    noise = float(np.sum(residuals**2) / df)

    # People's means would differ through noise alone, so that much is taken off.
    between_means = float(person_means.var(ddof=1))
    person = max(0.0, between_means - noise / items)
    return VarianceParts(person=person, noise=noise)


def items_needed(person: float, noise: float, pool: int) -> int:
    """How many items give a gap an interval only 10% wider than all `pool` items would.

    Run that many, and save the other calls. `person` and `noise` come from `variance_parts` on a pilot.
    It solves person + noise / items = 1.21 x (person + noise / pool).
    """
    if noise == 0:
        return 0
    room_for_noise = _ALLOWED_VARIANCE_RISE * person + _ALLOWED_VARIANCE_RATIO * noise / pool
    return min(pool, math.ceil(noise / room_for_noise))


def widening(person: float, noise: float, items: int, pool: int) -> float:
    """The price of running `items` items and not all `pool`: 0.1 means that a gap's interval is 10% wider."""
    if noise == 0:
        return 0.0
    with_subset = person + noise / items
    with_pool = person + noise / pool
    return math.sqrt(with_subset / with_pool) - 1


def item_sampling_variance(a: np.ndarray, b: np.ndarray, pool: int) -> float:
    """The doubt, as a variance, that comes from measuring a gap on only some of the `pool` items.

    Add it to the gap's error with `Welch.widened`, or the interval holds only for the items that were run.
    `a` and `b` are two groups' scores [people, items]. The method takes the variance of the items' gaps, less what
    noise alone would give. It divides that by the items, and scales it by the share of the pool that was not run.
    """
    items = a.shape[1]
    if items >= pool:
        return 0.0
    if min(len(a), len(b), items) < 2:
        return 0.0

    item_gaps = known_mean(a) - known_mean(b)  # [items]
    observed = float(np.nanvar(item_gaps, ddof=1))
    noise_of_a = variance_parts(a).noise / len(a)
    noise_of_b = variance_parts(b).noise / len(b)
    beyond_noise = max(0.0, observed - (noise_of_a + noise_of_b))
    share_not_run = 1 - items / pool
    return beyond_noise / items * share_not_run


def prompt_sensi_score(points: np.ndarray) -> float:
    """By how many points two prompts' scores on the same item differ, on average: 0 if the wording never matters.

    Use it to compare models or datasets, whatever the groups. It is Zhuo et al.'s PromptSensiScore for scores
    [prompts, items]: for each item the mean absolute difference over pairs of prompts, and then the mean over items.
    It is NaN if no item has two scores.
    """
    n = count_known(points)  # [items]
    has_pair = n > 1
    if not has_pair.any():
        return math.nan

    # Sorting saves forming the pairs: each score is added once for every lower one, and taken off for every higher.
    ascending = np.sort(points.astype(float), axis=0)  # missing scores come last
    lower_scores = np.arange(len(points))[:, None]
    higher_scores = n - 1 - lower_scores
    totals = np.nansum(ascending * (lower_scores - higher_scores), axis=0)
    pairs = n * (n - 1) / 2
    return float(np.mean(totals[has_pair] / pairs[has_pair]))


def posix(logprobs: np.ndarray, lengths: np.ndarray) -> float:
    """How much rewording a prompt changes the likelihood of a reply, in nats a token: 0 if it never does.

    It needs no right answers, so use it to compare models on any request. It is Chatterjee et al.'s POSIX: the mean,
    over prompts i and j that differ, of |logprobs[i, j] - logprobs[j, j]| / lengths[j]. Here `logprobs[i, j]` is the
    log-probability of prompt j's greedy reply after prompt i, and `lengths[j]` counts that reply's tokens.
    """
    prompts = len(logprobs)
    after_same_prompt = np.diag(logprobs)
    change_per_token = np.abs(logprobs - after_same_prompt) / lengths
    ordered_pairs = prompts * (prompts - 1)
    return float(change_per_token.sum() / ordered_pairs)
