"""Verdicts in plain words."""

from promptdial.analysis.blockers import DatasetInDoubt, MoreTurns
from promptdial.analysis.by_dataset import DatasetGap
from promptdial.analysis.caveats import (
    ClearOnlyHere,
    RealButSmall,
    ScopeCaveat,
    SizeCaveat,
)
from promptdial.analysis.overall import Gap
from promptdial.analysis.ruling import VerdictKind
from promptdial.analysis.verdicts import Verdict
from promptdial.core.errors import listed
from promptdial.report.figures import shown_gap
from promptdial.report.gap_sentences import (
    attribute_of,
    both_scores,
    likely_range,
    on_dataset,
    on_tasks,
    people_of,
    quoted,
    range_in_words,
    recruits_needed,
    trails,
)
from promptdial.report.log_sentences import log_details, log_headline
from promptdial.report.reasons import reason_in_brief
from promptdial.report.verdict_details import (
    blocker_sentence,
    more_turns,
    scope_caveat_sentence,
    size_caveat_sentence,
)

CANNOT_TELL = "Cannot tell yet:"


def verdict_text(verdict: Verdict) -> str:
    """The headline and its details. It names no group that is too small to show."""
    sentences = [verdict_headline(verdict)]
    sentences += verdict_details(verdict)
    return " ".join(sentences)


def verdict_reason(verdict: Verdict) -> str:
    """The verdict's text for results.json.

    That file is for the study's owner, so it also names the groups that are too small.
    """
    text = verdict_text(verdict)
    if verdict.too_small:
        groups = listed(verdict.too_small)
        text += f" Too small: {groups}."
    return text


def verdict_headline(verdict: Verdict) -> str:
    """The outcome, with the gap that it is about, for a reader with no statistics."""
    if verdict.log:
        return log_headline(verdict, verdict.log)
    if verdict.rests_on_turns and verdict.turn_gap:
        return f"{more_turns(verdict.turn_gap)}."
    gap = verdict.leading_gap
    if gap is None:
        return _cannot_tell(verdict)
    if verdict.verdict is VerdictKind.GAP:
        return f"{trails(gap, _scope(verdict, gap))}{_against_the_limit(verdict, gap)}"
    if verdict.verdict is VerdictKind.WITHIN_MARGIN:
        outcome = f"No gap above {verdict.margin:g} points {on_tasks(verdict.tasks)}."
        return f"{outcome} {_widest(gap)}"
    if _is_wide_but_unsure(verdict):
        return f"{CANNOT_TELL} {_trails_so_far(verdict, gap)}, {_doubt(verdict)}."
    if verdict.typical_inside_margin:
        return f"{_cannot_tell(verdict)} {_typical(verdict)}. {_widest(gap)}"
    return f"{_cannot_tell(verdict)} {_widest(gap, _scope(verdict, gap))}"


def verdict_details(verdict: Verdict) -> list[str]:
    """The sentences after the headline.

    They say more on the gap, then what blocks a pass, and then what the verdict does
    not cover.
    """
    if verdict.log:
        return log_details(verdict, verdict.log)
    sentences = _how_sure(verdict)

    leads_with_a_dataset = isinstance(verdict.leading_gap, DatasetGap)
    if verdict.gap is not None and leads_with_a_dataset:
        sentences.append(_further_gap(verdict, verdict.gap))
    for caveat in verdict.caveats:
        if isinstance(caveat, SizeCaveat) and not isinstance(caveat, RealButSmall):
            sentences.append(_on_the_average(verdict, size_caveat_sentence(caveat)))
    if verdict.dataset_gap is not None and not leads_with_a_dataset:
        sentences.append(_further_gap(verdict, verdict.dataset_gap))

    sentences += _what_blocks_a_pass(verdict)
    for caveat in verdict.caveats:
        if isinstance(caveat, ScopeCaveat):
            sentences.append(scope_caveat_sentence(caveat))
    return sentences


def verdict_badge(verdict: Verdict) -> str:
    """The outcome in a word or two, with a symbol for readers who see no colour."""
    if verdict.verdict is VerdictKind.WITHIN_MARGIN:
        return "● within margin"
    if verdict.verdict is VerdictKind.INCONCLUSIVE:
        return "? inconclusive"
    if verdict.inside_margin:
        return "◆ small gap"
    if verdict.explained_by_topic:
        return "◆ gap from what is asked"
    return "▲ gap"


def _scope(verdict: Verdict, gap: Gap | DatasetGap) -> str:
    if isinstance(gap, DatasetGap):
        return on_dataset(gap.dataset)
    return on_tasks(verdict.tasks)


def _on_the_average(verdict: Verdict, sentence: str) -> str:
    """A sentence on the average says so, where it would pass for one on a dataset."""
    if not isinstance(verdict.leading_gap, DatasetGap):
        return sentence
    return f"On average over all datasets: {sentence[0].lower()}{sentence[1:]}"


def _against_the_limit(verdict: Verdict, gap: Gap | DatasetGap) -> str:
    """The end of the sentence on a real gap."""
    margin = f"{verdict.margin:g}"
    if verdict.inside_margin:
        return f". The gap is real, but lies inside your margin of {margin}."
    if shown_gap(gap).high < verdict.margin:
        # Other groups, a single dataset or a blocker keep it from passing.
        return (
            f". The gap is real, and one over your margin of {margin} "
            "is still possible."
        )
    if verdict.size < verdict.margin:
        return f". The gap is real, and could be over your margin of {margin}."
    return f"; your margin is {margin}."


def _widest(gap: Gap | DatasetGap, scope: str = "") -> str:
    """For a gap that could be chance. Those whom it puts behind may not be."""
    words = ["The widest gap by", attribute_of(gap.attribute, gap.a), scope]
    subject = " ".join(filter(None, words))
    return f"{subject} is {shown_gap(gap).size:.1f} points: {both_scores(gap)}."


def _further_gap(verdict: Verdict, gap: Gap | DatasetGap) -> str:
    """The average after a dataset's gap, or a dataset's gap after the average."""
    scope = _scope(verdict, gap)
    if verdict.verdict is VerdictKind.GAP:
        return f"{trails(gap, scope)} (probably {likely_range(gap)})."
    return _widest(gap, scope)


def _is_wide_but_unsure(verdict: Verdict) -> bool:
    """Whether a gap past the margin was seen, and only lacks the data to confirm it."""
    if verdict.blockers:
        return isinstance(verdict.blockers[0], DatasetInDoubt)
    return verdict.size >= verdict.margin


def _trails_so_far(verdict: Verdict, gap: Gap | DatasetGap) -> str:
    facing = shown_gap(gap)
    people = f"people {people_of(gap.attribute, facing.worse)}"
    size = f"{facing.size:.1f} points below the {quoted(facing.better)} group"
    scores = f"{facing.worse_mean:.1f} against {facing.better_mean:.1f}"
    return f"{people} score {size} {_scope(verdict, gap)} ({scores})"


def _doubt(verdict: Verdict) -> str:
    """Why a wide gap is no finding."""
    if verdict.needs_items and not verdict.blockers:
        return "but that varies from item to item, so more items would help most"
    if any(isinstance(caveat, ClearOnlyHere) for caveat in verdict.caveats):
        return "but they were recruited in too few places to be sure"
    return "but with so few people that could be chance"


def _typical(verdict: Verdict) -> str:
    """The weaker finding of a study that is too small for a pass."""
    margin = f"{verdict.margin:g} points {on_tasks(verdict.tasks)}"
    return f"Typical people are served alike, to within {margin}"


def _cannot_tell(verdict: Verdict) -> str:
    """Why a verdict is inconclusive: its first blocker, or too few items or people."""
    if verdict.blockers:
        reason = reason_in_brief(verdict.blockers[0])
    elif verdict.typical_inside_margin:
        reason = (
            f"a study of this size could miss up to {verdict.unseen_share:.0%} "
            "of a group being served very badly"
        )
    elif verdict.needs_items:
        reason = "the gap varies from item to item, so more items would help most"
    else:
        reason = f"about {recruits_needed(verdict)} a group would settle it"
    return f"{CANNOT_TELL} {reason}."


def _how_sure(verdict: Verdict) -> list[str]:
    """The figures that the headline has no room for."""
    sentences = []
    gap = verdict.leading_gap
    turns = verdict.turn_gap
    is_open = verdict.verdict is VerdictKind.INCONCLUSIVE and not verdict.blockers
    if verdict.rests_on_turns and turns:
        likely = range_in_words(turns.low, turns.high, digits=2)
        sentences.append(f"The true gap is probably {likely} turns.")
        sentences.append("The last replies show no clear gap in score.")
    elif gap and verdict.verdict is VerdictKind.GAP:
        sentences.append(f"The true gap is probably {likely_range(gap)} points.")

    if verdict.fails and verdict.typical_inside_margin:
        unseen = f"up to {verdict.unseen_share:.0%} of a group could fail unseen"
        sentences.append(f"{_typical(verdict)}; {unseen}.")

    if is_open and verdict.more_people and not verdict.needs_items:
        enough = f"About {recruits_needed(verdict)} a group would settle it"
        if _is_wide_but_unsure(verdict):
            sentences.append(
                f"{enough} whatever the true gap, and fewer will do if it is wide."
            )
        elif verdict.typical_inside_margin:
            sentences.append(f"{enough}.")
    return sentences


def _what_blocks_a_pass(verdict: Verdict) -> list[str]:
    """Each blocker in full, unless the headline has said all of it."""
    headline = verdict_headline(verdict).lower()
    sentences = []
    for blocker in verdict.blockers:
        sentence = blocker_sentence(blocker)
        is_the_gap = isinstance(blocker, MoreTurns) and verdict.rests_on_turns
        if isinstance(blocker, DatasetInDoubt):
            is_the_gap = blocker.gap is verdict.leading_gap
        if not is_the_gap and sentence.lower() not in headline:
            sentences.append(sentence)
    return sentences
