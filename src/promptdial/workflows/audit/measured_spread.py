"""How far people's scores spread in the answers that are already stored.

It is measured within groups, so that the observed gap has no part in a plan.
"""

import statistics
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.errors import RunStopped
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import Prompt
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.running.scoring import BlockScores
from promptdial.running.sending import send_and_score
from promptdial.stats.items import variance_parts
from promptdial.stats.moments import ROUNDING
from promptdial.workflows.audit.assumed_spread import Cases, Expectation

_ENDS_OF_95_RANGE = (0.975, 0.025)
# A few people's scores seldom show their long tail, so at least this much is assumed.
_LEAST_EXCESS_KURTOSIS = 2


def stored_scores(
    blocks: Sequence[Block],
    offline: Dispatcher,
    judge: ConfiguredModel | None,
) -> list[BlockScores]:
    """The scores of as much of each block as has been run, such as a pilot."""
    scored = []
    for block in blocks:
        part = _stored_part(block, offline)
        if part is None and block.repeats > 1:
            part = _stored_part(replace(block, repeats=1), offline)
        if part is None:
            continue
        try:
            scored += send_and_score([part], offline, judge)
        except RunStopped:  # the judge has not marked it yet
            continue
    return scored


def _stored_part(block: Block, offline: Dispatcher) -> Block | None:
    """The items that most of those who have been run have, and all who have them."""
    counts = {prompt: _items_stored(block, prompt, offline) for prompt in block.prompts}
    begun = [count for count in counts.values() if count]
    if len(begun) < SMALLEST_GROUP:
        return None
    items = statistics.median_low(begun)
    prompts = tuple(prompt for prompt in block.prompts if counts[prompt] >= items)
    dataset = replace(block.dataset, items=block.dataset.items[:items])
    return replace(block, prompts=prompts, dataset=dataset)


def _items_stored(block: Block, prompt: Prompt, offline: Dispatcher) -> int:
    """How many items, from the first on, have all their answers to this prompt."""
    if any(offline.missing(block.calibration_requests(prompt))):
        return 0
    for count, item in enumerate(block.dataset.items):
        requests = [block.request(prompt, item, repeat) for repeat in block.draws]
        if any(offline.missing(requests)):
            return count
    return len(block.dataset.items)


def measured(
    cube: ScoreCube,
    attribute: str,
    expected: Cases[Expectation],
) -> Cases[Expectation] | None:
    """The spread within an attribute's groups, for a cube with one model.

    The quiet and noisy cases are the ends of its 95% interval. `expected` gives what
    scores cannot show. The result is None if there are too few of them.
    """
    groups = cube.groups.person_groups[attribute]
    composite = pd.Series(cube.composite[:, 0], index=groups.index).dropna()
    groups = groups[composite.index].dropna()
    df = len(groups) - groups.nunique()
    if df < SMALLEST_GROUP - 1:
        return None

    residuals = _within(composite, groups)
    variance = float(np.sum(residuals**2) / df)
    by_task = pd.DataFrame(cube.by_task(cube.scores[:, 0]), index=cube.people)
    task_residuals = by_task.apply(_within, groups=groups)
    cluster_share = _cluster_share(residuals, cube.clusters)

    cases = []
    for expectation, factor in zip(expected, _interval_factors(residuals, df)):
        shaped = expectation.scaled(variance / expectation.spread.variance)
        spread = shaped.spread._replace(
            level=float(composite.mean()),
            cluster_share=max(shaped.spread.cluster_share, cluster_share),
            of_noisiest_task=float(task_residuals.var().max()),
        )
        shaped = shaped._replace(spread=spread, by_items=min(variance, _by_items(cube)))
        if len(cube.tasks) > 1:
            personal = min(variance, _mean_covariance(task_residuals))
            shaped = shaped._replace(by_tasks=max(variance - personal, shaped.by_items))
        cases.append(shaped.scaled(factor))
    return _with_doubt_about_clusters(Cases(*cases))


def _within(scores: pd.Series, groups: pd.Series) -> pd.Series:
    """Each grouped person's distance from their group's mean."""
    grouped = scores[groups.index]
    return grouped - grouped.groupby(groups).transform("mean")


def _interval_factors(residuals: pd.Series, df: int) -> Cases[float]:
    """By what factor the true variance could differ from the measured one."""
    excess_kurtosis = np.fmax(_LEAST_EXCESS_KURTOSIS, residuals.kurt())
    df_with_tails = 2 / (2 / df + excess_kurtosis / len(residuals))
    tails = np.subtract(1, _ENDS_OF_95_RANGE)
    quiet, noisy = df_with_tails / special.chdtri(df_with_tails, tails)
    return Cases(quiet=float(quiet), likely=1.0, noisy=float(noisy))


def _by_items(cube: ScoreCube) -> float:
    """The variance of an overall score that comes from having only so many items."""
    variance = 0.0
    for column, weight in enumerate(cube.weights(cube.scored_datasets[0])):
        items = cube.item_scores(0, column)
        if items is not None:
            noise = variance_parts(items.points).noise
            variance += weight**2 * noise / items.points.shape[1]
    return variance


def _mean_covariance(task_residuals: pd.DataFrame) -> float:
    """The variance that follows people from task to task."""
    covariances = task_residuals.cov().to_numpy()
    between_tasks = covariances[np.triu_indices_from(covariances, k=1)]
    return max(0.0, float(np.nan_to_num(between_tasks).mean()))


def _cluster_share(residuals: pd.Series, clusters: pd.Series | None) -> float:
    """The correlation between two people from one cluster."""
    variance = np.mean(residuals**2)
    if clusters is None or variance < ROUNDING:
        return 0.0
    cluster_of_person = clusters.reindex(residuals.index)
    by_cluster = residuals.groupby(cluster_of_person)
    squares = (residuals**2).groupby(cluster_of_person).sum()
    products = np.sum(by_cluster.sum() ** 2 - squares)
    pairs = np.sum(by_cluster.size() * (by_cluster.size() - 1))
    return float(np.clip(products / max(pairs, 1) / variance, 0, 1))


def _with_doubt_about_clusters(cases: Cases[Expectation]) -> Cases[Expectation]:
    """A few clusters say little about how alike their people are."""

    def with_share_times(expectation: Expectation, factor: float) -> Expectation:
        share = min(1, factor * expectation.spread.cluster_share)
        spread = expectation.spread._replace(cluster_share=share)
        return expectation._replace(spread=spread)

    quiet = with_share_times(cases.quiet, 1 / 3)
    return Cases(quiet, cases.likely, with_share_times(cases.noisy, 2))
