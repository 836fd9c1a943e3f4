"""The remedy `append`: a line after every prompt."""

from collections.abc import Sequence

from promptdial.core.records import Task
from promptdial.remedies.base import Arm, Remedy, Stage, Workshop

_USUAL = "default"


class FormatLine(Remedy):
    """Adds a line to every prompt. The value `default` stands for one that says what form the task's answer takes."""

    key = "append"
    stage = Stage.ADD_TO_PROMPT

    def apply(self, arm: Arm) -> Arm:
        return arm.with_texts(lambda prompt, task: f"{prompt.text}\n\n{self._line(task)}")

    def shown(self, tasks: Sequence[Task]) -> str:
        lines = dict.fromkeys(self._line(task) for task in tasks)
        return " / ".join(lines)

    @classmethod
    def defaults(cls, workshop: Workshop) -> dict[str, str]:
        return {"format line": _USUAL}

    def _line(self, task: Task) -> str:
        if self.value != _USUAL:
            return str(self.value)
        if task.labels:
            return f"Answer with exactly one of: {', '.join(task.labels)}."
        return "Give only what is asked for, with no introduction."
