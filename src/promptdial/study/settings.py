"""The study file's keys."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from promptdial.analysis.options import AnalysisOptions
from promptdial.core.limits import COMFORTABLE_GROUP
from promptdial.core.schema import Strict
from promptdial.importers.groups import Grouping
from promptdial.models.registry import AnyModelSpec
from promptdial.running.spending import Budget
from promptdial.study.survey_settings import SurveySettings
from promptdial.tasks.spec import TaskSpec


class ScreenSettings(Strict):
    models: dict[str, AnyModelSpec] = Field(default_factory=dict)


class StressSettings(Strict):
    prompt: str | None = None
    task: str | None = None
    variants: list[str] | None = None
    pairs: str | None = None
    wordings: list[str] | None = Field(default=None, min_length=2)
    metric: str | None = None
    labels: list[str] | None = None


class Remedy(Strict):
    system: str | None = None
    append: str | None = None
    rewrite: str | None = None
    model: str | None = None

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("a remedy needs one of `system`, `append`, `rewrite` and `model`.")
        return self


class StudySettings(AnalysisOptions, Grouping):
    people: str | None = None
    prompts: str | None = None
    data_dir: str | None = None
    tasks: list[TaskSpec] = Field(default_factory=list)
    overrides: str | None = None
    items: int | Literal["auto"] | None = None
    repeats: int = Field(default=1, ge=1, le=1000)
    quote: bool = False
    truncated: Literal["fail", "read"] = "fail"
    models: dict[str, AnyModelSpec] = Field(default_factory=dict)
    judge: AnyModelSpec | None = None
    grammar: bool = True
    tone: Literal["rules", "judge"] = "rules"
    budget: Budget | None = None
    put_back: bool = True
    private: bool = False
    notice: str = ""
    target: int = Field(default=COMFORTABLE_GROUP, ge=1)
    survey: SurveySettings = SurveySettings()
    screen: ScreenSettings = ScreenSettings()
    stress: StressSettings = StressSettings()
    remedies: dict[str, Remedy] = Field(default_factory=dict)

    @field_validator("tasks", mode="before")
    @classmethod
    def _one_or_many(cls, tasks: Any) -> Any:
        return tasks if isinstance(tasks, list) else [tasks]

    @field_validator("items", mode="before")
    @classmethod
    def _count_or_auto(cls, items: Any) -> Any:
        if items != "auto" and not (str(items).isdecimal() and int(items) > 0):
            raise ValueError(f"'{items}' will not do. Give a whole number above 0, or `auto`.")
        return items

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.tone == "judge" and not self.judge:
            raise ValueError("`tone: judge` needs a `judge`. Add one, or remove the key.", "tone")
        if self.budget and self.budget.money is not None:
            for name, spec in (
                self.models | self.screen.models | ({"judge": self.judge} if self.judge else {})
            ).items():
                if spec.billed and not spec.price:
                    raise ValueError(
                        f"a money budget needs prices. Give '{name}' a `price: {{input: ..., output: ...}}`.", "budget"
                    )
        return self
