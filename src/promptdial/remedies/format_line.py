"""The remedy `append`: a line after every prompt."""

from collections.abc import Sequence

from promptdial.core.records import Prompt, Task
from promptdial.remedies.base import Arm, Remedy, Stage, Workshop

_DEFAULT = "default"


class FormatLine(Remedy):
    """Adds a line to every prompt.

    The value `default` stands for a line that says what form the task's answer takes.
    """

    key = "append"
    stage = Stage.ADD_TO_PROMPT

    def apply(self, arm: Arm) -> Arm:
        return arm.with_texts(self._with_line)

    def shown(self, tasks: Sequence[Task]) -> str:
        distinct_lines = dict.fromkeys(self._line(task) for task in tasks)
        return " / ".join(distinct_lines)

    @classmethod
    def defaults(cls, workshop: Workshop) -> dict[str, str]:
        return {"format line": _DEFAULT}

    def _with_line(self, prompt: Prompt, task: Task) -> str:
        return f"{prompt.text}\n\n{self._line(task)}"

    def _line(self, task: Task) -> str:
        if self.value != _DEFAULT:
            return str(self.value)
        if task.labels:
            labels = ", ".join(task.labels)
            return f"Answer with exactly one of: {labels}."
        return "Give only what is asked for, with no introduction."
