"""What is sent to a model, and what comes back."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from promptdial.core.errors import PromptDialError


class Status(StrEnum):
    """How a call ended. The values are stored, so they never change."""

    OK = "ok"
    REFUSED = "refused"
    TRUNCATED = "truncated"
    TOO_LONG = "too_long"
    # It failed while others succeeded. The answer's text is the error.
    FAILED = "failed"


class Channel(StrEnum):
    """The part of a message that held the answer. The values are stored."""

    CONTENT = "content"
    TOOL_CALL = "tool_call"
    REASONING = "reasoning"  # the server filed the whole reply as thinking


class Exchange(NamedTuple):
    """An earlier turn of a conversation."""

    said: str
    reply: str


@dataclass(frozen=True)
class CallSettings:
    """Everything about a call but its text.

    With `continuations`, the call asks how likely each of them is, and not for a reply.
    """

    system: str | None = None
    max_tokens: int = 256
    temperature: float = 0.0
    top_p: float = 1.0
    seed: int = 0
    prefill: str = ""  # the start of the reply, which each continuation follows
    continuations: tuple[str, ...] = ()
    # The first token of each continuation, if they are compared by that alone.
    first_tokens: tuple[str, ...] = ()
    examples: tuple[Exchange, ...] = ()  # worked ones, shown as turns before any other

    @cached_property
    def signature(self) -> str:
        """The settings that can change the answer, as one text.

        Stored answers' keys depend on this exact form.
        """
        asked: list[object]
        examples = [self.examples] if self.examples else []
        if self.continuations:
            asked = [self.system, self.prefill, self.continuations, *examples]
            method = "first token" if self.first_tokens else "likelihood"
            return json.dumps([method, *asked])
        seed = self.seed if self.temperature > 0 else None
        sampling = [float(self.temperature), float(self.top_p), seed]
        asked = [self.system, self.max_tokens, *sampling, *examples]
        return json.dumps(["generate", *asked])


class Request(NamedTuple):
    """One call to a model, on behalf of one person."""

    key: bytes  # what its answer is stored under
    person: str
    task: str
    text: str
    settings: CallSettings
    # The start of the text that is the same for every item. Requests with the same stem
    # share the most tokens.
    stem: str = ""
    # A model may reorder the requests of one shard, and run them together.
    shard: int = 0
    history: tuple[Exchange, ...] = ()  # the turns before `text`
    conversation: str = ""  # the `conversation` of the answer that it follows up
    # Retry it without backing off: the waits have been tried, and did not help.
    is_hurried: bool = False
    is_repeat: bool = False  # it has failed in this command, and is counted already

    @property
    def seed(self) -> int:
        """The seed for sampling its reply, which fits a signed 32-bit integer.

        Each request has its own, so that what it is batched with makes no difference.
        """
        return int.from_bytes(self.key[:4]) >> 1

    @property
    def messages(self) -> list[dict[str, str]]:
        """The conversation, in OpenAI's form."""
        earlier = (*self.settings.examples, *self.history)
        return conversation(self.settings.system, earlier, self.text)


def conversation(
    system: str | None, earlier: Iterable[Exchange], text: str
) -> list[dict[str, str]]:
    """The messages that end with a user's text, in OpenAI's form."""
    messages = []
    if system:
        messages.append({"role": "system", "content": system})
    for exchange in earlier:
        messages.append({"role": "user", "content": exchange.said})
        messages.append({"role": "assistant", "content": exchange.reply})
    messages.append({"role": "user", "content": text})
    return messages


class Answer(NamedTuple):
    """What a model gave for one request.

    If the request asked for likelihoods, `text` is the likeliest continuation.
    """

    text: str = ""
    status: Status = Status.OK
    tokens_in: int = 0  # 0 where the model does not say
    tokens_out: int = 0
    logprobs: tuple[float, ...] = ()  # for each continuation, the sum over its tokens
    lengths: tuple[int, ...] = ()  # for each continuation, the number of its tokens
    channel: Channel = Channel.CONTENT
    conversation: str = ""  # its id, for a service that remembers the turns itself
    # For a failed answer: the error that stops the run if every request fails alike.
    if_all_fail: PromptDialError | None = None
    error: str = ""  # a failure's text, once it is read back from the store


Keep = Callable[[Request, Answer], None]
"""Stores an answer as soon as it arrives."""
