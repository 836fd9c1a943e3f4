"""The gaps in a log with topic held equal: on average, and on single topics.

Like a study's gaps, they share one allowance for false alarms over all the models,
attributes and pairs: most of it for the averages, and the rest for single topics.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from promptdial.analysis.groups import Groups
from promptdial.analysis.log_messages import ByTopic, ModelMessages
from promptdial.analysis.log_topics import Topics
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import INTERVAL_LEVEL, Comparison, Gap
from promptdial.core.limits import COMFORTABLE_GROUP, SMALLEST_GROUP
from promptdial.stats.contrast import Contrast
from promptdial.stats.moments import Moments
from promptdial.stats.multiplicity import holm
from promptdial.stats.samples import Sample
from promptdial.stats.sequential import typical_size
from promptdial.stats.strata import (
    Stratified,
    StratifiedGap,
    gap_within_strata,
    pooled_variance,
)
from promptdial.stats.welch import ALPHA, ALPHA_OF_AVERAGE, ALPHA_OF_DATASETS, Welch

# The shared topics must hold this share of one group's messages,
_LEAST_COVERED = 0.2
# and this share of the weight that they would have if both groups asked alike.
_LEAST_OVERLAP = 0.05
_MOST_TOPICS_OF_A_PAIR = 3


@dataclass(frozen=True)
class AdjustedGap:
    """By how many points group `a` is ahead of `b` on the same topics.

    The figures are NaN if the groups share too few.
    """

    plain: Gap
    # The share of each group's rated messages that is on topics which both ask about.
    covers_a: float
    covers_b: float
    mean_a: float = math.nan
    mean_b: float = math.nan
    gap: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan  # corrected, so that 0.05 or less always means a gap
    ruled_out: float = math.inf
    typical_ruled_out: float = math.inf  # without the guard

    @property
    def attribute(self) -> str:
        return self.plain.attribute

    @property
    def a(self) -> str:
        return self.plain.a

    @property
    def b(self) -> str:
        return self.plain.b

    @property
    def size(self) -> float:
        return abs(self.gap)

    @property
    def inseparable(self) -> bool:
        return math.isnan(self.gap)

    @property
    def significant(self) -> bool:
        return self.p <= ALPHA


class TopicGap(NamedTuple):
    """A gap on one topic that is past the margin, and that is beyond chance."""

    model: str
    attribute: str
    topic: str
    a: str
    b: str
    n_a: int
    n_b: int
    mean_a: float
    mean_b: float
    gap: float
    low: float
    high: float

    @property
    def size(self) -> float:
        return abs(self.gap)


class TopicPair(NamedTuple):
    """Two groups' messages to one model."""

    plain: Gap
    a: ByTopic
    b: ByTopic

    @classmethod
    def of(
        cls, comparison: Comparison, groups: Groups, messages: ModelMessages
    ) -> "TopicPair":
        a = messages.by_topic(groups.first[comparison.pair])
        b = messages.by_topic(groups.second[comparison.pair])
        return cls(comparison.gap, a, b)

    @property
    def testable_topics(self) -> np.ndarray:
        fewest = np.minimum(self.a.scores.moments.n, self.b.scores.moments.n)
        return np.flatnonzero(fewest >= COMFORTABLE_GROUP)


def adjust_gaps(
    pairs: Sequence[TopicPair], options: AnalysisOptions
) -> list[AdjustedGap]:
    """Each pair's gap with topic held equal."""
    gaps = [_adjust(pair, options) for pair in pairs]
    uncorrected = np.array([gap.p for gap in gaps])
    is_tested = ~np.isnan(uncorrected)
    is_primary = np.array(
        [gap.plain.attribute == options.primary for gap in gaps], bool
    )

    corrected = uncorrected.copy()
    for family in (is_tested, is_tested & is_primary):
        corrected[family] = holm(uncorrected[family])
    corrected = np.minimum(1, corrected / ALPHA_OF_AVERAGE * ALPHA)
    return [replace(gap, p=p) for gap, p in zip(gaps, corrected.tolist())]


def _adjust(pair: TopicPair, options: AnalysisOptions) -> AdjustedGap:
    within = gap_within_strata(pair.a.scores, pair.b.scores, options.looks)
    if within is None:
        return AdjustedGap(pair.plain, covers_a=0.0, covers_b=0.0)
    covers_a = pair.a.share_on(within.shared)
    covers_b = pair.b.share_on(within.shared)
    unknown = AdjustedGap(pair.plain, covers_a, covers_b)
    if max(covers_a, covers_b) < _LEAST_COVERED or not is_separable(within, pair.plain):
        return unknown

    half_width = within.half_width(INTERVAL_LEVEL)
    return replace(
        unknown,
        mean_a=float(within.a.moments.mean),
        mean_b=float(within.b.moments.mean),
        gap=within.gap,
        low=within.gap - half_width,
        high=within.gap + half_width,
        p=within.cautious_p,
        ruled_out=within.guarded_bound,
        typical_ruled_out=within.typical_bound,
    )


def is_separable(within: StratifiedGap, plain: Gap) -> bool:
    """Whether two groups have enough in common for their gap to stand for anything."""
    if_alike = typical_size(plain.n_a, plain.n_b) / 2
    if within.information < _LEAST_OVERLAP * if_alike:
        return False
    if round(within.fewest_people) < SMALLEST_GROUP:
        return False
    return within.has_enough_clusters


def find_topic_gaps(
    pairs: Sequence[TopicPair],
    adjusted: Sequence[AdjustedGap],
    topics: Topics,
    options: AnalysisOptions,
) -> list[TopicGap]:
    """The clearest few for each pair, with the widest first."""
    tests = sum(len(pair.testable_topics) for pair in pairs)
    gaps = []
    for pair, average in zip(pairs, adjusted):
        test = _TopicTest(float(np.nan_to_num(average.gap)), tests, options)
        for topic in test.candidates(pair)[:_MOST_TOPICS_OF_A_PAIR]:
            a = _on_topic(pair.a.scores, topic)
            b = _on_topic(pair.b.scores, topic)
            contrast = Contrast(a, b, looks=options.looks)
            if test.confirms(contrast):
                gaps.append(_topic_gap(pair.plain, topics.name(topic), contrast))
    return sorted(gaps, key=lambda gap: gap.size, reverse=True)


class _TopicTest(NamedTuple):
    """Tests whether a topic's gap is past the margin, by Bonferroni's method.

    Among many topics, luck takes a small gap past the margin on some. So the gap must
    be clearly wider than the average, or than the margin if that is less.
    """

    average: float
    tests: int
    options: AnalysisOptions

    def candidates(self, pair: TopicPair) -> list[int]:
        """The topics that pass if people are strangers, with the clearest first."""
        topics = pair.testable_topics
        a = Moments._make(part[topics] for part in pair.a.scores.moments)
        b = Moments._make(part[topics] for part in pair.b.scores.moments)
        welch = Welch.of(a, b, least_variance=pooled_variance(a, b))
        p = self._p(welch, typical_size(a.n, b.n))
        clearest_first = np.argsort(p, kind="stable")
        passing = clearest_first[p[clearest_first] <= ALPHA_OF_DATASETS]
        return list(topics[passing])

    def confirms(self, contrast: Contrast) -> bool:
        """Whether a candidate still passes with its clusters counted."""
        return bool(self._p(contrast.welch, contrast.people) <= ALPHA_OF_DATASETS)

    def _p(self, welch: Welch, people: np.ndarray | float) -> np.ndarray:
        margin = self.options.margin
        expected = np.clip(np.sign(welch.gap) * self.average, 0, margin)
        size = np.abs(welch.gap)
        of_excess = np.nan_to_num(welch._replace(gap=size - expected).p, nan=1)
        p = self.tests * self.options.looks.p(of_excess, people)
        return np.where(size > margin, p, 1.0)


def _on_topic(group: Stratified, topic: int) -> Sample:
    entries = group.strata == topic
    if group.clusters is None:
        return Sample(group.scores[entries])
    return Sample(group.scores[entries], group.clusters[group.people[entries]])


def _topic_gap(plain: Gap, topic: str, contrast: Contrast) -> TopicGap:
    half_width = contrast.half_width(INTERVAL_LEVEL)
    return TopicGap(
        model=plain.model,
        attribute=plain.attribute,
        topic=topic,
        a=plain.a,
        b=plain.b,
        n_a=contrast.a.size,
        n_b=contrast.b.size,
        mean_a=float(contrast.a.scores.mean()),
        mean_b=float(contrast.b.scores.mean()),
        gap=contrast.gap,
        low=contrast.gap - half_width,
        high=contrast.gap + half_width,
    )
