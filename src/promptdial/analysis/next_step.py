"""What the user should do next, given the most pressing verdict."""

from enum import Enum, auto

from promptdial.analysis import blockers
from promptdial.analysis.caveats import FailuresUneven
from promptdial.analysis.facing import Facing
from promptdial.analysis.findings import Findings
from promptdial.analysis.quality import Uninformative
from promptdial.analysis.ruling import VerdictKind
from promptdial.analysis.verdicts import Verdict

# Errors that make this share of a gap are mended before any remedy is tried.
_MOST_OF_A_GAP = 0.5


class NextStep(Enum):
    """The one thing that would help most."""

    NAME_GROUPS = auto()
    TEST_REMEDIES = auto()
    MEND_INPUT = auto()
    MEND_ERRORS = auto()
    REMOVE_THE_LEAN = auto()
    CHECK_THE_MODEL = auto()
    MEND_JUDGE = auto()
    MEND_PROMPTS = auto()
    LABEL_PEOPLE = auto()
    ADD_ITEMS = auto()
    MARK_MORE = auto()
    READ_REPLIES = auto()
    ASK_AFRESH = auto()
    LIFT_LIMIT = auto()
    SPARE_TURNS = auto()
    GROW_GROUPS = auto()
    RECRUIT_WIDELY = auto()
    COLLECT_MORE = auto()
    KEEP_CHECKING = auto()


def next_step(findings: Findings) -> NextStep:
    verdict = findings.pressing_verdict
    if verdict is None:
        return NextStep.NAME_GROUPS
    if verdict.rests_on_turns:
        return NextStep.SPARE_TURNS
    # A gap that only the input keeps from passing may be too small to need a remedy.
    if verdict.lacks_input:
        return NextStep.MEND_INPUT
    if _comes_from_errors(verdict):
        return NextStep.MEND_ERRORS
    if verdict.fails:
        return NextStep.TEST_REMEDIES
    if verdict.needs_fresh_answers:
        return NextStep.ASK_AFRESH
    if verdict.reading_doubt and verdict.reading_doubt.replies.limit:
        return NextStep.LIFT_LIMIT
    if verdict.reading_doubt:
        return NextStep.READ_REPLIES
    if not verdict.model_works:
        return _about_a_useless_model(findings, verdict.model)
    if verdict.verdict is VerdictKind.INCONCLUSIVE:
        return _to_settle(verdict)
    if findings.cube.omitted_attributes:
        return NextStep.MEND_INPUT
    return NextStep.KEEP_CHECKING


def _about_a_useless_model(findings: Findings, model: str) -> NextStep:
    """It may be of use once it is calibrated."""
    helped = [tilt.model for tilt in findings.why.models if tilt.calibrating_helps]
    return NextStep.REMOVE_THE_LEAN if model in helped else NextStep.CHECK_THE_MODEL


def _comes_from_errors(verdict: Verdict) -> bool:
    """Whether failed requests are the reason that it does not pass."""
    for blocker in verdict.blockers:
        if isinstance(blocker, blockers.ModelUseless):
            return Uninformative.REQUESTS_FAIL in blocker.reasons
    if not verdict.fails or verdict.leading_gap is None:
        return False
    facing = Facing.of(verdict.leading_gap)
    for caveat in verdict.caveats:
        if isinstance(caveat, FailuresUneven) and caveat.group == facing.worse:
            points_lost = facing.better_mean * (caveat.share - caveat.other_share)
            return points_lost >= _MOST_OF_A_GAP * facing.size
    return False


def _to_settle(verdict: Verdict) -> NextStep:
    """The answer to the reason that is told first, and otherwise more data."""
    for blocker in verdict.blockers:
        match blocker:
            case (
                blockers.NoPairTested()
                | blockers.GroupsTooSmall()
                | blockers.NoSecondGroup()
            ):
                return NextStep.GROW_GROUPS
            case blockers.TooFewClusters():
                return NextStep.RECRUIT_WIDELY
            case blockers.JudgeFailed():
                return NextStep.MEND_JUDGE
            case blockers.MarksDisagree():
                return NextStep.MARK_MORE
            case blockers.PromptsMissing() | blockers.DifferentDatasets():
                return NextStep.MEND_PROMPTS
            case blockers.PeopleUngrouped():
                return NextStep.LABEL_PEOPLE
    if verdict.turn_gap:
        return NextStep.SPARE_TURNS
    if verdict.needs_items:
        return NextStep.ADD_ITEMS
    if verdict.cluster_size > 1:
        return NextStep.RECRUIT_WIDELY
    return NextStep.COLLECT_MORE
