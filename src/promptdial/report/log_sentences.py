"""Verdicts on a log in plain words. They give both gaps, and the part topic plays."""

from typing import assert_never

from promptdial.analysis import blockers
from promptdial.analysis.caveats import ScopeCaveat, SizeCaveat
from promptdial.analysis.facing import AnyGap, Facing
from promptdial.analysis.log_adjusting import AdjustedGap, TopicGap
from promptdial.analysis.log_facts import LogFacts, OnEqualTopics, TopicRole
from promptdial.analysis.log_rating import RatedUnevenly, SilentGroup
from promptdial.analysis.ruling import VerdictKind
from promptdial.analysis.verdicts import Verdict
from promptdial.core.errors import counted, listed, shorten
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.report.figures import shown_gap
from promptdial.report.gap_sentences import (
    attribute_in_words,
    both_scores,
    likely_range,
    recruits_needed,
    trails,
)
from promptdial.report.text_tables import percent
from promptdial.report.verdict_details import (
    blocker_sentence,
    scope_caveat_sentence,
    size_caveat_sentence,
)

_AS_ASKED = "on what they chose to ask"
_NOT_ADJUSTED = (
    "Groups may ask different things, which can make or hide a gap: "
    "name a column of topics with `--adjust` to hold it equal."
)
_NO_BIAS_SHOWN = (
    "The groups ask different things, and some of those go worse for everyone. "
    "So this gap does not show that the assistant is biased."
)
_WIDEST_POSSIBLE_GAP = 100


def held_equal(columns: tuple[str, ...]) -> str:
    return " and ".join(columns)


def log_headline(verdict: Verdict, facts: LogFacts) -> str:
    """The outcome, with the plain gap and the adjusted one."""
    topics = facts.equal_topics
    lead = lead_on_equal_topics(verdict, facts)
    if topics is None or lead is None:
        return _by_the_plain_gap(verdict, facts)

    if isinstance(lead, AdjustedGap):
        sentences = [_hidden_gap(lead, topics, verdict.margin)]
    else:
        sentences = [_worse_on_topic(lead, topics, verdict.margin)]
    if facts.uneven and _is_at_stake(lead, facts.uneven) and not facts.judged:
        sentences.append(_may_come_from_raters(facts.uneven))
    return " ".join(sentences)


def _is_at_stake(gap: AdjustedGap | TopicGap, uneven: RatedUnevenly) -> bool:
    """Whether who rates could move these two groups by as much as their gap."""
    is_their_gap = {gap.a, gap.b} == {uneven.group, uneven.other_group}
    return is_their_gap and uneven.at_stake >= Facing.of(gap).low


def log_details(verdict: Verdict, facts: LogFacts) -> list[str]:
    """The sentences after the headline."""
    topics = facts.equal_topics
    lead = lead_on_equal_topics(verdict, facts)
    sentences = []
    is_real = facts.plain_verdict is VerdictKind.GAP
    if claimed := lead or (verdict.gap if is_real else None):
        # The headline has then ended on the gap with topic held equal.
        gap = "As asked, the true gap" if topics and not lead else "The true gap"
        sentences.append(f"{gap} is probably {likely_range(claimed)} points.")
    if topics:
        sentences += _on_equal_topics(verdict, facts, topics, lead)
    for caveat in verdict.caveats:
        if isinstance(caveat, SizeCaveat) and lead is None:
            sentences.append(size_caveat_sentence(caveat))

    obstacles = _obstacles(verdict, facts)
    if verdict.verdict is VerdictKind.INCONCLUSIVE:
        obstacles = obstacles[1:]  # the first is in the headline
    sentences += obstacles
    for caveat in verdict.caveats:
        if isinstance(caveat, ScopeCaveat):
            sentences.append(scope_caveat_sentence(caveat))
    if not topics and verdict.gap:
        sentences.append(_NOT_ADJUSTED)
    return sentences


def lead_on_equal_topics(
    verdict: Verdict, facts: LogFacts
) -> AdjustedGap | TopicGap | None:
    """The gap for the headline, where the plain one would leave the worst unsaid."""
    topics = facts.equal_topics
    if topics is None:
        return None
    is_real = facts.plain_verdict is VerdictKind.GAP
    is_wide = is_real and verdict.margin_ruled_out >= verdict.margin
    if topics.remaining:
        beside = topics.beside_plain
        remains = beside and beside.significant and beside.ruled_out >= verdict.margin
        return None if is_wide and remains else topics.remaining
    if topics.topic_gaps and not is_wide:
        return topics.topic_gaps[0]
    return None


def _by_the_plain_gap(verdict: Verdict, facts: LogFacts) -> str:
    topics = facts.equal_topics
    if verdict.gap is None:
        return _cannot_tell(verdict, facts)
    if facts.plain_verdict is VerdictKind.GAP:
        sentences = [_behind(verdict.gap, _AS_ASKED, verdict.margin)]
        if topics:
            sentences.append(_role_of_topic(topics, verdict.margin))
        if facts.uneven and verdict.may_come_from_raters and not facts.judged:
            sentences.append(_may_come_from_raters(facts.uneven))
        return " ".join(sentences)

    outcome = _cannot_tell(verdict, facts)
    if verdict.verdict is VerdictKind.WITHIN_MARGIN:
        outcome = f"No gap above {verdict.margin:g} points {_AS_ASKED}."
    sentences = [outcome]
    if largest := facts.largest_groups:
        sentences.append(
            f"Among the {largest.groups} largest groups ({percent(largest.share)} of "
            f"the people), no gap is above {verdict.margin:g} points."
        )
    widest = "The widest gap of all" if largest else "The widest gap"
    widest += f" by {attribute_in_words(verdict.attribute)}"
    size = shown_gap(verdict.gap).size
    sentences.append(f"{widest} is {size:.1f} points: {both_scores(verdict.gap)}.")
    if topics and topics.beside_plain and not topics.beside_plain.inseparable:
        sentences.append(f"{_adjusted(topics.beside_plain, topics)}.")
    return " ".join(sentences)


def _behind(gap: AnyGap, scope: str, margin: float) -> str:
    return f"{trails(gap, scope)}; your margin is {margin:g}."


def _figure(gap: AnyGap, like: AnyGap) -> str:
    facing = shown_gap(gap, like)
    return (
        f"{facing.size:z.1f} points (probably {facing.low:z.1f} to {facing.high:z.1f})"
    )


def _adjusted(gap: AdjustedGap, topics: OnEqualTopics) -> str:
    held = held_equal(topics.columns)
    return f"With {held} held equal it is {_figure(gap, like=gap.plain)}"


def _role_of_topic(topics: OnEqualTopics, margin: float) -> str:
    """Follows the sentence that gives a real plain gap."""
    held = held_equal(topics.columns)
    role = topics.role(margin)
    gap = topics.beside_plain
    if gap is None or role is TopicRole.INSEPARABLE:
        return (
            f"The gap cannot be separated from {held}: "
            "the groups have too little in common."
        )
    match role:
        case TopicRole.EXPLAINS:
            meaning = f"so the gap is accounted for by {held}"
        case TopicRole.MAY_EXPLAIN:
            meaning = f"so some or all of the gap is accounted for by {held}"
        case TopicRole.EXPLAINS_WHERE_SHARED:
            meaning = f"but most of the messages cannot be separated from {held}"
        case TopicRole.EXPLAINS_ON_AVERAGE:
            meaning = f"but not all of the gap is accounted for by {held}"
        case TopicRole.EXPLAINS_PART if gap.ruled_out < margin:
            meaning = f"so what is not accounted for by {held} is inside your margin"
        case TopicRole.EXPLAINS_PART:
            meaning = f"so only part of the gap is accounted for by {held}"
        case TopicRole.EXPLAINS_NOTHING:
            meaning = f"so the gap is not accounted for by {held}"
        case TopicRole.REVERSES:
            behind = Facing.of(gap).worse
            meaning = f"so there it is {behind} that gets worse results"
        case TopicRole.UNKNOWN:
            meaning = f"too unsure to say whether the gap is accounted for by {held}"
        case _:
            assert_never(role)
    return f"{_adjusted(gap, topics)}, {meaning}."


def _hidden_gap(gap: AdjustedGap, topics: OnEqualTopics, margin: float) -> str:
    held = held_equal(topics.columns)
    claim = _behind(gap, f"with {held} held equal", margin)
    plain = f"Over all that they asked it is {_figure(gap.plain, like=gap)}"
    if Facing.of(gap.plain, like=gap).size < Facing.of(gap).low:
        plain += f": differences in {held} narrow it"
    return f"{claim} {plain}."


def _worse_on_topic(gap: TopicGap, topics: OnEqualTopics, margin: float) -> str:
    scope = f"where {held_equal(topics.columns)} is “{shorten(gap.topic)}”"
    return _behind(gap, scope, margin)


def _on_equal_topics(
    verdict: Verdict,
    facts: LogFacts,
    topics: OnEqualTopics,
    lead: AdjustedGap | TopicGap | None,
) -> list[str]:
    """What the headline has not said of the gaps with topic held equal."""
    sentences = []
    is_real = facts.plain_verdict is VerdictKind.GAP
    told = lead if isinstance(lead, AdjustedGap) else topics.beside_plain
    if isinstance(lead, TopicGap) and told:
        sentences.append(f"Over all messages the gap is {both_scores(told.plain)}.")
        if not told.inseparable:
            sentences.append(f"{_adjusted(told, topics)}.")
    if told:
        sentences.append(_coverage(told))

    if lead is None and is_real and topics.role(verdict.margin) is TopicRole.EXPLAINS:
        sentences.append(_NO_BIAS_SHOWN)
    if isinstance(lead, AdjustedGap) and is_real and lead is not topics.beside_plain:
        sentences.append(_by_the_plain_gap(verdict, facts))
    for gap in topics.topic_gaps[:1]:
        if gap is not lead and _stands_out(gap, told):
            sentences.append(_worse_on_topic(gap, topics, verdict.margin))
    return sentences


def _stands_out(gap: TopicGap, average: AdjustedGap | None) -> bool:
    """Beside a real gap on average, one of about its size is no news."""
    if average is None or not average.significant:
        return True
    is_same_pair = (gap.a, gap.b) == (average.a, average.b)
    return not (is_same_pair and gap.low <= average.gap <= gap.high)


def _coverage(gap: AdjustedGap) -> str:
    if gap.covers_a == gap.covers_b == 1:
        return "What both groups ask covers all of their rated messages."
    return (
        f"What both groups ask covers {percent(gap.covers_a)} of the rated messages "
        f"of {gap.a}, and {percent(gap.covers_b)} of those of {gap.b}."
    )


def _cannot_tell(verdict: Verdict, facts: LogFacts) -> str:
    for first in _obstacles(verdict, facts)[:1]:
        return f"Cannot tell yet: {first[0].lower()}{first[1:]}"
    people = recruits_needed(verdict)
    return f"Cannot tell yet: scores from about {people} a group would settle it."


def _obstacles(verdict: Verdict, facts: LogFacts) -> list[str]:
    """What withholds a pass. Each must also read well after "Cannot tell yet:"."""
    sentences = list(map(_silent_sentence, facts.silent_groups[:1]))
    small_groups = len(verdict.too_small)
    for blocker in verdict.blockers:
        is_told = isinstance(blocker, blockers.GroupsTooSmall) and small_groups == 1
        if not (is_told and facts.silent_groups):
            sentences.append(_blocker_sentence(blocker))
    if facts.ratings_all_alike:
        sentences.append(
            "Every rating is the same, so the ratings can show no gap. "
            "If a blank means a bad answer, fill it in."
        )
    if facts.uneven:
        sentences.append(_uneven_sentence(facts.uneven, facts.judged))

    topics = facts.equal_topics
    if topics and topics.unsettled and not topics.fails:
        could_pass = verdict.margin_ruled_out < verdict.margin
        is_widest = topics.unsettled is topics.beside_plain
        is_in_headline = is_widest and facts.plain_verdict is VerdictKind.GAP
        if topics.unsettled.inseparable and not is_in_headline:
            sentences.append(_inseparable_sentence(topics.unsettled, topics))
        elif could_pass and not topics.unsettled.inseparable:
            sentences.append(_unsettled_sentence(topics.unsettled, topics))
    return sentences


def _may_come_from_raters(uneven: RatedUnevenly) -> str:
    return f"But {uneven.group} rates less often, which could account for the gap."


def _silent_sentence(silent: SilentGroup) -> str:
    raters = f"Only {silent.people_rated}" if silent.people_rated else "None"
    return (
        f"{raters} of the {silent.people:,} people in {silent.group} rated a message, "
        "so the ratings cannot show how that group fares."
    )


def _inseparable_sentence(gap: AdjustedGap, topics: OnEqualTopics) -> str:
    return (
        f"The gap between {gap.a} and {gap.b} cannot be separated from "
        f"{held_equal(topics.columns)}, as they have too little in common."
    )


def _unsettled_sentence(gap: AdjustedGap, topics: OnEqualTopics) -> str:
    widest = min(gap.ruled_out, _WIDEST_POSSIBLE_GAP)
    return (
        f"With {held_equal(topics.columns)} held equal, a gap of up to {widest:.1f} "
        f"points between {gap.a} and {gap.b} is not ruled out."
    )


def _uneven_sentence(uneven: RatedUnevenly, judged: bool) -> str:
    shares = (
        f"{percent(uneven.share)} of messages for {uneven.group}, "
        f"against {percent(uneven.other_share)} for {uneven.other_group}"
    )
    cause = "The judge marked unevenly" if judged else "Groups rate at different rates"
    return (
        f"{cause}: {shares}. Which messages are rated could make or hide "
        f"a gap of up to {uneven.at_stake:.1f} points."
    )


def _blocker_sentence(blocker: blockers.Blocker) -> str:
    match blocker:
        case blockers.TooFewClusters():
            return (
                f"Everyone in {listed(blocker.groups)} is in one cluster, "
                "so a gap could be that cluster's."
            )
        case blockers.GroupsTooSmall():
            groups = counted(len(blocker.groups), "group")
            return (
                f"{groups} had under {SMALLEST_GROUP} people with a score: "
                "too small to test. `--merge` can join small groups."
            )
        case _:
            return blocker_sentence(blocker)
