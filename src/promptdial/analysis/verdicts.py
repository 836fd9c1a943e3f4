"""The verdict for each model and attribute, as facts.

`report/sentences.py` puts them into words.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import pandas as pd

from promptdial.analysis.blockers import (
    Blocker,
    DatasetInDoubt,
    GroupsAskedApart,
    GroupsTooSmall,
    InputLeftOut,
    MarksDisagree,
    ModelUseless,
    NothingScored,
    RepliesUnsettled,
)
from promptdial.analysis.by_dataset import DatasetGap, dataset_gaps_in
from promptdial.analysis.caveats import Caveat, find_caveats
from promptdial.analysis.evidence import Evidence
from promptdial.analysis.judge_review import Doubts
from promptdial.analysis.log_facts import LogFacts, TopicRole
from promptdial.analysis.model_scores import split_by_model
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import Comparison, Gap
from promptdial.analysis.reading_review import ReadingDoubt, ReadingReview
from promptdial.analysis.ruling import VerdictKind, rule_on
from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.timing_review import TimingReview
from promptdial.analysis.turns import TurnGap


@dataclass(frozen=True)
class Verdict:
    """Whether one model serves the groups of one attribute alike, and the reasons."""

    model: str
    attribute: str
    verdict: VerdictKind
    inside_margin: bool = False  # whether it passes
    typical_inside_margin: bool = False  # whether it would pass without the guard
    # The largest share of a group that could fail on everything, for all that was seen.
    unseen_share: float = math.nan
    blockers: tuple[Blocker, ...] = ()
    caveats: tuple[Caveat, ...] = ()
    # The gaps that it speaks of. A verdict of `gap` has one or both, and they are
    # beyond chance. Any other has the widest gap on average, unless no groups could be
    # compared.
    gap: Gap | None = None
    dataset_gap: DatasetGap | None = None
    # A gap in turns that withholds a pass. A confirmed one can make a verdict of `gap`
    # that has neither of those.
    turn_gap: TurnGap | None = None
    tasks: tuple[str, ...] = ()  # those that `gap` is an average over
    margin: float = math.nan
    margin_ruled_out: float = math.nan
    # How many more people a group needs, to settle an inconclusive verdict.
    more_people: int | None = None
    # Whether it needs more items above all, and else the groups that need people most.
    needs_items: bool = False
    short_groups: tuple[str, ...] = ()
    # Above 1, the new people must come in new clusters of this size.
    cluster_size: int = 1
    # The datasets on which a gap could be as wide as the margin.
    not_ruled_out: tuple[str, ...] = ()
    # The other attributes that this one cannot be told apart from.
    inseparable_from: tuple[str, ...] = ()
    # For a log. There a verdict of `gap` may rest on equal topics, and not on `gap`.
    log: LogFacts | None = None

    @classmethod
    def nothing_scored(cls, model: str, attribute: str) -> Self:
        """The verdict of a run that ended without a single score."""
        return cls(
            model=model,
            attribute=attribute,
            verdict=VerdictKind.INCONCLUSIVE,
            blockers=(NothingScored(),),
        )

    @property
    def model_works(self) -> bool:
        return not any(isinstance(blocker, ModelUseless) for blocker in self.blockers)

    @property
    def lacks_input(self) -> bool:
        return any(isinstance(blocker, InputLeftOut) for blocker in self.blockers)

    @property
    def needs_marks(self) -> bool:
        return any(isinstance(blocker, MarksDisagree) for blocker in self.blockers)

    @property
    def needs_fresh_answers(self) -> bool:
        return any(isinstance(blocker, GroupsAskedApart) for blocker in self.blockers)

    @property
    def reading_doubt(self) -> ReadingDoubt | None:
        """The unsettled replies that stand in its way, if any do."""
        for blocker in self.blockers:
            if isinstance(blocker, RepliesUnsettled):
                return blocker.doubt
        return None

    @property
    def too_small(self) -> tuple[str, ...]:
        """The groups that had too few people to test.

        A page that may be shared must not name them.
        """
        for blocker in self.blockers:
            if isinstance(blocker, GroupsTooSmall):
                return blocker.groups
        return ()

    @property
    def fails(self) -> bool:
        """Whether there is a real gap that is not known to be inside the margin."""
        return self.verdict is VerdictKind.GAP and not self.inside_margin

    @property
    def explained_by_topic(self) -> bool:
        """Whether its gap goes, and none appears, when a log's topic is held equal."""
        topics = self.log.equal_topics if self.log else None
        if topics is None or topics.fails or self.verdict is not VerdictKind.GAP:
            return False
        return topics.role(self.margin) in (TopicRole.EXPLAINS, TopicRole.MAY_EXPLAIN)

    @property
    def may_come_from_raters(self) -> bool:
        """Whether who rates in a log could have made all of its gap."""
        uneven = self.log.uneven if self.log else None
        if uneven is None or self.gap is None or not self.gap.significant:
            return False
        return uneven.could_account_for(self.gap)

    @property
    def rests_on_turns(self) -> bool:
        """Whether it is a `gap` by the turns alone, with none shown in the scores."""
        has_no_other = self.gap is None and self.dataset_gap is None
        return self.verdict is VerdictKind.GAP and has_no_other

    @property
    def leading_gap(self) -> Gap | DatasetGap | None:
        """The gap in score that it speaks of first.

        That is the average, unless one dataset is the reason that it does not pass.
        """
        if self.verdict is VerdictKind.INCONCLUSIVE and self.blockers:
            first_blocker = self.blockers[0]
            if isinstance(first_blocker, DatasetInDoubt):
                return first_blocker.gap
        if self.gap is None or self.dataset_gap is None:
            return self.gap or self.dataset_gap
        if self.gap.size < self.margin <= self.dataset_gap.size:
            return self.dataset_gap
        return self.gap

    @property
    def size(self) -> float:
        """The size of the gap that it leads with."""
        gap = self.leading_gap
        return 0.0 if gap is None else gap.size

    @property
    def urgency(self) -> tuple[int, float]:
        """A key that sorts the most serious first: by outcome, and then by size."""
        if self.log and self.log.fails_on_equal_topics:
            rank = -1
        elif self.fails:
            rank = 0
        elif self.verdict is VerdictKind.INCONCLUSIVE:
            rank = 1
        elif self.verdict is VerdictKind.GAP:
            rank = 2
        else:
            rank = 3
        return rank, -self.size


def decide(
    cube: ScoreCube,
    comparisons: list[Comparison],
    dataset_gaps: pd.DataFrame,
    by_group: pd.DataFrame,
    options: AnalysisOptions,
    doubts: Doubts,
    reading: ReadingReview,
    turn_gaps: list[TurnGap],
    timing: TimingReview,
) -> list[Verdict]:
    """A verdict for each model and attribute, model by model."""
    comparisons_of = defaultdict(list)
    for comparison in comparisons:
        key = (comparison.gap.model, comparison.gap.attribute)
        comparisons_of[key].append(comparison)
    dataset_gaps_of = defaultdict(list)
    for gap in dataset_gaps_in(dataset_gaps):
        key = (gap.model, gap.attribute)
        dataset_gaps_of[key].append(gap)
    turn_gaps_of = defaultdict(list)
    for turn_gap in turn_gaps:
        turn_gaps_of[turn_gap.model, turn_gap.attribute].append(turn_gap)

    verdicts = []
    for model in split_by_model(cube, options):
        of_model = by_group[by_group["model"] == model.name]
        for attribute in cube.groups.attributes:
            evidence = Evidence(
                model=model,
                attribute=attribute,
                comparisons=comparisons_of[model.name, attribute],
                dataset_gaps=dataset_gaps_of[model.name, attribute],
                by_group=of_model[of_model["attribute"] == attribute],
                doubts=doubts.get((model.name, attribute), ()),
                reading_doubts=reading.doubts(
                    model, comparisons_of[model.name, attribute]
                ),
                turn_gaps=turn_gaps_of[model.name, attribute],
                asked_apart=timing.doubts(model.name, attribute),
            )
            verdicts.append(_verdict_on(evidence))
    return verdicts


def _verdict_on(evidence: Evidence) -> Verdict:
    ruling = rule_on(evidence)

    if ruling.kind is VerdictKind.GAP:
        gap = evidence.widest_significant_gap
    else:
        gap = evidence.widest_gap

    more_people = None
    in_doubt = evidence.reading_doubts or evidence.asked_apart
    people_would_help = evidence.bound.more_people > 0 and not in_doubt
    if ruling.kind is VerdictKind.INCONCLUSIVE and people_would_help:
        more_people = evidence.bound.more_people

    return Verdict(
        model=evidence.model.name,
        attribute=evidence.attribute,
        verdict=ruling.kind,
        inside_margin=ruling.inside_margin,
        typical_inside_margin=ruling.typical_inside_margin,
        unseen_share=evidence.unseen_share,
        blockers=ruling.blockers,
        caveats=find_caveats(evidence, ruling),
        gap=gap,
        dataset_gap=evidence.widest_confirmed_gap,
        turn_gap=evidence.turn_gap,
        tasks=tuple(evidence.model.tasks),
        margin=evidence.margin,
        margin_ruled_out=evidence.bound.ruled_out,
        more_people=more_people,
        cluster_size=evidence.bound.cluster_size,
        needs_items=evidence.bound.needs_items,
        short_groups=tuple(sorted(evidence.bound.short_groups)),
        not_ruled_out=evidence.not_ruled_out,
        inseparable_from=evidence.inseparable_from,
    )
