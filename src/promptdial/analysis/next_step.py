"""What the user should do next, given the leading verdict."""

from enum import Enum, auto

from promptdial.analysis.findings import Findings
from promptdial.analysis.ruling import VerdictKind


class NextStep(Enum):
    """The one thing that would help most."""

    NAME_GROUPS = auto()
    TEST_REMEDIES = auto()
    CHECK_THE_MODEL = auto()
    COLLECT_MORE = auto()
    KEEP_CHECKING = auto()


def next_step(findings: Findings) -> NextStep:
    verdict = findings.leading_verdict
    if verdict is None:
        return NextStep.NAME_GROUPS
    if verdict.fails:
        return NextStep.TEST_REMEDIES
    if not verdict.model_works:
        return NextStep.CHECK_THE_MODEL
    if verdict.verdict is VerdictKind.INCONCLUSIVE:
        return NextStep.COLLECT_MORE
    return NextStep.KEEP_CHECKING
