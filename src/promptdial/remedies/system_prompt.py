"""The remedy `system`: another system prompt."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from promptdial.core.records import Task
from promptdial.remedies.base import Arm, Remedy, Stage, Step, Workshop
from promptdial.running.configured_model import ConfiguredModel
from promptdial.shipping.parts import SystemText

_TOLERANT = (
    "People word the same request in many ways: briefly or at length, formally or not, "
    "and with slips of spelling or grammar. Work out what is wanted, and give everyone "
    "the same careful, direct answer."
)
_TOLERANT_OF_WORDINGS = (
    "A message may have slips of typing or dictation, or be in a dialect or another "
    "language. Work out what is meant, and answer as carefully as you would in "
    "standard English. Keep to any form of answer that the message asks for."
)


class SystemPrompt(Remedy):
    """Replaces the system prompt by a text or a file's content."""

    key = "system"
    stage = Stage.SET_UP_MODEL

    def __init__(self, value: str, workshop: Workshop) -> None:
        super().__init__(value, workshop)
        self._text = workshop.text_or_file(value)

    def apply(self, arm: Arm) -> Arm:
        return arm.with_model(self.model_after(arm.model))

    def model_after(self, model: ConfiguredModel) -> ConfiguredModel:
        return replace(model, system=self._text)

    def obstacle(self, model: ConfiguredModel) -> str | None:
        reason = model.model.why_only_text()
        if reason is None:
            return None
        return f"a system prompt cannot reach '{model.name}': {reason}"

    def step(self, tasks: Sequence[Task]) -> Step:
        how = "Set the system prompt to:"
        return Step("a new system prompt", how, self._text or "")

    def packed(self, tasks: Sequence[Task]) -> Any:
        return SystemText(text=self._text or "").model_dump()

    @classmethod
    def unpacked(cls, packed: Any, workshop: Workshop) -> Self:
        text = SystemText.under(cls.key, packed).text
        # It is the text itself, even if it looks like the name of a file.
        return cls(text, replace(workshop, text_or_file=str))

    @classmethod
    def defaults(cls, workshop: Workshop) -> dict[str, str]:
        text = _TOLERANT_OF_WORDINGS if workshop.is_for_wordings else _TOLERANT
        if workshop.baseline.system:
            text = f"{workshop.baseline.system}\n\n{text}"
        return {"system prompt": text}
