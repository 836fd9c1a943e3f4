"""What calls will cost, and the budget that stops them."""

from dataclasses import dataclass
from typing import Any

from pydantic import Field, model_validator

from promptdial.core.calls import Answer, Request
from promptdial.core.schema import Strict
from promptdial.running.configured_model import ConfiguredModel

_BYTES_PER_TOKEN = 4
_TEMPLATE_TOKENS = 10


class Budget(Strict):
    """The most that one command may spend. A bare number is money."""

    money: float | None = Field(default=None, ge=0)
    calls: int | None = Field(default=None, ge=0)
    tokens: int | None = Field(default=None, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _bare_number(cls, data: Any) -> Any:
        return data if isinstance(data, dict) else {"money": data}


def _tokens(text: str) -> int:
    return -(-len(text.encode("utf-8", "replace")) // _BYTES_PER_TOKEN)


def _prompt_tokens(request: Request) -> int:
    return _tokens(request.text) + _tokens(request.settings.system or "") + _TEMPLATE_TOKENS


@dataclass
class Spend:
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    money: float = 0.0

    @classmethod
    def at_most(cls, caller: ConfiguredModel, request: Request) -> "Spend":
        """With the reply running to its cap. The prompt's tokens are estimated."""
        labels = len(request.settings.continuations)
        tokens_in = _prompt_tokens(request) * (labels if labels and caller.spec.repeats_prompt_for_each_label else 1)
        tokens_out = 0 if labels else request.settings.max_tokens
        return cls(1, tokens_in, tokens_out, caller.cost(tokens_in, tokens_out))

    @classmethod
    def of(cls, caller: ConfiguredModel, request: Request, answer: Answer) -> "Spend":
        """As the model counted it; estimated where a server does not say."""
        counted = answer.tokens_in > 0
        tokens = (answer.tokens_in, answer.tokens_out) if counted else (_prompt_tokens(request), _tokens(answer.text))
        return cls(1, *tokens, caller.cost(*tokens))

    def add(self, other: "Spend", times: int = 1) -> None:
        self.calls += times * other.calls
        self.tokens_in += times * other.tokens_in
        self.tokens_out += times * other.tokens_out
        self.money += times * other.money

    def within(self, budget: Budget) -> bool:
        pairs = (
            (self.money, budget.money),
            (self.calls, budget.calls),
            (self.tokens_in + self.tokens_out, budget.tokens),
        )
        return all(limit is None or spent <= limit + 1e-12 for spent, limit in pairs)
