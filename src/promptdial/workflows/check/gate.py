"""What `check` decides: on the verdicts, or on the paired change from a baseline."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from promptdial.analysis.findings import Findings
from promptdial.analysis.quality import MOST_UNJUDGED, uninformative
from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.verdicts import Verdict
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.report.sentences import verdict_text
from promptdial.stats.moments import known_mean, sample_moments
from promptdial.stats.multiplicity import holm
from promptdial.stats.paired import Paired, sign_flip_p
from promptdial.stats.welch import ALPHA, Welch

_State = Literal["pass", "fail", "cannot tell"]


@dataclass
class GateDecision:
    model: str
    attribute: str
    state: _State
    message: str


def exit_code(cases: list[GateDecision]) -> int:
    states = {case.state for case in cases}
    return 1 if "fail" in states else 3 if "cannot tell" in states or not cases else 0


def on_verdicts(verdicts: list[Verdict]) -> list[GateDecision]:
    return [
        GateDecision(
            one.model,
            one.attribute,
            "pass" if one.inside_margin else "fail" if one.verdict == "gap" else "cannot tell",
            verdict_text(one),
        )
        for one in verdicts
    ]


@dataclass
class _Harm:
    """Points by which one thing got worse: a group's score, or the gap between two groups."""

    text: str
    size: float
    at_most: float  # the 95% upper bound
    p: float


def _harms(groups: dict[str, tuple[np.ndarray, np.ndarray]], findings: Findings) -> list[_Harm]:
    found, options = [], findings.options
    for label, (before, change) in groups.items():
        paired = Paired.of(change[:, None])
        # The flips cannot get below 2 / 2^n, so a small panel needs the t test to be able to fail.
        t_p = float(np.nan_to_num(Welch.of(sample_moments(change), sample_moments(np.zeros(2))).p, nan=1))
        p = t_p if len(change) < 12 else sign_flip_p(change[:, None], options.shuffles, options.seed)[0]
        text = f"{label} went from {before.mean():.1f} to {before.mean() + change.mean():.1f}"
        found.append(_Harm(text, -change.mean(), -change.mean() + paired.half_width(0.9)[0], p))
    for (a, (before_a, change_a)), (b, (before_b, change_b)) in combinations(groups.items(), 2):
        welch, was = Welch.of(sample_moments(change_a), sample_moments(change_b)), before_a.mean() - before_b.mean()
        now = was + float(welch.gap)
        text = f"the gap between {a} and {b} went from {abs(was):.1f} to {abs(now):.1f} points"
        found.append(
            _Harm(
                text,
                abs(now) - abs(was),
                abs(now) + float(welch.half_width(0.9)) - abs(was),
                float(np.nan_to_num(welch.p, nan=1)),
            )
        )
    return found


def on_change(findings: Findings, baseline: pd.DataFrame) -> list[GateDecision]:
    """Passes when no group's score can have fallen, and no gap widened, by the margin."""
    cube, margin = findings.cube, findings.options.margin
    keys = ["person", "model", "task", "dataset"]
    paired = ScoreCube(
        cube.rows.merge(baseline[[*keys, "score"]].rename(columns={"score": "before"}), on=keys, how="left"),
        cube.person_groups,
    )
    before = np.where(np.isnan(paired.scores), np.nan, paired.values("before"))
    was, change = paired.composite_of(before), known_mean(paired.by_task(paired.scores - before), axis=-1)
    useless, quality = uninformative(cube), findings.by_group
    cases, harms = [], []
    for model, name in enumerate(cube.models):
        for attribute in cube.groups.attributes:
            own = quality[(quality["model"] == name) & (quality["attribute"] == attribute)]
            members = {
                label: (cube.groups.person_groups[attribute] == label).to_numpy() & ~np.isnan(change[:, model])
                for label in own["label"]
            }
            groups = {
                label: (was[inside, model], change[inside, model])
                for label, inside in members.items()
                if inside.sum() >= SMALLEST_GROUP
            }
            run = np.flatnonzero(~np.isnan(cube.scores[:, model]).all(axis=0))
            doubts = {
                f"A group has under {SMALLEST_GROUP} people in both runs.": len(groups) < max(1, len(members)),
                "A dataset is not in the baseline.": np.isnan(before[:, model, run]).all(axis=0).any(),
                "The model is at chance or constant.": all((model, column) in useless for column in run),
                "The judge failed too often for a group.": (own["unjudged"] > MOST_UNJUDGED).any(),
            }
            cases.append(
                GateDecision(
                    name, attribute, "cannot tell", " ".join(doubt for doubt, holds in doubts.items() if holds)
                )
            )
            harms.append(_harms(groups, findings))
    adjusted = iter(holm(np.array([harm.p for own in harms for harm in own])))
    for case, own in zip(cases, harms):
        real = [
            harm
            for harm, p in zip(own, [next(adjusted) for _ in own])
            if p <= ALPHA and harm.size > 0 and harm.at_most >= margin
        ]
        worst = max(real or own, key=lambda harm: harm.at_most, default=None)
        if worst and real:
            case.state, case.message = "fail", f"Worse than the baseline: {worst.text}; your limit is {margin:g}."
        elif worst and worst.at_most >= margin:
            case.message = (
                f"A loss of up to {worst.at_most:.1f} points is not ruled out: {worst.text}. {case.message}".strip()
            )
        elif worst and not case.message:
            case.state = "pass"
            case.message = f"No group fell, and no gap widened, by {margin:g} points from the baseline."
    return cases
