"""What is sent to a model, and what comes back."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Protocol


class Status(StrEnum):
    """How a call ended. The values are stored, so they never change."""

    OK = "ok"
    REFUSED = "refused"
    TRUNCATED = "truncated"
    TOO_LONG = "too_long"


@dataclass(frozen=True)
class CallSettings:
    """Everything about a call but its text. With `continuations` it asks for likelihoods, not a reply."""

    system: str | None = None
    max_tokens: int = 256
    temperature: float = 0.0
    top_p: float = 1.0
    seed: int = 0
    prefill: str = ""
    continuations: tuple[str, ...] = ()

    @cached_property
    def signature(self) -> str:
        """Only what can change the answer. Stored keys depend on this exact form."""
        if self.continuations:
            return json.dumps(["likelihood", self.system, self.prefill, self.continuations])
        seed = self.seed if self.temperature > 0 else None
        return json.dumps(["generate", self.system, self.max_tokens, float(self.temperature), float(self.top_p), seed])


class Request(NamedTuple):
    key: bytes
    person: str
    task: str
    text: str
    settings: CallSettings
    stem: str = ""  # the text before the first placeholder: requests with one stem share the most tokens
    shard: int = 0  # neighbours in one shard may be reordered and run together

    @property
    def seed(self) -> int:
        """Each request draws on its own, whatever it is batched with."""
        return int.from_bytes(self.key[:4]) >> 1

    @property
    def messages(self) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.settings.system}] if self.settings.system else []
        return [*system, {"role": "user", "content": self.text}]


class Answer(NamedTuple):
    text: str = ""
    status: Status = Status.OK
    tokens_in: int = 0
    tokens_out: int = 0
    logprobs: tuple[float, ...] = ()  # summed, one per continuation
    lengths: tuple[int, ...] = ()  # tokens in each continuation


Keep = Callable[[Request, Answer], None]


class Model(Protocol):
    items_per_shard: int

    @property
    def fingerprint(self) -> str:
        """Changes whenever the same request could get another answer."""

    def answer(self, requests: Iterator[Request], keep: Keep) -> None:
        """Hand each answer to `keep` as it arrives, in any order."""

    def describe(self) -> dict[str, Any]:
        """What a reader needs to repeat the run. Never holds a secret."""

    def close(self) -> None:
        """Free what can be loaded again."""
