"""What a back end provides: a `ModelSpec` for study files, which opens a `Model`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from promptdial.core.calls import Keep, Request
from promptdial.core.progress import Progress
from promptdial.core.schema import Strict

# Rough rates of a hosted model, for forecasts until a run has been timed.
_SECONDS_PER_CALL = 0.5
_TOKENS_PER_SECOND = 50


class Workload(NamedTuple):
    """An amount of work, for a forecast of how long it will take."""

    calls: int
    tokens_read: float
    tokens_written: float


class Model(ABC):
    """Answers requests.

    Opening one is cheap: it loads and connects to nothing until it is asked.
    """

    # How many items one person's prompt is filled with before the next person's turn.
    items_per_shard: int = 4

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Names what gives the answers.

        It is part of every stored answer's key, so a new one asks everything again.
        """

    @property
    def likelihood_fingerprint(self) -> str:
        """Stands for the fingerprint in the keys of likelihoods.

        It differs only if labels are scored after other text than a reply follows.
        """
        return self.fingerprint

    @property
    def stored_name(self) -> str:
        """The fingerprint with any secret hidden, which the store may hold as it is."""
        return self.fingerprint

    @abstractmethod
    def answer(self, requests: Iterator[Request], keep: Keep) -> None:
        """Hands each answer to `keep` as it arrives, in any order.

        A request that fails gets `Answer(error, Status.FAILED)`, with no secret in the
        error. The caller finds out whose fault it is, and may call again. Only a fault
        that is known to stop every request is raised.
        """

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """What a reader of the report needs to repeat the run, and never a secret."""

    def check_room(self) -> None:  # noqa: B027 - most models run elsewhere
        """Raises if this machine lacks the memory or the disk space to run it."""

    def get_ready(self) -> None:  # noqa: B027
        """Does what its first answer needs but should not be timed by: a download."""

    def notes_on_getting_ready(self) -> list[str]:
        """What a plan should say of `check_room` and `get_ready`."""
        return []

    def close(self) -> None:  # noqa: B027 - most models hold nothing between calls
        """Frees whatever can be loaded again."""

    def probe_likelihoods(self) -> bool:
        """Finds out whether it gives likelihoods.

        This is called only if its entry declares `Likelihoods.IF_PROBED`.
        """
        return False

    def why_only_text(self) -> str | None:
        """Why a system prompt cannot reach it, and what to do. None if one can."""
        return None

    def why_no_history(self) -> str | None:
        """Why it cannot be told the earlier turns, and what to do. None if it can."""
        return self.why_only_text()

    def probe_first_tokens(
        self,
        prefill: str,
        labels: tuple[str, ...],
    ) -> tuple[str, ...]:
        """Each label's first token, if one call can compare the labels by those.

        This too is called only if its entry declares `Likelihoods.IF_PROBED`.
        """
        return ()

    def rough_seconds(self, work: Workload) -> float:
        """A guess at how long the work will take."""
        waiting = work.calls * _SECONDS_PER_CALL
        writing = work.tokens_written / _TOKENS_PER_SECOND
        return waiting + writing


class Likelihoods(Enum):
    """Whether a kind of model can say how likely a given reply is.

    If it can, labels need not be read from the text of its replies.
    """

    NEVER = auto()
    ALWAYS = auto()
    IF_PROBED = auto()  # it depends on the server, and finding out costs a call


@dataclass(frozen=True)
class Surroundings:
    """What a model needs from the command that opens it."""

    base: Path  # the folder that the entry's paths are relative to
    progress: Progress
    ray: str | None = None  # a Ray cluster's address, for back ends that can use one
    name: str = ""  # of the entry, in the study


class Price(Strict):
    """Money per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelSpec(Strict):
    """A model's entry in the study file.

    Each back end adds its own keys to these, and declares what its models are. Code
    outside `models` goes by the declarations, and never by which back end it has.
    """

    key: ClassVar[str]  # the key that chooses this back end
    key_holds: ClassVar[str]  # what messages say that key is for, such as "a server"

    # Calls may cost money: the user is asked first, and a money budget needs a price.
    billed: ClassVar[bool]
    # It can change while its fingerprint stays the same, so `check` asks it afresh.
    can_drift: ClassVar[bool]
    gives_likelihoods: ClassVar[Likelihoods] = Likelihoods.NEVER
    # Scoring whole labels sends, and pays for, the whole prompt once for each label.
    repeats_prompt_for_each_label: ClassVar[bool] = False
    # It is told the temperature and the cap on tokens. If not, it chooses its own.
    takes_sampling: ClassVar[bool] = True

    system: str | None = None
    fix: str | None = None  # the file of a confirmed fix, for a model under test
    scoring: Literal["generate", "likelihood"] | None = None
    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, gt=0, le=1)
    max_tokens: int | None = Field(default=None, ge=1)
    price: Price | None = None

    @abstractmethod
    def open(self, surroundings: Surroundings) -> Model:
        """The model that this entry names.

        Import heavy libraries here, and not at the top of the file.
        """

    @property
    def batched(self) -> bool:
        """Whether requests go through OpenAI's Batch API, at half the price."""
        return False

    def tools_text(self) -> str:
        """The definitions of tools that go, and are paid for, with every request."""
        return ""

    @property
    def identity(self) -> str:
        """A text that says which model this is, and not how it is asked.

        Entries with the same identity can share one open model.
        """
        ways_of_asking = set(ModelSpec.model_fields)
        return self.model_dump_json(exclude=ways_of_asking)

    @model_validator(mode="after")
    def _can_score_as_asked(self) -> Self:
        if self.scoring == "likelihood" and self.gives_likelihoods is Likelihoods.NEVER:
            problem = f"a `{self.key}` model gives no likelihoods. Remove `scoring`."
            raise ValueError(problem, "scoring")
        return self


class OwnSamplingSpec(ModelSpec):
    """The entry of an application, which calls its own model in its own way."""

    takes_sampling = False

    @model_validator(mode="after")
    def _sets_no_sampling(self) -> Self:
        for field in ("temperature", "top_p", "max_tokens"):
            if getattr(self, field) is not None:
                raise ValueError(
                    f"`{field}` cannot reach a `{self.key}` model, which samples as "
                    "it chooses. Remove it, and set it in the assistant itself.",
                    field,
                )
        return self
