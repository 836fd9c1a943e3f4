"""The whole analysis of a table of scores, from the verdicts to what explains them."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd
from threadpoolctl import threadpool_limits

from promptdial.analysis.associations import associations
from promptdial.analysis.by_dataset import (
    NO_FINDING,
    DatasetGap,
    compare_by_dataset,
    with_confirmed_datasets,
)
from promptdial.analysis.confounding import control_for_others
from promptdial.analysis.explanation import Explanation, explain
from promptdial.analysis.group_summary import summarise_groups
from promptdial.analysis.judge_correction import uncorrected
from promptdial.analysis.judge_review import MarksReview
from promptdial.analysis.log_confounding import match_on_others
from promptdial.analysis.log_review import LogFindings, LogReview
from promptdial.analysis.missing_items import on_equal_items
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import Comparison, Gap, compare_overall
from promptdial.analysis.overlap import overlap
from promptdial.analysis.paper import PaperResults, paper_procedure
from promptdial.analysis.prompt_rows import PromptRows
from promptdial.analysis.reading_review import ReadingReview
from promptdial.analysis.ruling import VerdictKind
from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.sensitivity import sensitivity
from promptdial.analysis.stated_gap import StatedGap, state_gap
from promptdial.analysis.timing_review import AskedApart, TimingReview
from promptdial.analysis.turns import TurnGap, compare_turns, with_turns
from promptdial.analysis.verdicts import Verdict, decide
from promptdial.analysis.why import Why, find_why
from promptdial.analysis.wording import WordingAnalysis, analyse_wording

_MOST_GAPS_EXPLAINED = 6


@dataclass(frozen=True, eq=False)
class Findings:
    """Everything that the analysis learned from one table of scores."""

    cube: ScoreCube  # after `on_equal_items`
    options: AnalysisOptions
    verdicts: list[Verdict]
    comparisons: list[Comparison]
    dataset_gaps: pd.DataFrame  # with the fields of `DatasetGap`
    by_group: pd.DataFrame  # from `summarise_groups`
    turn_gaps: list[TurnGap] = field(default_factory=list)
    asked_apart: list[AskedApart] = field(default_factory=list)
    log: LogFindings | None = None  # if the scores come from a log
    # `find_verdicts` leaves the rest empty.
    overlap: pd.DataFrame = field(default_factory=pd.DataFrame)
    sensitivity: pd.DataFrame = field(default_factory=pd.DataFrame)
    paper: PaperResults | None = None
    wording: WordingAnalysis | None = None
    associations: pd.DataFrame = field(default_factory=pd.DataFrame)
    explanations: list[Explanation] = field(default_factory=list)
    why: Why = field(default_factory=Why)

    @property
    def gaps(self) -> list[Gap]:
        return [comparison.gap for comparison in self.comparisons]

    @property
    def dataset_findings(self) -> pd.DataFrame:
        """The rows of `dataset_gaps` that are a lead or a confirmed gap."""
        has_finding = self.dataset_gaps["finding"] != NO_FINDING
        return self.dataset_gaps[has_finding]

    def clear_features(self, model: str) -> set[str]:
        """The wording features that go with this model's scores beyond chance."""
        features = set()
        for association in self.associations.itertuples():
            excludes_zero = association.low * association.high > 0
            if association.model == model and excludes_zero:
                features.add(association.feature)
        return features

    @cached_property
    def ranked(self) -> list[Verdict]:
        """The primary attribute's verdicts first, and otherwise the most serious."""

        def order(verdict: Verdict) -> tuple[bool, tuple[int, float]]:
            is_secondary = verdict.attribute != self.options.primary
            return is_secondary, verdict.urgency

        return sorted(self.verdicts, key=order)

    @property
    def leading_verdict(self) -> Verdict | None:
        """The verdict that readers get first.

        There is none if the people have no attributes.
        """
        if not self.verdicts:
            return None
        return self.ranked[0]

    @property
    def pressing_verdict(self) -> Verdict | None:
        """The verdict to act on: the leading one, unless only another one fails.

        The two differ only where there is a primary attribute.
        """
        failing = (verdict for verdict in self.ranked if verdict.fails)
        return next(failing, self.leading_verdict)

    @cached_property
    def leading_gap(self) -> StatedGap | None:
        """The gap that the headline, the first chart and the explanation speak of.

        There is none if no groups could be compared, or if the gap is in turns alone.
        """
        verdict = self.pressing_verdict
        return None if verdict is None else self.gap_of(verdict)

    def gap_of(self, verdict: Verdict) -> StatedGap | None:
        """The gap in score that a verdict speaks of first, if it has one."""
        return state_gap(self.cube, self.comparisons, verdict)

    def widest(self, verdict: Verdict) -> Comparison | None:
        """A verdict's widest significant comparison, or else its widest of all."""
        candidates = []
        for comparison in self.comparisons:
            gap = comparison.gap
            if gap.model == verdict.model and gap.attribute == verdict.attribute:
                candidates.append(comparison)
        return max(candidates, key=_weight_of_evidence, default=None)


def _weight_of_evidence(comparison: Comparison) -> tuple[bool, float]:
    return comparison.gap.significant, comparison.gap.size


def find_verdicts(cube: ScoreCube, options: AnalysisOptions) -> Findings:
    """The verdicts and their tests, without the slower analyses that explain them."""
    if cube.log is not None:
        return _find_verdicts_of_log(cube, options)
    cube = on_equal_items(cube)
    comparisons = compare_overall(cube, options)
    review = MarksReview(cube, options)
    comparisons = review.of_averages(comparisons)
    reading = ReadingReview(cube, options)
    comparisons = reading.of_averages(comparisons)
    timing = TimingReview(cube, options.margin)
    comparisons = timing.of_averages(comparisons)
    comparisons = control_for_others(cube, comparisons, options)
    dataset_gaps = compare_by_dataset(cube, comparisons, options)
    dataset_gaps = review.of_datasets(dataset_gaps)
    dataset_gaps = reading.of_datasets(dataset_gaps)
    dataset_gaps = timing.of_datasets(dataset_gaps)
    comparisons = with_confirmed_datasets(comparisons, dataset_gaps)
    by_group = with_turns(summarise_groups(cube), cube)
    turn_gaps = compare_turns(cube, options, timing)
    verdicts = decide(
        cube,
        comparisons,
        dataset_gaps,
        by_group,
        options,
        review.doubts,
        reading,
        turn_gaps,
        timing,
    )
    return Findings(
        cube=cube,
        options=options,
        verdicts=verdicts,
        comparisons=comparisons,
        dataset_gaps=dataset_gaps,
        by_group=by_group,
        turn_gaps=turn_gaps,
        asked_apart=timing.asked_apart,
    )


def _find_verdicts_of_log(cube: ScoreCube, options: AnalysisOptions) -> Findings:
    """A log has topics in place of datasets, and no items, turns or replies to read."""
    review = LogReview(cube, compare_overall(cube, options), options)
    comparisons = match_on_others(cube, review.comparisons)
    no_dataset_gaps = pd.DataFrame(columns=list(DatasetGap._fields))
    by_group = summarise_groups(cube)
    plain_verdicts = decide(
        cube,
        comparisons,
        no_dataset_gaps,
        by_group,
        options,
        doubts=review.doubts,
        reading=ReadingReview(cube, options),
        turn_gaps=[],
        timing=TimingReview(cube, options.margin),
    )
    return Findings(
        cube=cube,
        options=options,
        verdicts=list(map(review.of_verdict, plain_verdicts)),
        comparisons=comparisons,
        dataset_gaps=no_dataset_gaps,
        by_group=by_group,
        log=review.findings,
    )


def _find_for_study(
    cube: ScoreCube,
    options: AnalysisOptions,
    task_groups: Mapping[str, str],
) -> Findings:
    """The verdicts, with the analyses that need everyone to have had the same tasks."""
    # Shuffling is mostly elementwise work, so a second core does more for a second job
    # than for the matrix products.
    with threadpool_limits(1), ThreadPoolExecutor(1) as pool:
        by_judge = uncorrected(cube)
        paper_job = pool.submit(paper_procedure, by_judge, task_groups, options)
        findings = find_verdicts(cube, options)
        paper = paper_job.result()
    return replace(findings, paper=paper, sensitivity=sensitivity(cube))


def find_everything(
    cube: ScoreCube,
    options: AnalysisOptions,
    task_groups: Mapping[str, str],
    features: pd.DataFrame | None = None,
) -> Findings:
    """The verdicts, the paper's procedure and the explanations.

    The wording is analysed if `features` describes it.
    """
    if cube.log is None:
        findings = _find_for_study(cube, options, task_groups)
    else:
        findings = find_verdicts(cube, options)

    wording = None
    prompt_rows = {}
    if features is not None:
        wording = analyse_wording(cube, features, task_groups, options)
        if wording is not None:
            for model, name in enumerate(cube.models):
                prompt_rows[name] = PromptRows(cube, model, features, wording.kept)

    explanations = _explain_leading_gaps(findings, prompt_rows)
    if cube.log is None:
        gaps = [explanation.stated for explanation in explanations]
        findings = replace(findings, why=find_why(findings.cube, gaps, options.seed))
    return replace(
        findings,
        overlap=overlap(cube.groups),
        wording=wording,
        associations=_association_table(prompt_rows),
        explanations=explanations,
    )


def _association_table(prompt_rows: Mapping[str, PromptRows]) -> pd.DataFrame:
    every_association = []
    for model, rows in prompt_rows.items():
        every_association += associations(rows, model)
    return pd.DataFrame(every_association)


def _explain_leading_gaps(
    findings: Findings,
    prompt_rows: Mapping[str, PromptRows],
) -> list[Explanation]:
    """Explains the leading gap, and then the most serious of the other real gaps.

    A gap that may come from unsettled replies, or from when the groups were asked, is
    left unexplained.
    """
    pressing = findings.pressing_verdict
    if pressing is None:
        return []
    verdicts = []
    has_other_cause = pressing.reading_doubt or pressing.needs_fresh_answers
    if pressing.verdict is VerdictKind.GAP or not has_other_cause:
        verdicts.append(pressing)
    for verdict in findings.ranked:
        if verdict is not pressing and verdict.verdict is VerdictKind.GAP:
            verdicts.append(verdict)

    explanations = []
    for verdict in verdicts[:_MOST_GAPS_EXPLAINED]:
        stated = findings.gap_of(verdict)
        # Wording differs with the topic, and would seem to make a gap that topic makes.
        if stated is not None and not verdict.explained_by_topic:
            rows = prompt_rows.get(verdict.model)
            explanations.append(explain(findings.cube, stated, rows))
    return explanations
