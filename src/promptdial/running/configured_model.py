"""A model as one study uses it: with its system prompt, sampling settings and prices."""

from dataclasses import dataclass
from functools import cached_property

from promptdial.core.calls import CallSettings, Request
from promptdial.core.records import Task
from promptdial.models.base import Model, ModelSpec
from promptdial.store.answers import answer_key


@dataclass(frozen=True)
class ConfiguredModel:
    name: str
    model: Model
    spec: ModelSpec
    system: str | None = None
    temperature: float = 0.0
    top_p: float = 1.0
    seed: int = 0
    epoch: int = 0
    likelihood: bool = False

    @cached_property
    def fingerprint(self) -> str:
        return self.model.fingerprint

    def generation(self, max_tokens: int) -> CallSettings:
        return CallSettings(self.system, self.spec.max_tokens or max_tokens, self.temperature, self.top_p, self.seed)

    def settings(self, task: Task) -> CallSettings:
        if self.likelihood and task.labels:
            return CallSettings(self.system, prefill=task.prefill, continuations=task.labels)
        return self.generation(task.max_tokens)

    def request(
        self, settings: CallSettings, text: str, person: str, task: str, repeat: int = 0, stem: str = "", shard: int = 0
    ) -> Request:
        key = answer_key(self.fingerprint, settings, text, person, repeat, self.epoch)
        return Request(key, person, task, text, settings, stem, shard)

    def cost(self, tokens_in: float, tokens_out: float) -> float:
        price = self.spec.price
        full = (tokens_in * price.input + tokens_out * price.output) / 1e6 if price else 0.0
        return full / 2 if self.spec.batched else full
