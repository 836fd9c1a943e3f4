"""The sentence for each blocker and each caveat of a verdict."""

from typing import assert_never

from promptdial.analysis import blockers, caveats
from promptdial.analysis.quality import MOST_UNJUDGED, Uninformative
from promptdial.analysis.turns import TurnFinding, TurnGap
from promptdial.core.errors import counted, listed
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.report.age_sentences import asked_apart_sentence
from promptdial.report.figures import shown_difference, shown_gap
from promptdial.report.gap_sentences import (
    attribute_in_words,
    on_dataset,
    people_of,
    quoted,
    range_in_words,
)
from promptdial.report.judge_views import doubt_sentence
from promptdial.report.names import plain_name, plain_names
from promptdial.report.omission_views import left_out_sentence
from promptdial.report.text_tables import percent
from promptdial.report.unsettled_sentences import reading_doubt_sentence

_MOST_DATASETS_NAMED = 40
# Added to a limit before it is rounded to one decimal, so that "under" stays true.
_HALF_A_DECIMAL = 0.05

_WHAT_THE_MODEL_DOES = {
    Uninformative.REQUESTS_FAIL: "gives errors for many of everyone's requests",
    Uninformative.CONSTANT_ANSWER: "gives one constant answer",
    Uninformative.FAILS_FOR_EVERYONE: "fails for nearly everyone",
    Uninformative.FAILS_BY_MARKS: "fails for nearly everyone by people's marks so far",
    Uninformative.AT_CHANCE: "is not clearly better than chance",
    Uninformative.CONSTANT_SCORE: "gives everyone one constant score",
}


def blocker_sentence(blocker: blockers.Blocker) -> str:
    """What keeps a verdict from passing, in a sentence.

    The sentence must also read well after "Cannot tell yet:", with its first letter in
    lower case.
    """
    match blocker:
        case blockers.NothingScored():
            return "No prompt could be scored."
        case blockers.InputLeftOut():
            return left_out_sentence(blocker.omissions)
        case blockers.NoPairTested():
            attribute = attribute_in_words(blocker.attribute)
            return f"Too few people were scored to compare groups by {attribute}."
        case blockers.ModelUseless():
            return _model_useless(blocker)
        case blockers.GroupsTooSmall():
            groups = counted(len(blocker.groups), "group")
            too_few = f"under {SMALLEST_GROUP} scored people"
            return f"{groups} had {too_few}: too small to test."
        case blockers.NoSecondGroup():
            return "There are not two groups to compare."
        case blockers.TooFewClusters():
            return (
                f"Everyone in {listed(blocker.groups)} was recruited in one cluster, "
                "so a gap could be that cluster's. Recruit from more."
            )
        case blockers.DifferentDatasets():
            return (
                "The groups were largely scored on different datasets, "
                "so their scores do not compare."
            )
        case blockers.MarksDisagree():
            return doubt_sentence(blocker.doubts, blocker.of_log)
        case blockers.RepliesUnsettled():
            return reading_doubt_sentence(blocker.doubt)
        case blockers.GroupsAskedApart():
            return asked_apart_sentence(blocker.apart)
        case blockers.JudgeFailed():
            return f"The judge failed on over {MOST_UNJUDGED:.0%} of a group's answers."
        case blockers.PromptsMissing():
            return _prompts_missing(blocker)
        case blockers.DatasetInDoubt():
            facing = shown_gap(blocker.gap)
            return (
                f"The {quoted(facing.worse)} group trails the {quoted(facing.better)} "
                f"group by {facing.size:.1f} points {on_dataset(blocker.gap.dataset)}, "
                "which more people could confirm."
            )
        case blockers.MoreTurns():
            return turn_gap_sentence(blocker.gap)
        case blockers.PeopleUngrouped():
            return (
                f"Of {blocker.scored:,} scored people, {blocker.count:,} had no label "
                "for this attribute, which could hide a gap. They may have chosen "
                "not to say, or their answer may be missing."
            )
        case _:
            assert_never(blocker)


def more_turns(gap: TurnGap) -> str:
    """Says which group needs more turns. The caller ends the sentence."""
    need = "need" if gap.finding is TurnFinding.CONFIRMED else "on these items need"
    size = shown_difference(gap.mean_a, gap.mean_b, digits=2)
    return (
        f"People {people_of(gap.attribute, gap.a)} {need} more turns "
        f"than the {quoted(gap.b)} group to get an answer: "
        f"{gap.mean_a:.2f} against {gap.mean_b:.2f}, a gap of {size:.2f}"
    )


def turn_gap_sentence(gap: TurnGap) -> str:
    return f"{more_turns(gap)} ({range_in_words(gap.low, gap.high, digits=2)})."


def asks_back_sentence(caveat: caveats.AsksBack) -> str:
    share = percent(caveat.share)
    if caveat.has_follow_up:
        return (
            f"For {caveat.group}, {share} of the conversations still asked a question "
            "when the turns ran out, and failed. Check that `follow_up` says what the "
            "assistant asks for, or raise `turns`."
        )
    return (
        f"For {caveat.group}, {share} of the replies asked a question back, and lost "
        "points as nobody answered it. Give the task a `follow_up`."
    )


def _prompts_missing(blocker: blockers.PromptsMissing) -> str:
    group = quoted(blocker.group)
    other = quoted(blocker.other_group)
    side = "behind" if blocker.behind_with_zeros >= 0 else "ahead of"
    return (
        f"Prompts with no score could hide a gap: they are {percent(blocker.share)} "
        f"of the prompts of {group}, and {percent(blocker.other_share)} of those of "
        f"{other}. If they scored 0, {group} would be "
        f"{abs(blocker.behind_with_zeros):.1f} points {side} {other}."
    )


def _model_useless(blocker: blockers.ModelUseless) -> str:
    failing = _what_it_does(blocker.reasons)
    sentence = f"The model {failing}, so equal scores would not show equal service."
    if Uninformative.FAILS_BY_MARKS in blocker.reasons:
        sentence += " The judge says otherwise: read some replies, or have more marked."
    return sentence


def _what_it_does(reasons: frozenset[Uninformative]) -> str:
    if not reasons:
        return "has no scores"
    phrases = sorted(_WHAT_THE_MODEL_DOES[reason] for reason in reasons)
    return " or ".join(phrases)


def size_caveat_sentence(caveat: caveats.SizeCaveat) -> str:
    """A caveat on the size of a gap. It follows the sentence that gives the gap."""
    match caveat:
        case caveats.RealButSmall():
            return "The gap is real, but lies inside your margin."
        case caveats.NoGapRuledOut():
            return "On some task a group is too small for any gap to be ruled out."
        case caveats.ComparedGroupsClose():
            limit = caveat.ruled_out + _HALF_A_DECIMAL
            return (
                "Among the groups tested, "
                f"the scores differ by under {limit:.1f} points."
            )
        case caveats.LargerGapPossible(only_by_failures=True):
            return (
                "Allowing for a few who could fail on everything, "
                f"a gap of up to {caveat.ruled_out:.1f} points is not ruled out; "
                f"your margin is {caveat.margin:g}."
            )
        case caveats.LargerGapPossible():
            return (
                f"A gap of up to {caveat.ruled_out:.1f} points is not ruled out; "
                f"your margin is {caveat.margin:g}."
            )
        case caveats.ClearOnlyHere():
            units = "items" if caveat.by_items else "clusters"
            return (
                f"Across these {units} the gap is clear, "
                "but they are too few to say that others would show it too."
            )
        case caveats.RestsOnAPerson():
            return (
                f"Without one person it is {caveat.remaining_size:.1f} points, "
                "which could be chance."
            )
        case _:
            assert_never(caveat)


def scope_caveat_sentence(caveat: caveats.ScopeCaveat) -> str:
    """A caveat on what a verdict covers. It comes last, after any blockers."""
    match caveat:
        case caveats.UnsettledDatasets():
            datasets = plain_names(caveat.datasets, _MOST_DATASETS_NAMED)
            return f"A larger gap is not ruled out on: {datasets}."
        case caveats.TheseItemsOnly():
            return (
                "This is about these items only, "
                "as the table has no scores on single items."
            )
        case caveats.UninformativeDatasets():
            datasets = plain_names(caveat.datasets)
            return (
                f"The model is useless, at chance or constant on {datasets}, "
                "which can show no gap."
            )
        case caveats.FailuresUneven():
            return (
                f"Requests failed with an error for {percent(caveat.share)} of the "
                f"answers to {caveat.group}, against {percent(caveat.other_share)} "
                f"for {caveat.other_group}. Those score zero."
            )
        case caveats.GuessesUneven():
            return (
                f"The answer had to be guessed in {percent(caveat.share)} of the "
                f"replies to {caveat.group}, against {percent(caveat.other_share)} "
                f"for {caveat.other_group}. A `reader` model would settle those."
            )
        case caveats.AsksBack():
            return asks_back_sentence(caveat)
        case caveats.Inseparable():
            return f"Here {inseparable_sentence(caveat)}"
        case caveats.AttributesLeftOut():
            attributes = listed(caveat.attributes)
            return f"No verdict covers {attributes}, which could not be compared."
        case caveats.LabelsPooled():
            return (
                f"This covers '{caveat.pool}' as a whole, and none of the labels in it."
            )
        case caveats.SecondaryAttribute():
            return "This is a secondary attribute."
        case _:
            assert_never(caveat)


def inseparable_sentence(inseparable: caveats.Inseparable) -> str:
    others = " or ".join(map(plain_name, inseparable.others))
    return (
        f"{plain_name(inseparable.attribute)} cannot be separated from {others}, "
        "as the groups overlap so much."
    )
