"""A task's entry, in a study file or in a built-in data file."""

from typing import Any

from pydantic import Field, field_validator, model_validator

from promptdial.core.schema import Strict, Texts


class TaskSpec(Strict):
    name: str = Field(min_length=1)
    ask: str | None = None
    definition: str | None = None
    example: str | None = None
    group: str | None = None
    data: str | None = None
    optional: Texts | None = None
    preview: dict[str, str] | None = None
    labels: list[str] | None = Field(default=None, min_length=2)
    aliases: dict[str, Texts] | None = None
    not_labels: Texts | None = None
    prefill: str | None = None
    metric: str | None = None
    options: dict[str, Any] | None = None
    also: Texts | None = None
    language: str | None = None
    max_tokens: int | None = Field(default=None, ge=1)
    fixed_text: str | None = None
    reference: Texts | None = None
    rubric: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, data: Any) -> Any:
        return {"name": data} if isinstance(data, str) else data

    @field_validator("labels")
    @classmethod
    def _distinct(cls, labels: list[str]) -> list[str]:
        labels = [label.strip() for label in labels]
        if len({label.casefold() for label in labels if label}) < len(labels):
            raise ValueError("each label must be different, and not empty.")
        return labels

    @property
    def is_own(self) -> bool:
        """Otherwise it names a built-in task, and perhaps adjusts it."""
        return bool(self.ask or self.data)


class DatasetSpec(Strict):
    name: str
    benchmark: str
    size: int
    variant: str = ""
    values: dict[str, str] = Field(default_factory=dict)


class BuiltinSpec(TaskSpec):
    paper_index: int  # its place in the PromptDial authors' files
    datasets: list[DatasetSpec] = Field(default_factory=list)
