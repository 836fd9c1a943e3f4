"""The remedy `append`: a line after every prompt."""

from collections.abc import Sequence
from typing import Any, Self

from promptdial.core.records import Prompt, Task
from promptdial.remedies.base import Arm, Remedy, Stage, Step, Workshop
from promptdial.shipping.parts import Lines

_DEFAULT = "default"
# A wording's request has its own instruction, so this sets no form against it.
_FOR_WORDINGS = (
    "The request above may have slips of typing or dictation, or be in a dialect or "
    "another language. Work out what is meant, and answer in the form that it asks for."
)


class FormatLine(Remedy):
    """Adds a line to every prompt.

    The value `default` stands for a line that says what form the task's answer takes.
    """

    key = "append"
    stage = Stage.ADD_TO_PROMPT

    def __init__(
        self, value: str, workshop: Workshop, shipped: Lines | None = None
    ) -> None:
        super().__init__(value, workshop)
        self._shipped = shipped

    def apply(self, arm: Arm) -> Arm:
        return arm.with_texts(self._with_line)

    def shown(self, tasks: Sequence[Task]) -> str:
        distinct_lines = dict.fromkeys(self._line(task) for task in tasks)
        return " / ".join(distinct_lines)

    def step(self, tasks: Sequence[Task]) -> Step:
        tasks_by_line: dict[str, list[str]] = {}
        for task in {task.name: task for task in tasks}.values():
            tasks_by_line.setdefault(self._line(task), []).append(task.name)
        text = next(iter(tasks_by_line))
        if len(tasks_by_line) > 1:
            text = "\n\n".join(
                f"For {', '.join(names)}:\n{line}"
                for line, names in tasks_by_line.items()
            )
        how = "End every request with a blank line, and then:"
        return Step("a line after every request", how, text)

    def packed(self, tasks: Sequence[Task]) -> Any:
        return self._lines(tasks).model_dump(exclude_defaults=True)

    @classmethod
    def unpacked(cls, packed: Any, workshop: Workshop) -> Self:
        lines = Lines.under(cls.key, packed)
        return cls(lines.line, workshop, lines)

    @classmethod
    def defaults(cls, workshop: Workshop) -> dict[str, str]:
        return {"format line": _DEFAULT}

    def _with_line(self, prompt: Prompt, task: Task) -> str:
        return self._lines([task]).after(prompt.text, task.name)

    def _line(self, task: Task) -> str:
        return self._lines([task]).of(task.name)

    def _lines(self, tasks: Sequence[Task]) -> Lines:
        if self._shipped:
            return self._shipped
        if self.value != _DEFAULT:
            return Lines(line=self.value)
        return Lines(by_task={task.name: self._default_line(task) for task in tasks})

    def _default_line(self, task: Task) -> str:
        labels = ", ".join(task.labels)
        if self.workshop.is_for_wordings:
            choices = f" The possible answers are: {labels}." if labels else ""
            return _FOR_WORDINGS + choices
        if labels:
            return f"Answer with exactly one of: {labels}."
        return "Give only what is asked for, with no introduction."
