"""What to do next about a log's leading verdict. None of it needs a study."""

from promptdial.analysis.blockers import (
    GroupsTooSmall,
    JudgeFailed,
    MarksDisagree,
    PeopleUngrouped,
)
from promptdial.analysis.findings import Findings
from promptdial.analysis.log_facts import LogFacts, TopicRole
from promptdial.analysis.ruling import VerdictKind
from promptdial.analysis.verdicts import Verdict

_MEND_INPUT = "Mend what was left out, as its note says, and analyse the log again."
_ADJUST = (
    "Find out whether the groups ask different things: "
    "add `--adjust` with a column of topics."
)
_TEST_WORDING = (
    "Read the low-scoring messages of the group that is behind, which `--save-answers` "
    "writes. Then test whether wording is the cause: give `promptdial stress` the file "
    "that `--save-questions` writes."
)
_EVEN_RATINGS = (
    "Score a random sample of every group's messages, "
    "so that it no longer matters who rates."
)
_JOIN_GROUPS = "Join the smallest groups with `--merge`, or analyse a longer log."
_SHARE_TOPICS = "Try `--adjust` with broader topics, which the groups have in common."
_MORE_MESSAGES = (
    "Analyse a longer stretch of the log. "
    "To look again as it grows, add `--sequential`."
)


def log_advice(findings: Findings) -> str:
    """The next step, with any commands between backticks."""
    verdict = findings.pressing_verdict
    if verdict is None or verdict.log is None:
        return "Name a column of groups with `--attribute`, to compare them."
    if verdict.lacks_input:
        return _MEND_INPUT
    if verdict.log.judged and (advice := _about_the_judge(verdict, findings)):
        return advice
    if verdict.may_come_from_raters and not verdict.explained_by_topic:
        return _EVEN_RATINGS
    if verdict.fails and verdict.margin_ruled_out >= verdict.margin:
        return _about_a_gap(verdict, verdict.log)
    if verdict.log.fails_on_equal_topics:
        return _TEST_WORDING
    if verdict.verdict is VerdictKind.INCONCLUSIVE or verdict.fails:
        return _to_settle(verdict, verdict.log)
    if findings.cube.omitted_attributes:
        return _MEND_INPUT
    if verdict.log.equal_topics is None:
        return _ADJUST
    return "Analyse a new log whenever the model or its system prompt changes."


def _about_the_judge(verdict: Verdict, findings: Findings) -> str | None:
    """What the judge's marks need, before anything is made of them."""
    blockers = set(map(type, verdict.blockers))
    if JudgeFailed in blockers:
        return "Name a judge that can mark every reply, such as with a longer context."
    if not verdict.model_works:
        return "Read some replies, and check that `--reply` and `--rubric` are right."
    is_settled = verdict.verdict is not VerdictKind.INCONCLUSIVE
    is_unchecked = "marked" not in findings.cube.rows
    if MarksDisagree in blockers or (is_settled and is_unchecked):
        return (
            "Check the judge against people: run the same command with "
            "`--sheet marks.xlsx`, and return the marks with `--read`."
        )
    log = findings.cube.log
    is_a_sample = log is not None and log.drawn_from is not None
    if is_a_sample and not is_settled and not blockers:
        return "Have more of the log marked, with a larger `--sample`."
    return None


def _about_a_gap(verdict: Verdict, facts: LogFacts) -> str:
    topics = facts.equal_topics
    if topics is None:
        return _ADJUST
    if topics.fails:
        return _TEST_WORDING
    match topics.role(verdict.margin):
        case TopicRole.INSEPARABLE | TopicRole.EXPLAINS_WHERE_SHARED:
            return _SHARE_TOPICS
        case TopicRole.UNKNOWN:
            return _MORE_MESSAGES
        case _:
            return "Improve the answers on the topics that go worst for everyone."


def _to_settle(verdict: Verdict, facts: LogFacts) -> str:
    """More messages help only once nothing else is in the way."""
    if not verdict.model_works or facts.ratings_all_alike:
        return "Check that `--score` and `--scale` describe the ratings rightly."
    if facts.silent_groups:
        return _EVEN_RATINGS
    if facts.largest_groups:
        return _JOIN_GROUPS
    for blocker in verdict.blockers:
        if isinstance(blocker, GroupsTooSmall):
            return _JOIN_GROUPS
        if isinstance(blocker, PeopleUngrouped):
            return "Give a group to the people who have none."
    if facts.uneven:
        return _EVEN_RATINGS
    unsettled = facts.equal_topics and facts.equal_topics.unsettled
    if unsettled and unsettled.inseparable:
        return _SHARE_TOPICS
    return _MORE_MESSAGES
