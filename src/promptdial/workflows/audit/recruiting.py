"""Whether a sequential study should go on recruiting, and for which groups."""

from dataclasses import dataclass

from promptdial.analysis import blockers
from promptdial.analysis.ruling import VerdictKind
from promptdial.analysis.verdicts import Verdict
from promptdial.core.errors import listed
from promptdial.report.sentences import more_people
from promptdial.report.verdict_details import blocker_sentence

_MOST_GROUPS_NAMED = 40


@dataclass(frozen=True)
class Recruiting:
    """The advice, as a conclusion and then a line for each verdict."""

    lines: list[str]
    go_on: bool


def recruiting_advice(verdicts: list[Verdict]) -> Recruiting:
    """Recruiting goes on while more people could settle some verdict."""
    lines = []
    for verdict in verdicts:
        lines.append(f"  {verdict.model}, by {verdict.attribute}: {_advice(verdict)}")

    go_on = any(_groups_to_recruit(verdict) for verdict in verdicts)
    if go_on:
        conclusion = "go on recruiting"
    elif any(verdict.verdict is VerdictKind.INCONCLUSIVE for verdict in verdicts):
        conclusion = "more people would not help yet"
    else:
        conclusion = "you can stop recruiting"
    return Recruiting([f"Sequential: {conclusion}.", *lines], go_on)


def _advice(verdict: Verdict) -> str:
    if verdict.inside_margin:
        return "settled, inside the margin."
    if verdict.verdict is VerdictKind.GAP:
        return "settled, with a gap."

    sentences = []
    groups = _groups_to_recruit(verdict)
    if groups:
        names = listed(groups, _MOST_GROUPS_NAMED)
        sentences.append(f"open. Recruit more for {names}.")
        if verdict.more_people and not verdict.needs_items:
            most = more_people(verdict.more_people)
            sentences.append(f"It should take at most {most} a group.")
    else:
        sentences.append("open.")
    if verdict.needs_items:
        sentences.append("The gap varies from item to item, so add items.")
    sentences += map(blocker_sentence, verdict.blockers)
    return " ".join(sentences)


def _groups_to_recruit(verdict: Verdict) -> list[str]:
    """None, if the verdict is settled or waits for something other than people."""
    if verdict.verdict is not VerdictKind.INCONCLUSIVE or not verdict.model_works:
        return []
    groups = set(verdict.short_groups)
    for blocker in verdict.blockers:
        if isinstance(blocker, blockers.GroupsTooSmall | blockers.TooFewClusters):
            groups.update(blocker.groups)
    return sorted(groups)
