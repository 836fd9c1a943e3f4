"""Verdicts in plain words. A gap is always told with both groups' scores, so that its size has a context."""

import math

from promptdial.analysis.by_dataset import DatasetGap
from promptdial.analysis.caveats import ScopeCaveat, SizeCaveat
from promptdial.analysis.facing import Facing
from promptdial.analysis.judge_agreement import AGREEMENT_BAR, JudgeAgreement
from promptdial.analysis.overall import Gap
from promptdial.analysis.ruling import VerdictKind
from promptdial.analysis.verdicts import Verdict
from promptdial.core.errors import listed
from promptdial.report.verdict_details import blocker_sentence, scope_caveat_sentence, size_caveat_sentence
from promptdial.stats.agreement import Estimate

# The number of people needed is an estimate, so from here on it is rounded up to a ten.
_ROUND_PEOPLE_FROM = 20


def verdict_text(verdict: Verdict) -> str:
    """The headline and its details. It names no group that is too small to show."""
    return " ".join([verdict_headline(verdict), *verdict_details(verdict)])


def verdict_reason(verdict: Verdict) -> str:
    """The text for results.json. That file is for the study's owner, so it also names the groups that are too small."""
    text = verdict_text(verdict)
    if verdict.too_small:
        text += f" Too small: {listed(verdict.too_small)}."
    return text


def verdict_headline(verdict: Verdict) -> str:
    """The outcome, with the gap that it is about."""
    if verdict.gap is None:
        if verdict.dataset_gap is None:
            return _cannot_tell(verdict)
        return _worse_on_dataset(verdict.dataset_gap, verdict.margin)

    scope = _scope(verdict.tasks)
    if verdict.verdict is VerdictKind.GAP:
        return _worse(verdict.gap, scope, verdict.margin)

    widest = both_scores(verdict.gap)
    if verdict.verdict is VerdictKind.WITHIN_MARGIN:
        return f"No gap above {verdict.margin:g} points {scope}. The widest is {widest}."
    return f"{_cannot_tell(verdict)} The widest gap {scope} is {widest}."


def verdict_details(verdict: Verdict) -> list[str]:
    """The sentences after the headline: more on the gap, what blocks a pass, and what the verdict does not cover."""
    sentences = []
    if verdict.gap is not None and verdict.dataset_gap is not None:
        sentences.append(_worse_on_dataset(verdict.dataset_gap, verdict.margin))

    for caveat in verdict.caveats:
        if isinstance(caveat, SizeCaveat):
            sentences.append(size_caveat_sentence(caveat))

    blockers = verdict.blockers
    if verdict.verdict is VerdictKind.INCONCLUSIVE:
        blockers = blockers[1:]  # the first is in the headline
    for blocker in blockers:
        sentences.append(blocker_sentence(blocker))

    for caveat in verdict.caveats:
        if isinstance(caveat, ScopeCaveat):
            sentences.append(scope_caveat_sentence(caveat))
    return sentences


def verdict_badge(verdict: Verdict) -> str:
    """The outcome in a word or two. Its symbol tells it apart without the help of colour."""
    if verdict.verdict is VerdictKind.WITHIN_MARGIN:
        return "● within margin"
    if verdict.verdict is VerdictKind.INCONCLUSIVE:
        return "? inconclusive"
    if verdict.inside_margin:
        return "◆ small gap"
    return "▲ gap"


def both_scores(gap: Gap | DatasetGap) -> str:
    """As in "61.0 for L2 against 68.5 for L1", with the lower score first."""
    facing = Facing.of(gap)
    worse = f"{facing.worse_mean:.1f} for {facing.worse}"
    better = f"{facing.better_mean:.1f} for {facing.better}"
    return f"{worse} against {better}"


def _scope(tasks: tuple[str, ...]) -> str:
    if len(tasks) == 1:
        return f"on {tasks[0]}"
    return f"on average over {len(tasks)} tasks"


def _worse(gap: Gap | DatasetGap, scope: str, margin: float) -> str:
    facing = Facing.of(gap)
    claim = f"The group {facing.worse} gets worse results than {facing.better} {scope}"
    scores = f"{facing.worse_mean:.1f} against {facing.better_mean:.1f}"
    interval = f"{facing.low:z.1f} to {facing.high:.1f}"
    return f"{claim}: {scores}, a gap of {facing.size:.1f} points ({interval}); your limit is {margin:g}."


def _worse_on_dataset(gap: DatasetGap, margin: float) -> str:
    return _worse(gap, f"on {gap.dataset}", margin)


def _cannot_tell(verdict: Verdict) -> str:
    """Gives the first blocker as the reason. With no blocker, all that is missing is people."""
    if verdict.blockers:
        sentence = blocker_sentence(verdict.blockers[0])
        reason = sentence[0].lower() + sentence[1:]
        return f"Cannot tell yet: {reason}"
    return f"Cannot tell yet: about {_more_people(verdict.more_people)} a group would settle it."


def _more_people(count: int | None) -> str:
    if count is None or count == 1:
        return "1 more person"
    if count >= _ROUND_PEOPLE_FROM:
        count = math.ceil(count / 10) * 10
    return f"{count:,} more people"


def agreement_sentence(agreement: JudgeAgreement) -> str:
    """How the judge's marks compare with people's, and whether that is good enough."""
    r = _statistic("r", agreement.r)
    kappa = _statistic("kappa", agreement.kappa)
    meets = "meets" if agreement.meets_bar else "does not meet"
    return (
        f"On {agreement.answers} answers marked blind, {r} and {kappa}. "
        f"That {meets} the paper's bar of {AGREEMENT_BAR}."
    )


def _statistic(name: str, estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return f"{name} is undefined"
    interval = f"{estimate.low:.2f} to {estimate.high:.2f}"
    return f"{name} = {estimate.value:.2f} ({interval})"
