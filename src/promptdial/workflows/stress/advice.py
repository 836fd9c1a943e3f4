"""The box at the top of stress.html: how it came out, and what to do about it."""

from typing import NamedTuple

from promptdial.report.advice import Means
from promptdial.workflows.stress.effects import WordingEffect
from promptdial.workflows.stress.open_sentences import how_to_settle, why_it_is_open
from promptdial.workflows.stress.result import StressResult
from promptdial.workflows.stress.sentences import worst_first

_INTO_A_STUDY = "name these wordings under `stress` in a study with no people"


class Badge(NamedTuple):
    """The outcome as a colour, and as a symbol with a word or two."""

    kind: str
    text: str


def stress_badge(effects: list[WordingEffect]) -> Badge:
    """Only a loss is drawn as an alarm, and a gain only if no loss can be hidden."""
    losses = [effect for effect in effects if effect.is_loss]
    if losses:
        is_small = all(loss.loss_ruled_out for loss in losses)
        return Badge("gap", "◆ small loss" if is_small else "▼ loss")
    if not all(effect.loss_ruled_out for effect in effects):
        return Badge("inconclusive", "? inconclusive")
    if any(effect.more_turns for effect in effects):
        return Badge("inconclusive", "◆ more turns")
    if any(effect.is_gain for effect in effects):
        return Badge("gain", "✚ gain")
    return Badge("within_margin", "● no loss past the margin")


def stress_advice(result: StressResult) -> str:
    """The next step. It names only commands that would go by these wordings."""
    effects = worst_first(result.effects)
    still_open = [effect for effect in effects if not effect.loss_ruled_out]
    if any(effect.is_loss for effect in still_open):
        return _about_a_loss(result)
    if still_open:
        return _to_settle(result, still_open)
    if any(effect.more_turns for effect in effects):
        return (
            "Some wordings take more turns. See what the assistant asks back, "
            "and change its system prompt."
        )

    opening = "To keep it so"
    if any(effect.is_loss for effect in effects):
        opening = "Every loss is inside your margin. To keep it so"
    check = _going_by_the_study(result, "check")
    guard = f"run {check} whenever the model or its system prompt changes"
    if result.is_the_study:
        return f"{opening}, {guard}."
    return f"{opening}, {_INTO_A_STUDY}, and {guard}."


def model_to_fix(result: StressResult) -> str:
    """The model with the worst loss, or "" if there is no other."""
    if len({effect.model for effect in result.effects}) < 2:
        return ""
    return worst_first(result.effects)[0].model


def _going_by_the_study(result: StressResult, command: str) -> str:
    """A command that tests whatever wordings its study names."""
    study_file = result.record.title if result.is_the_study else "STUDY"
    return Means.of(result.record, study_file, model_to_fix(result)).call(command)


def _about_a_loss(result: StressResult) -> str:
    means = Means.of(result.record)
    read = means.read("Read the examples below, or every answer")
    fix = f"test remedies with {_going_by_the_study(result, 'fix')}"
    if not result.is_the_study:
        fix = f"{_INTO_A_STUDY}, and {fix}"
    return f"{read}. If the loss is the assistant's fault, {fix}."


def _to_settle(result: StressResult, still_open: list[WordingEffect]) -> str:
    """More items help only once nothing else is in the way."""
    for effect in still_open:
        if effect.open_reason != "few_items":
            return f"Settle this first: {why_it_is_open(result, effect)}"
    return f"Test more items. {how_to_settle(result, still_open)}"
