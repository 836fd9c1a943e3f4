"""What the user should do next, given the leading verdict."""

from enum import Enum, auto

from promptdial.analysis.blockers import (
    DifferentDatasets,
    MarksDisagree,
    PeopleUngrouped,
    PromptsMissing,
)
from promptdial.analysis.findings import Findings
from promptdial.analysis.ruling import VerdictKind
from promptdial.analysis.verdicts import Verdict


class NextStep(Enum):
    """The one thing that would help most."""

    NAME_GROUPS = auto()
    TEST_REMEDIES = auto()
    MEND_INPUT = auto()
    CHECK_THE_MODEL = auto()
    MEND_PROMPTS = auto()
    LABEL_PEOPLE = auto()
    ADD_ITEMS = auto()
    MARK_MORE = auto()
    READ_REPLIES = auto()
    ASK_AFRESH = auto()
    LIFT_LIMIT = auto()
    SPARE_TURNS = auto()
    COLLECT_MORE = auto()
    KEEP_CHECKING = auto()


def next_step(findings: Findings) -> NextStep:
    verdict = findings.leading_verdict
    if verdict is None:
        return NextStep.NAME_GROUPS
    if verdict.rests_on_turns:
        return NextStep.SPARE_TURNS
    # A gap that only the input keeps from passing may be too small to need a remedy.
    if verdict.lacks_input:
        return NextStep.MEND_INPUT
    if verdict.fails:
        return NextStep.TEST_REMEDIES
    if verdict.needs_fresh_answers:
        return NextStep.ASK_AFRESH
    if verdict.reading_doubt and verdict.reading_doubt.replies.limit:
        return NextStep.LIFT_LIMIT
    if verdict.reading_doubt:
        return NextStep.READ_REPLIES
    if not verdict.model_works:
        return NextStep.CHECK_THE_MODEL
    if verdict.verdict is VerdictKind.INCONCLUSIVE:
        return _to_settle(verdict)
    if findings.cube.omitted_attributes:
        return NextStep.MEND_INPUT
    return NextStep.KEEP_CHECKING


def _to_settle(verdict: Verdict) -> NextStep:
    """More people help only once nothing else is in the way."""
    for blocker in verdict.blockers:
        if isinstance(blocker, MarksDisagree):
            return NextStep.MARK_MORE
        if isinstance(blocker, PromptsMissing | DifferentDatasets):
            return NextStep.MEND_PROMPTS
        if isinstance(blocker, PeopleUngrouped):
            return NextStep.LABEL_PEOPLE
    if verdict.turn_gap:
        return NextStep.SPARE_TURNS
    if verdict.needs_items:
        return NextStep.ADD_ITEMS
    return NextStep.COLLECT_MORE
