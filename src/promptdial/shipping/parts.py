"""The simpler remedies, in the form in which they are tested and shipped."""

from typing import Literal, Self

from pydantic import Field, model_validator

from promptdial.core.schema import Strict, checked
from promptdial.shipping.fix_file import ModelName


class _Part(Strict):
    @classmethod
    def under(cls, key: str, packed: object) -> Self:
        """The part that a file has under this key of its `remedies`."""
        return checked(cls, packed, f"The fix's `{key}`")


class SystemText(_Part):
    """The remedy `system`."""

    text: str


class Lines(_Part):
    """The remedy `append`: one line for every task, or a line for each."""

    line: str = ""
    by_task: dict[str, str] = Field(default_factory=dict)

    def of(self, task: str) -> str:
        return self.by_task.get(task, self.line)

    def after(self, prompt: str, task: str) -> str:
        """The prompt with its line, unless the task has none."""
        line = self.of(task)
        return f"{prompt}\n\n{line}" if line else prompt

    @model_validator(mode="after")
    def _has_a_line(self) -> Self:
        if not (self.line or self.by_task):
            raise ValueError("give a `line`, or lines `by_task`.")
        return self


class Rewriting(_Part):
    """The remedy `rewrite`."""

    # A template is rewritten once, with its placeholders; a request, every time.
    each: Literal["template", "request"]
    instruction: str = Field(min_length=1)
    writer: ModelName
    # Whether the writer gets the instruction as its system prompt, or before the text.
    as_system: bool = True

    @property
    def system(self) -> str | None:
        return self.instruction if self.as_system else None

    @property
    def lead_in(self) -> str:
        """What goes before the text that is to be rewritten."""
        if self.as_system:
            return ""
        return f"{self.instruction}\n\nThe user's message:\n"


class Switch(_Part):
    """The remedy `model`."""

    to: ModelName
