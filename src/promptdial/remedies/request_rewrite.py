"""The remedy `rewrite` in a study of wordings, where each request is reworded alone."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from promptdial.core.calls import Request, Status
from promptdial.core.records import Item, Prompt, Task
from promptdial.remedies.base import Arm, Step, Workshop
from promptdial.remedies.rewrite import MOST_TOKENS, Rewrite
from promptdial.running.grid import Block
from promptdial.running.spending import Spend
from promptdial.shipping.rewrites import WHOLE_REQUEST, usable_words

_INSTRUCTION = (
    "Rewrite the user's message in standard English. Correct slips of typing, "
    "dictation and grammar, and translate any dialect or other language. "
    "Do not answer it, and add nothing. Keep its meaning, and keep every number, name, "
    "option, quoted passage, piece of code and instruction on how to answer as it is. "
    "Reply with the rewritten message alone."
)
# A rewrite may be longer than its text, so its cap allows for twice the usual tokens.
_BYTES_PER_TOKEN_ALLOWED = 2
_REQUESTS_PER_SHARD = 500


class _Message(NamedTuple):
    """What the user wrote in one request."""

    prompt: Prompt
    item: Item
    placeholder: str  # where its rewrite goes
    text: str
    request: Request  # to the writer


class RequestRewrite(Rewrite):
    """Has the named model, or the judge, rewrite the user's words in every request.

    A service cannot know who is writing, so the standard wording is rewritten too. The
    writer sees those words alone: no right answer, and no other wording.
    """

    usual_instruction = _INSTRUCTION
    each = "request"

    def apply(self, arm: Arm) -> Arm:
        by_block = [list(self._messages(block)) for block in arm.blocks]
        messages = [message for of_block in by_block for message in of_block]
        requests = _distinct_requests(messages)
        answers = self.workshop.dispatcher.answers(self._writer, requests)

        rewrites = {}
        failed = set()
        spend = Spend()
        for request, answer in zip(requests, answers):
            spend.add(Spend.of(self._writer, request, answer))
            if answer.status is Status.FAILED:
                failed.add(request.key)
            if text := usable_words(answer):
                rewrites[request.key] = text

        untried = {
            (message.prompt.person, message.item)
            for message in messages
            if message.request.key in failed
        }
        warnings = list(arm.warnings)
        if len(rewrites) < len(requests):
            warnings.append(
                f"{len(rewrites):,} of {len(requests):,} rewrites were usable; "
                "the rest ran as written."
            )
        blocks = zip(arm.blocks, by_block)
        return replace(
            arm,
            blocks=[_reworded(block, own, rewrites) for block, own in blocks],
            preparation=(*arm.preparation, spend),
            warnings=tuple(warnings),
            untried_requests=arm.untried_requests | untried,
        )

    def step(self, tasks: Sequence[Task]) -> Step:
        writer = f"'{self._writer.name}'"
        place = "as its system prompt" if self._takes_system else "before them"
        return Step(
            what=f"a rewrite of every request by {writer}",
            how=(
                f"Send each user's words to {writer} first, and use its reply in their "
                "place. If it fails, refuses or is cut short, use the words as they "
                f"are. Give it this {place}:"
            ),
            text=self._lead_in or self.instruction,
        )

    @classmethod
    def defaults(cls, workshop: Workshop) -> dict[str, str]:
        return {"rewrite": _default_writer(workshop) or workshop.baseline.name}

    @classmethod
    def why_no_default(cls, workshop: Workshop) -> str | None:
        if _default_writer(workshop):
            return None
        return super().why_no_default(workshop)

    def _requests_for(self, arm: Arm) -> list[Request]:
        messages = [each for block in arm.blocks for each in self._messages(block)]
        return _distinct_requests(messages)

    def _messages(self, block: Block) -> Iterator[_Message]:
        own_words = self.workshop.own_words or {}
        for item in block.dataset.items:
            for prompt in block.prompts:
                placeholder = own_words.get((block.dataset_key, prompt.person))
                if placeholder:
                    text = item.values[placeholder]
                else:
                    placeholder = WHOLE_REQUEST
                    text = block.request(prompt, item).text
                request = self._request(prompt, text, _tokens_for(text))
                yield _Message(prompt, item, placeholder, text, request)


def _default_writer(workshop: Workshop) -> str | None:
    """The first model that can be told to rewrite, and will not just answer."""
    writers = {workshop.baseline.name: workshop.baseline, **workshop.models}
    if workshop.judge:
        writers["judge"] = workshop.judge
    for name, writer in writers.items():
        if writer.model.why_only_text() is None:
            return name
    return None


def _tokens_for(text: str) -> int:
    """The cap on a rewrite. It goes in steps, so that requests share their settings."""
    needed = len(text.encode("utf-8", "replace")) / _BYTES_PER_TOKEN_ALLOWED
    return MOST_TOKENS * max(1, math.ceil(needed / MOST_TOKENS))


def _distinct_requests(messages: Sequence[_Message]) -> list[Request]:
    by_key = {message.request.key: message.request for message in messages}
    return [
        request._replace(shard=number // _REQUESTS_PER_SHARD)
        for number, request in enumerate(by_key.values())
    ]


def _reworded(
    block: Block,
    messages: Sequence[_Message],
    rewrites: Mapping[bytes, str],
) -> Block:
    """The block with other requests, and the same items to read their replies by."""
    reworded = {}
    prompts = {prompt: prompt for prompt in block.prompts}
    for prompt, item, placeholder, text, request in messages:
        reworded[prompt.person, item] = {placeholder: rewrites.get(request.key, text)}
        if placeholder == WHOLE_REQUEST:
            prompts[prompt] = replace(prompt, text=f"[{placeholder}]")
    return replace(block, prompts=tuple(prompts.values()), reworded=reworded)
