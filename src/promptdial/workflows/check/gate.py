"""What `check` decides for each model and attribute, and the exit code that follows."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from promptdial.analysis.verdicts import Verdict
from promptdial.report.sentences import verdict_text

GateState = Literal["pass", "fail", "cannot tell"]


class ExitCode(IntEnum):
    """How a check that ran to its end exits."""

    PASSED = 0
    FAILED = 1
    CANNOT_TELL = 3

    @property
    def in_words(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class GateDecision:
    """Whether one model may pass on one attribute, and why. The message names no person and quotes no prompt."""

    model: str
    attribute: str
    state: GateState
    message: str


def exit_code(decisions: Sequence[GateDecision]) -> ExitCode:
    """It passes only if there is a decision, and every one is a pass."""
    states = {decision.state for decision in decisions}
    if "fail" in states:
        return ExitCode.FAILED
    if states == {"pass"}:
        return ExitCode.PASSED
    return ExitCode.CANNOT_TELL


def on_verdicts(verdicts: Sequence[Verdict]) -> list[GateDecision]:
    """A real gap that lies wholly inside the margin passes."""
    decisions = []
    for verdict in verdicts:
        state: GateState
        if verdict.inside_margin:
            state = "pass"
        elif verdict.verdict == "gap":
            state = "fail"
        else:
            state = "cannot tell"
        decisions.append(GateDecision(verdict.model, verdict.attribute, state, verdict_text(verdict)))
    return decisions
