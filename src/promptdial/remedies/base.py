"""What a remedy is, and what it has to work with."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, ClassVar, NamedTuple, Self

from promptdial.core.records import Item, Prompt, Task
from promptdial.remedies.spare_items import DatasetKey, ItemsByDataset, SpareItems
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.running.spending import Spend

OwnWords = Mapping[tuple[tuple[str, str], str], str]


@dataclass(frozen=True)
class Arm:
    """One side of a trial: a model, and the blocks that it will be asked.

    A remedy turns one arm into another.
    """

    model: ConfiguredModel
    blocks: Sequence[Block]
    # What each remedy spent on calls of its own, before the model is asked.
    preparation: tuple[Spend, ...] = ()
    # The forecast of calls that a service makes once for a prompt, and not per request.
    setting_up: tuple[Spend, ...] = ()
    warnings: tuple[str, ...] = ()
    # The people whom a remedy did not reach, as a call of its own failed.
    untried: frozenset[str] = frozenset()
    # Likewise single requests, by person and item, where each is remedied by itself.
    untried_requests: frozenset[tuple[str, Item]] = frozenset()

    def with_model(self, model: ConfiguredModel) -> "Arm":
        """The same arm, asked of another model."""
        blocks = [replace(block, model=model) for block in self.blocks]
        return replace(self, model=model, blocks=blocks)

    def without_fix(self) -> "Arm":
        """The same people and items, before any fix that the model's entry names."""
        if not any(block.unfixed for block in self.blocks):
            return self
        blocks = [block.without_fix() for block in self.blocks]
        return Arm(blocks[0].model, blocks)

    def with_texts(self, new_text: Callable[[Prompt, Task], str]) -> "Arm":
        """The same arm, with each prompt's text replaced."""
        blocks = []
        for block in self.blocks:
            prompts = []
            for prompt in block.prompts:
                text = new_text(prompt, block.task)
                prompts.append(replace(prompt, text=text))
            blocks.append(replace(block, prompts=tuple(prompts)))
        return replace(self, blocks=blocks)


@dataclass(frozen=True)
class Workshop:
    """The parts of a study that a remedy may use."""

    baseline: ConfiguredModel  # the model that is being mended
    models: Mapping[str, ConfiguredModel]  # all that are under test, by name
    judge: ConfiguredModel | None
    tasks: Mapping[str, Task]
    dispatcher: Dispatcher
    # Gives a model under test, or raises a clear error for an unknown name.
    model_named: Callable[[str], ConfiguredModel]
    # Gives the text of a setting that holds either a text or the name of a file.
    text_or_file: Callable[[str], str | None]
    # In a study of wordings, the placeholder that holds a wording's own words, by the
    # dataset's key and the prompt's person. It is empty if all of a request is its own.
    own_words: OwnWords | None = None
    spare: SpareItems = field(default_factory=lambda: SpareItems({}))
    # In a study of wordings, each dataset's request in its standard wording.
    standard_templates: Mapping[DatasetKey, str] = field(default_factory=dict)
    # The remedies of the fix that the baseline's entry names, as its file has them.
    shipped: Mapping[str, Any] = field(default_factory=dict)
    # In which remedies make their own calls, if not in that of the model they ask.
    own_epoch: int | None = None

    @property
    def is_for_wordings(self) -> bool:
        return self.own_words is not None

    @property
    def wordings_vary_by_item(self) -> bool:
        """Whether each request has words of its own, so that no template is reused."""
        return any((self.own_words or {}).values())


class RemedyForecast(NamedTuple):
    """What a remedy would do to an arm, as far as is known before any call."""

    arm: Arm  # about as large and as dear as the real one
    own_calls: Spend  # the most that those still to make will cost
    is_billed: bool = False  # whether anyone is billed for them


class Step(NamedTuple):
    """What to change in the deployed assistant."""

    what: str  # a few words that can follow "deploy"
    how: str
    text: str = ""  # to be copied as it is


class Stage(IntEnum):
    """Remedies that are tried together are applied in this order."""

    CHOOSE_MODEL = 1
    SET_UP_MODEL = 2
    REWORD_PROMPT = 3
    ADD_TO_PROMPT = 4
    SHOW_EXAMPLES = 5
    READ_ANSWER = 6


class Remedy(ABC):
    """One kind of change to an assistant, with the value that the study file gives it.

    A subclass looks up whatever the value names in `__init__`, so that a mistake stops
    `fix` before it spends anything.
    """

    key: ClassVar[str]  # in an entry under `remedies`
    value_type: ClassVar[Any] = str  # as pydantic takes it
    stage: ClassVar[Stage]

    def __init__(self, value: Any, workshop: Workshop) -> None:
        self.value = value
        self.workshop = workshop
        # What it learns from, out of `workshop.spare`. They must never be scored.
        self.own_items: ItemsByDataset = {}

    @abstractmethod
    def apply(self, arm: Arm) -> Arm:
        """The arm with this change made."""

    def forecast(self, arm: Arm) -> RemedyForecast:
        """It makes no call, so a remedy whose `apply` does must override it."""
        return RemedyForecast(self.apply(arm), Spend())

    def step(self, tasks: Sequence[Task]) -> Step:
        """How to put it into service."""
        return Step(f"`{self.key}`", f"Apply `{self.key}`:", str(self.shown(tasks)))

    def packed(self, tasks: Sequence[Task]) -> Any:
        """All that was tested, as JSON that refers to nothing in the study."""
        return self.value

    @classmethod
    def unpacked(cls, packed: Any, workshop: Workshop) -> Self:
        """The remedy that `packed` wrote, for what may be another study."""
        return cls(packed, workshop)

    def obstacle(self, model: ConfiguredModel) -> str | None:
        """Why it would do nothing for this model, and what to do. None if it acts."""
        return None

    def obstacle_after(self, earlier: "Remedy") -> str | None:
        """Likewise, why it cannot follow another remedy of the same trial."""
        return None

    def model_after(self, model: ConfiguredModel) -> ConfiguredModel:
        """The model that the later remedies of a trial are applied to."""
        return model

    def shown(self, tasks: Sequence[Task]) -> Any:
        """The value, as the report gives it."""
        return self.value

    @classmethod
    def why_no_default(cls, workshop: Workshop) -> str | None:
        """Why its defaults are not tried, if the model at hand rules them out."""
        return None

    @classmethod
    def defaults(cls, workshop: Workshop) -> dict[str, Any]:
        """The values to try if a study lists no remedies, by each trial's name."""
        return {}
