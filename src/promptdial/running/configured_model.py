"""A model together with the way in which one study asks it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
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
    # Whether labels are scored by the likelihood of their whole text.
    by_likelihood: bool = False
    # The labels' first tokens, by a task's prefill and labels, where one call can
    # compare those instead.
    first_tokens: Mapping[tuple[str, tuple[str, ...]], tuple[str, ...]] = field(
        default_factory=dict, hash=False
    )

    @cached_property
    def fingerprint(self) -> str:
        return self.model.fingerprint

    @cached_property
    def likelihood_fingerprint(self) -> str:
        return self.model.likelihood_fingerprint

    @property
    def stored_name(self) -> str:
        """What the store files its facts and batches under."""
        return self.model.stored_name

    @cached_property
    def tools_text(self) -> str:
        return self.spec.tools_text()

    def forces_labels(self, task: Task) -> bool:
        """Whether a task's labels are scored by likelihood, not read from a reply."""
        if task.follow_up:  # a forced label could never be a question back
            return False
        by_first_token = (task.prefill, task.labels) in self.first_tokens
        return bool(task.labels) and (self.by_likelihood or by_first_token)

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
        if self.forces_labels(task):
            return CallSettings(
                system=self.system,
                prefill=task.prefill,
                continuations=task.labels,
                first_tokens=self.first_tokens.get((task.prefill, task.labels), ()),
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
        context: Sequence[object] = (),
    ) -> Request:
        """A request to this model, with the key that its answer is stored under."""
        of_model = self.fingerprint
        if settings.continuations:
            of_model = self.likelihood_fingerprint
        key = answer_key(of_model, settings, text, person, repeat, self.epoch, context)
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
