"""What calls cost, and the budget that stops them."""

import math
from dataclasses import dataclass
from typing import Any

from pydantic import Field, model_validator

from promptdial.core.calls import Answer, Request, Status
from promptdial.core.schema import Strict
from promptdial.running.configured_model import ConfiguredModel

BYTES_PER_TOKEN = 4
_TEMPLATE_TOKENS = 10  # what a chat template adds to a prompt
_ROUNDING_ERROR = 1e-12  # of a sum of money


class Budget(Strict):
    """The most that one command may spend. A bare number is money."""

    money: float | None = Field(default=None, ge=0)
    calls: int | None = Field(default=None, ge=0)
    tokens: int | None = Field(default=None, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _bare_number(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return data
        return {"money": data}


def _estimated_tokens(text: str) -> int:
    size = len(text.encode("utf-8", "replace"))
    return math.ceil(size / BYTES_PER_TOKEN)


def _estimated_prompt_tokens(model: ConfiguredModel, request: Request) -> int:
    tokens = _TEMPLATE_TOKENS + _estimated_tokens(request.text)
    tokens += len(model.tools_text) // BYTES_PER_TOKEN
    if request.settings.system:
        tokens += _estimated_tokens(request.settings.system)
    for said, reply in (*request.settings.examples, *request.history):
        tokens += _TEMPLATE_TOKENS + _estimated_tokens(said + reply)
    return tokens


def _calls(request: Request) -> int:
    """A request counts as one call, however often it has to be tried."""
    return 0 if request.is_repeat else 1


@dataclass
class Spend:
    """A running total of calls, tokens and money."""

    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    money: float = 0.0

    @classmethod
    def at_most(cls, model: ConfiguredModel, request: Request) -> "Spend":
        """What a call that is yet to be made will cost if its reply runs to the cap."""
        tokens_in = _estimated_prompt_tokens(model, request)
        tokens_out = request.settings.max_tokens
        labels = request.settings.continuations
        if request.settings.first_tokens:
            tokens_out = 1
        elif labels:
            tokens_out = 0
            if model.spec.repeats_prompt_for_each_label:
                tokens_in *= len(labels)
        money = model.cost(tokens_in, tokens_out)
        return cls(_calls(request), tokens_in, tokens_out, money)

    @classmethod
    def of(cls, model: ConfiguredModel, request: Request, answer: Answer) -> "Spend":
        """What a finished call cost. Tokens are estimated if the model counted none."""
        if answer.tokens_in > 0 or answer.status is Status.FAILED:
            tokens_in = answer.tokens_in
            tokens_out = answer.tokens_out
        else:
            tokens_in = _estimated_prompt_tokens(model, request)
            tokens_out = _estimated_tokens(answer.text)
            if answer.status is Status.TRUNCATED and not answer.text:
                tokens_out = request.settings.max_tokens  # all spent on thinking
        money = model.cost(tokens_in, tokens_out)
        return cls(_calls(request), tokens_in, tokens_out, money)

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out

    def add(self, more: "Spend") -> None:
        self.calls += more.calls
        self.tokens_in += more.tokens_in
        self.tokens_out += more.tokens_out
        self.money += more.money

    def subtract(self, less: "Spend") -> None:
        self.calls -= less.calls
        self.tokens_in -= less.tokens_in
        self.tokens_out -= less.tokens_out
        self.money -= less.money

    def within(self, budget: Budget) -> bool:
        if budget.money is not None and self.money > budget.money + _ROUNDING_ERROR:
            return False
        if budget.calls is not None and self.calls > budget.calls:
            return False
        return budget.tokens is None or self.tokens <= budget.tokens
