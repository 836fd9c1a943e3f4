"""The study file's keys. docs/study-file.md says what each means."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from promptdial.analysis.options import AnalysisOptions
from promptdial.core.schema import Strict, Texts, as_list
from promptdial.importers.grouping import Grouping
from promptdial.models.registry import AnyModelSpec
from promptdial.remedies.registry import RemedySpec
from promptdial.running.spending import Budget
from promptdial.scoring.metrics.setting import MetricSetting
from promptdial.study.survey_settings import SurveySettings
from promptdial.tables.setting import TableSetting
from promptdial.tasks.spec import TaskSpec

# The name of the `reader` model in forecasts and reports.
READER = "reader"
# And of the model that writes variants of questions.
WRITER = "writer"

# The keys of `stress` that say where wordings come from. Beside another, `prompt` does
# not.
SOURCES = ("suites", "questions", "pairs", "prompt")

# Keys of the whole study that one might well look for under `stress`.
_ABOUT_ANY_STRESS_TEST = ("items", "margin", "seed", "judge", "models", "budget")

_TaskSpecs = Annotated[list[TaskSpec], BeforeValidator(as_list)]


class ScreenSettings(Strict):
    """The `screen` section: models that write prompts, to compare people's with."""

    models: dict[str, AnyModelSpec] = Field(default_factory=dict)


class StressSettings(Strict):
    """The `stress` section: which wordings are compared, item by item."""

    suites: Texts | None = None
    questions: TableSetting | None = None
    prompt: str | None = None
    task: str | None = None
    variants: list[str] | None = None
    pairs: TableSetting | None = None
    wordings: list[str] | None = Field(default=None, min_length=2)
    metric: MetricSetting | None = None
    labels: list[str] | None = None
    # The rest are for `questions` alone.
    column: str | None = None
    rubric: str | None = None
    review: str | None = None
    writer: AnyModelSpec | None = None
    instructions: dict[str, str] | None = None

    @property
    def source(self) -> str | None:
        """The key that the wordings come from."""
        return next((key for key in SOURCES if getattr(self, key)), None)

    @model_validator(mode="before")
    @classmethod
    def _no_keys_of_the_study(cls, data: Any) -> Any:
        """The nearest name would be a false lead, as `suites` is for `items`."""
        for key in data if isinstance(data, dict) else ():
            if key in _ABOUT_ANY_STRESS_TEST:
                problem = f"'{key}' is a key of the whole study."
                raise ValueError(f"{problem} Move it out of `stress`.", key)
        return data

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        given = [key for key in SOURCES if getattr(self, key) and key != "prompt"]
        if len(given) > 1:
            problem = f"`{given[0]}` and `{given[1]}` cannot be tested together."
            raise ValueError(f"{problem} Keep one, and give the other its own study.")
        if self.instructions and not self.writer:
            problem = "`instructions` need a `writer`, the model that follows them."
            raise ValueError(problem, "instructions")
        return self


class StudySettings(AnalysisOptions, Grouping):
    """Everything that a study file can say."""

    people: TableSetting | None = None
    prompts: TableSetting | None = None
    data_dir: str | None = None
    tasks: _TaskSpecs = Field(default_factory=list)
    overrides: TableSetting | None = None
    items: int | Literal["auto"] | None = None
    repeats: int = Field(default=1, ge=1, le=1000)
    quote: bool = False
    truncated: Literal["fail", "read"] = "fail"
    models: dict[str, AnyModelSpec] = Field(default_factory=dict)
    judge: AnyModelSpec | None = None
    reader: AnyModelSpec | None = None
    grammar: bool = True
    tone: Literal["rules", "judge"] = "rules"
    budget: Budget | None = None
    put_back: bool = True
    private: bool = False
    notice: str = ""
    survey: SurveySettings = SurveySettings()
    screen: ScreenSettings = ScreenSettings()
    stress: StressSettings = StressSettings()
    remedies: dict[str, RemedySpec] = Field(default_factory=dict)

    @property
    def most_items(self) -> int | None:
        """The cap on each dataset's items, if `items` gives one."""
        if isinstance(self.items, int):
            return self.items
        return None

    @field_validator("items", mode="before")
    @classmethod
    def _count_or_auto(cls, items: Any) -> Any:
        is_count = str(items).isdecimal() and int(items) > 0
        if not is_count and items != "auto":
            remedy = "Give a whole number above 0, or `auto`."
            raise ValueError(f"'{items}' will not do. {remedy}")
        return items

    @model_validator(mode="after")
    def _tone_has_its_judge(self) -> Self:
        if self.tone == "judge" and not self.judge:
            problem = "`tone: judge` needs a `judge`. Add one, or remove the key."
            raise ValueError(problem, "tone")
        return self

    @model_validator(mode="after")
    def _reader_has_its_own_name(self) -> Self:
        if self.reader and READER in self.models:
            problem = "one of the `models` is also called 'reader'. Rename that one."
            raise ValueError(problem, "reader")
        return self

    @model_validator(mode="after")
    def _only_models_under_test_have_fixes(self) -> Self:
        helpers: dict[str, list[AnyModelSpec | None]] = {
            "judge": [self.judge],
            "reader": [self.reader],
            "stress": [self.stress.writer],
            "screen": list(self.screen.models.values()),
        }
        for key, specs in helpers.items():
            if any(spec and spec.fix for spec in specs):
                problem = (
                    f"`fix` is only for entries of `models`. Remove it from `{key}`."
                )
                raise ValueError(problem, key)
        return self

    @model_validator(mode="after")
    def _money_budget_has_prices(self) -> Self:
        if self.budget is None or self.budget.money is None:
            return self
        specs = self.models | self.screen.models
        if self.judge:
            specs["judge"] = self.judge
        if self.reader:
            specs[READER] = self.reader
        if self.stress.writer:
            specs[WRITER] = self.stress.writer
        for name, spec in specs.items():
            if spec.billed and not spec.price:
                remedy = f"Give '{name}' a `price: {{input: ..., output: ...}}`."
                raise ValueError(f"a money budget needs prices. {remedy}", "budget")
        return self
