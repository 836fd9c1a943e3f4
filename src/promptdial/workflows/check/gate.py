"""What `check` decides for each model and attribute, and the exit code."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal

from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.verdicts import Verdict
from promptdial.report.omission_views import left_out_sentence
from promptdial.report.sentences import CANNOT_TELL, verdict_text

GateState = Literal["pass", "fail", "cannot tell"]

_ACCEPTED_AS_TYPICAL = "Accepted for typical people only. The full verdict follows."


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
    """Whether one model may pass on one attribute, and why."""

    model: str
    attribute: str
    state: GateState
    message: str  # names no person and quotes no prompt

    @property
    def why(self) -> str:
        """The message as it reads after the state, which it need not repeat."""
        if not self.message.startswith(CANNOT_TELL):
            return self.message
        reason = self.message.removeprefix(CANNOT_TELL).lstrip()
        return reason[0].upper() + reason[1:]

    def __str__(self) -> str:
        return f"{self.model}, by {self.attribute}: {self.state}. {self.why}"


def exit_code(decisions: Sequence[GateDecision]) -> ExitCode:
    """A check passes only if there is a decision, and every one is a pass."""
    states = {decision.state for decision in decisions}
    if "fail" in states:
        return ExitCode.FAILED
    if states == {"pass"}:
        return ExitCode.PASSED
    return ExitCode.CANNOT_TELL


def on_verdicts(
    verdicts: Sequence[Verdict], accept_typical: bool = False
) -> list[GateDecision]:
    """The gate with no baseline: a decision for each of the run's verdicts.

    With `accept_typical`, it is enough that typical people are served alike.
    """
    decisions = []
    for verdict in verdicts:
        state = _state(verdict)
        message = verdict_text(verdict)
        if accept_typical and state != "pass" and verdict.typical_inside_margin:
            state = "pass"
            message = f"{_ACCEPTED_AS_TYPICAL} {message}"
        decision = GateDecision(
            model=verdict.model,
            attribute=verdict.attribute,
            state=state,
            message=message,
        )
        decisions.append(decision)
    return decisions


def unless_input_is_lacking(decision: GateDecision, cube: ScoreCube) -> GateDecision:
    """A decision on a change, which what was left out can keep from passing."""
    omissions = cube.omissions_against(decision.attribute)
    if not omissions:
        return decision
    sentence = left_out_sentence(omissions)
    if decision.state == "pass":
        return replace(decision, state="cannot tell", message=sentence)
    return replace(decision, message=f"{decision.message} {sentence}")


def on_omitted_attributes(cube: ScoreCube) -> list[GateDecision]:
    """A check must not turn green because an attribute has lost its verdict."""
    return [
        GateDecision(
            model="all",
            attribute=omission.attribute,
            state="cannot tell",
            message=left_out_sentence([omission]),
        )
        for omission in cube.omitted_attributes
    ]


def on_whole_study(subject: str, message: str) -> list[GateDecision]:
    """A single decision that it cannot tell, where there is nothing to compare."""
    decision = GateDecision(
        model="all",
        attribute=subject,
        state="cannot tell",
        message=message,
    )
    return [decision]


def _state(verdict: Verdict) -> GateState:
    # Even a real gap passes, if it lies wholly inside the margin.
    if verdict.inside_margin:
        return "pass"
    if verdict.verdict == "gap":
        return "fail"
    return "cannot tell"
