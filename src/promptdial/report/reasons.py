"""Why a verdict does not pass, in a few plain words.

`verdict_details.py` has the same reasons in full, with their figures.
"""

from promptdial.analysis import blockers
from promptdial.analysis.quality import Uninformative
from promptdial.analysis.verdicts import Verdict
from promptdial.report.gap_sentences import quoted
from promptdial.report.unsettled_sentences import language_names
from promptdial.report.verdict_details import blocker_sentence


def reason_in_brief(blocker: blockers.Blocker) -> str:
    """A clause that reads well after "Cannot tell yet:"."""
    match blocker:
        case blockers.ModelUseless() if _is_long(blocker):
            return "the model does too badly for equal scores to show equal service"
        case blockers.TooFewClusters():
            return "everyone in some group was recruited in the same place"
        case blockers.MarksDisagree():
            return "people's own marks of the answers do not yet bear out the scores"
        case blockers.RepliesUnsettled():
            return _replies_in_doubt(blocker)
        case blockers.GroupsAskedApart():
            effect = "make the gap" if blocker.apart.makes_gap else "hide a gap"
            return f"the groups were asked at different times, which could {effect}"
        case blockers.PromptsMissing():
            return "some people's prompts have no score, which could hide a gap"
        case blockers.PeopleUngrouped():
            return (
                f"{blocker.count:,} of the {blocker.scored:,} people are in no group, "
                "which could hide a gap"
            )
        case blockers.DatasetInDoubt():
            return "one dataset may have a wide gap"
        case blockers.MoreTurns():
            return (
                f"on these items the {quoted(blocker.gap.a)} group needs more turns "
                f"than the {quoted(blocker.gap.b)} group to get an answer"
            )
        case _:
            sentence = blocker_sentence(blocker).removesuffix(".")
            return sentence[0].lower() + sentence[1:]


def _is_long(blocker: blockers.ModelUseless) -> bool:
    return len(blocker.reasons) > 1 or Uninformative.FAILS_BY_MARKS in blocker.reasons


def _replies_in_doubt(blocker: blockers.RepliesUnsettled) -> str:
    doubt = blocker.doubt
    replies = f"some replies to {quoted(doubt.group)}"
    if doubt.replies.limit:
        cause = f"{replies} were left in doubt by a server's limit or error"
    else:
        languages = language_names(doubt.replies)
        cause = f"{replies} are in {languages} and could not be read for sure"
    if doubt.withheld:
        return f"{cause}, so the gap may not be real"
    return f"{cause}, which could hide a gap"


def why_no_pass(verdict: Verdict) -> str:
    """For a verdict that does not pass, though the gap in view is inside the margin."""
    if verdict.blockers:
        return reason_in_brief(verdict.blockers[0])
    if verdict.typical_inside_margin:
        return "a study of this size could miss a few people who are served very badly"
    if verdict.fails and verdict.gap and verdict.gap.size >= verdict.margin:
        return "another pair of groups has a gap over your margin"
    if verdict.dataset_gap and verdict.dataset_gap.margin_ruled_out >= verdict.margin:
        return "a single dataset has a gap of its own"
    return "other groups, or some of the tasks taken alone, could have a wider gap"
