"""A model together with the way in which one study asks it."""

from dataclasses import dataclass
from functools import cached_property

from promptdial.core.calls import CallSettings, Request
from promptdial.core.records import Task
from promptdial.models.base import Model, ModelSpec
from promptdial.store.answers import answer_key

_TOKENS_PER_PRICE = 1_000_000
_BATCH_DISCOUNT = 0.5


@dataclass(frozen=True)
class ConfiguredModel:
    """An open model with its name, system prompt, sampling settings and prices."""

    name: str
    model: Model
    spec: ModelSpec
    system: str | None = None
    temperature: float = 0.0
    top_p: float = 1.0
    seed: int = 0
    # Part of each answer's key, so that in a new epoch everything is asked afresh.
    epoch: int = 0
    # Whether labels are scored by their likelihood, and not read from a reply.
    by_likelihood: bool = False

    @cached_property
    def fingerprint(self) -> str:
        return self.model.fingerprint

    def generation(self, max_tokens: int) -> CallSettings:
        """The settings with which it is asked for a written reply.

        A cap in the model's entry overrides `max_tokens`.
        """
        return CallSettings(
            system=self.system,
            max_tokens=self.spec.max_tokens or max_tokens,
            temperature=self.temperature,
            top_p=self.top_p,
            seed=self.seed,
        )

    def settings(self, task: Task) -> CallSettings:
        """The settings with which it is asked a task."""
        if self.by_likelihood and task.labels:
            return CallSettings(
                system=self.system,
                prefill=task.prefill,
                continuations=task.labels,
            )
        return self.generation(task.max_tokens)

    def request(
        self,
        settings: CallSettings,
        text: str,
        person: str,
        task: str,
        repeat: int = 0,
        stem: str = "",
        shard: int = 0,
    ) -> Request:
        """A request to this model, with the key that its answer is stored under."""
        key = answer_key(self.fingerprint, settings, text, person, repeat, self.epoch)
        return Request(key, person, task, text, settings, stem, shard)

    def cost(self, tokens_in: float, tokens_out: float) -> float:
        """The money that so many tokens cost, or 0 if its entry has no price."""
        price = self.spec.price
        if price is None:
            return 0.0
        reading = tokens_in * price.input
        writing = tokens_out * price.output
        money = (reading + writing) / _TOKENS_PER_PRICE
        if self.spec.batched:
            return money * _BATCH_DISCOUNT
        return money
