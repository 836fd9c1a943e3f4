"""The file that holds a confirmed fix. docs/fixing.md gives its format."""

import json
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from promptdial.core import limits
from promptdial.core.errors import PromptDialError
from promptdial.core.records import Task, digest
from promptdial.core.schema import Strict, checked
from promptdial.tables.decoding import read_text
from promptdial.tables.json_files import json_values

FORMAT = 1
_FORMAT_KEY = "promptdial_fix"
_DIGEST_CHARACTERS = 8
_NAME_ANOTHER = "Name the file that `promptdial fix` wrote, in `results/fixes`."


class ModelName(Strict):
    """A model, told without its address, its path or its keys."""

    name: str  # of its entry in the study
    known_as: str = ""  # to others, if its back end says
    identity: str = ""  # a digest of what gives its answers


class ConfirmedOn(Strict):
    """The circumstances of the test."""

    model: ModelName
    system: str | None = None  # that of the model's entry, unless the fix has its own
    date: str = ""
    finding: str = ""
    figures: dict[str, Any] = Field(default_factory=dict)


class CoveredTask(Strict):
    """What is needed of a task to ask it as it was tested."""

    labels: tuple[str, ...] = ()
    prefill: str = ""
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    quote: bool = False
    # A rewrite must keep this passage, and must not turn it into the reference.
    fixed_text: str = ""
    reference: tuple[str, ...] = ()

    @classmethod
    def of(cls, task: Task, quote: bool) -> Self:
        return cls(
            labels=task.labels,
            prefill=task.prefill,
            required=task.required,
            optional=task.optional,
            quote=quote,
            fixed_text=task.fixed_text,
            reference=task.reference if task.fixed_text else (),
        )

    def as_task(self, name: str) -> Task:
        return Task(name, ask="", metric="", **self.model_dump(exclude={"quote"}))


class FixFile(Strict):
    """All that was tested, and what came of it."""

    promptdial_fix: int
    confirmed_on: ConfirmedOn
    tasks: dict[str, CoveredTask]
    remedies: dict[str, Any] = Field(min_length=1)  # each as its `packed` gives it

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.is_file():
            raise PromptDialError(f"There is no fix at {path}. {_NAME_ANOTHER}")
        content = _parsed(read_text(path, limits.FIX_BYTES), path)
        version = content.get(_FORMAT_KEY) if isinstance(content, dict) else None
        if not isinstance(version, int) or version < 1:
            raise PromptDialError(
                f"{path} is not the file of a fix, as it gives no format under "
                f"'{_FORMAT_KEY}'. {_NAME_ANOTHER}"
            )
        if version > FORMAT:
            raise PromptDialError(
                f"{path} is in format {version}, and this PromptDial reads format "
                f"{FORMAT}. Upgrade PromptDial."
            )
        return checked(cls, content, str(path))

    @property
    def text(self) -> str:
        content = self.model_dump(exclude_defaults=True)
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    @property
    def digest(self) -> str:
        """Changes with any edit, but not with the date or the file's layout."""
        content = self.model_dump(
            exclude={"confirmed_on": {"date"}}, exclude_defaults=True
        )
        return digest(json.dumps(content, sort_keys=True))[:_DIGEST_CHARACTERS]


def _parsed(text: str, path: Path) -> Any:
    """The file's one value, or None if it has not exactly one."""
    # This finds faults and names their lines, but would give numbers as text.
    if len(list(json_values(text, str(path)))) != 1:
        return None
    try:
        return json.loads(text, strict=False)
    except ValueError as error:
        raise PromptDialError(f"{path} is not valid JSON. {_NAME_ANOTHER}") from error
