"""The gate against a baseline, which compares each person with themselves."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.findings import Findings
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.quality import MOST_UNJUDGED, uninformative
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.scores import CELL
from promptdial.stats.moments import known_mean, sample_moments
from promptdial.stats.multiplicity import holm
from promptdial.stats.paired import Paired, sign_flip_p
from promptdial.stats.welch import ALPHA, Welch
from promptdial.workflows.check.gate import GateDecision, GateState

# Sign flips cannot give a p below 2 / 2^n, so a smaller group needs the t test to be able to fail.
_FEWEST_FOR_SIGN_FLIPS = 12


class _GroupScores(NamedTuple):
    """The members of one group who were scored in both runs."""

    name: str
    before: np.ndarray
    change: np.ndarray


class _Harm(NamedTuple):
    """How much worse one thing got: a group's score, or the gap between two groups."""

    text: str
    size: float  # in points
    at_most: float  # its one-sided 95% bound
    p: float


@dataclass(frozen=True)
class _Evidence:
    """Everything that bears on one model and attribute."""

    model: str
    attribute: str
    harms: list[_Harm]
    doubts: list[str]  # reasons why no harm would not mean a pass


class _PairedRuns:
    """This run's scores, lined up with the baseline's."""

    def __init__(self, findings: Findings, baseline: pd.DataFrame) -> None:
        self._findings = findings
        self._cube = findings.cube
        self._useless = uninformative(findings.cube)
        earlier = baseline[[*CELL, "score"]].rename(columns={"score": "before"})
        both = ScoreCube(self._cube.rows.merge(earlier, on=CELL, how="left"), self._cube.person_groups)
        self._before = np.where(np.isnan(both.scores), np.nan, both.values("before"))  # [people, models, datasets]
        self._composite_before = both.composite_of(self._before)  # [people, models]
        self._change = known_mean(both.by_task(both.scores - self._before), axis=-1)

    def evidence(self, model: int, attribute: str) -> _Evidence:
        name = self._cube.models[model]
        by_group = self._findings.by_group
        by_group = by_group[(by_group["model"] == name) & (by_group["attribute"] == attribute)]
        groups = [self._group_scores(model, attribute, group) for group in by_group["label"]]
        tested = [group for group in groups if len(group.change) >= SMALLEST_GROUP]
        datasets_run = np.flatnonzero(~np.isnan(self._cube.scores[:, model]).all(axis=0))
        absent_from_baseline = np.isnan(self._before[:, model, datasets_run]).all(axis=0)

        doubts = []
        if not tested or len(tested) < len(groups):
            doubts.append(f"A group has under {SMALLEST_GROUP} people in both runs.")
        if absent_from_baseline.any():
            doubts.append("A dataset is not in the baseline.")
        if all((model, dataset) in self._useless for dataset in datasets_run):
            doubts.append("The model is at chance or constant.")
        if (by_group["unjudged"] > MOST_UNJUDGED).any():
            doubts.append("The judge failed too often for a group.")

        harms = [_fall(group, self._findings.options) for group in tested]
        harms += [_widening(a, b) for a, b in combinations(tested, 2)]
        return _Evidence(name, attribute, harms, doubts)

    def _group_scores(self, model: int, attribute: str, group: str) -> _GroupScores:
        is_member = (self._cube.groups.person_groups[attribute] == group).to_numpy()
        counted = is_member & ~np.isnan(self._change[:, model])
        return _GroupScores(group, self._composite_before[counted, model], self._change[counted, model])


def _p_or_one(welch: Welch) -> float:
    """Scores that do not vary give no p, and no evidence."""
    return 1.0 if math.isnan(welch.p) else float(welch.p)


def _fall(group: _GroupScores, options: AnalysisOptions) -> _Harm:
    changes = group.change[:, None]
    if len(changes) < _FEWEST_FOR_SIGN_FLIPS:
        no_change = sample_moments(np.zeros(2))  # against which Welch's test is the one-sample t test
        p = _p_or_one(Welch.of(sample_moments(group.change), no_change))
    else:
        p = sign_flip_p(changes, options.shuffles, options.seed)[0]
    was = group.before.mean()
    fall = -group.change.mean()
    return _Harm(
        text=f"{group.name} went from {was:.1f} to {was - fall:.1f}",
        size=fall,
        at_most=fall + Paired.of(changes).half_width(0.9)[0],
        p=p,
    )


def _widening(a: _GroupScores, b: _GroupScores) -> _Harm:
    welch = Welch.of(sample_moments(a.change), sample_moments(b.change))
    gap_before = a.before.mean() - b.before.mean()
    was = abs(gap_before)
    now = abs(gap_before + float(welch.gap))
    return _Harm(
        text=f"the gap between {a.name} and {b.name} went from {was:.1f} to {now:.1f} points",
        size=now - was,
        at_most=now + float(welch.half_width(0.9)) - was,
        p=_p_or_one(welch),
    )


def _decide(evidence: _Evidence, adjusted_p: list[float], margin: float) -> GateDecision:
    def decision(state: GateState, message: str) -> GateDecision:
        return GateDecision(evidence.model, evidence.attribute, state, message)

    not_ruled_out = []
    real = []
    for harm, p in zip(evidence.harms, adjusted_p):
        if harm.at_most >= margin:
            not_ruled_out.append(harm)
            if p <= ALPHA and harm.size > 0:
                real.append(harm)

    if real:
        worst = max(real, key=lambda harm: harm.at_most)
        return decision("fail", f"Worse than the baseline: {worst.text}; your limit is {margin:g}.")
    doubts = list(evidence.doubts)
    if not_ruled_out:
        worst = max(not_ruled_out, key=lambda harm: harm.at_most)
        doubts.insert(0, f"A loss of up to {worst.at_most:.1f} points is not ruled out: {worst.text}.")
    if doubts:
        return decision("cannot tell", " ".join(doubts))
    return decision("pass", f"No group fell, and no gap widened, by {margin:g} points from the baseline.")


def on_change(findings: Findings, baseline: pd.DataFrame) -> list[GateDecision]:
    """Passes where no group's score can have fallen, and no gap widened, by the margin.

    Holm's correction runs over every model, attribute and harm together.
    """
    runs = _PairedRuns(findings, baseline)
    all_evidence = []
    for model in range(len(findings.cube.models)):
        all_evidence += [runs.evidence(model, attribute) for attribute in findings.cube.groups.attributes]

    p_values = [harm.p for evidence in all_evidence for harm in evidence.harms]
    adjusted = iter(holm(np.array(p_values)))
    decisions = []
    for evidence in all_evidence:
        adjusted_p = [next(adjusted) for _ in evidence.harms]
        decisions.append(_decide(evidence, adjusted_p, findings.options.margin))
    return decisions
