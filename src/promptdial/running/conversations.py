"""Following a conversation through the stored answers, from its first request on.

Nothing here makes a call.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from promptdial.core.calls import Answer, Exchange, Request, Status
from promptdial.core.records import Item, Outcome, Prompt
from promptdial.running.calibrating import Calibrator
from promptdial.running.dispatch import stored_answer
from promptdial.running.grid import Block, all_requests
from promptdial.running.spending import BYTES_PER_TOKEN, Spend
from promptdial.scoring.asking_back import asks_back
from promptdial.scoring.marking import Marker, Reading
from promptdial.scoring.reading.reasoning import without_reasoning
from promptdial.store.answers import Answers

_REQUESTS_PER_SHARD = 500
_SHORTEST_ECHO = 12  # characters


class Turn(NamedTuple):
    """What a person said, and the answer if it is stored."""

    request: Request
    answer: Answer | None


class Ending(NamedTuple):
    """How a conversation ended. With no `follow_up`, its first turn is its last."""

    request: Request
    answer: Answer
    reading: Reading  # by the rules
    earlier: Sequence[Turn] = ()
    still_asks: bool = False  # the turns ran out


def marker_of(block: Block) -> Marker:
    return Marker(block.task, block.dataset, block.read_truncated)


class Conversations:
    """The conversations of one block: one for each prompt, item and repeat."""

    def __init__(self, block: Block, marker: Marker, answers: Answers) -> None:
        self._block = block
        self._marker = marker
        self._answers = answers
        self.calibrator = Calibrator(block, answers)

    def so_far(self, prompt: Prompt, item: Item, repeat: int = 0) -> list[Turn]:
        """The turns up to the last, or up to the first that has no stored answer."""
        request = self._block.request(prompt, item, repeat)
        turns = []
        while True:
            answer = self._answers.get(request.key)
            turns.append(Turn(request, answer))
            is_last = len(turns) > self._block.task.turns
            if is_last or answer is None or not asks_back(answer, self._marker, item):
                return turns
            reply = without_reasoning(answer.text) or ""
            request = self._block.follow_up(request, reply, item, repeat)._replace(
                conversation=answer.conversation or request.conversation
            )

    def ending(self, prompt: Prompt, item: Item, repeat: int = 0) -> Ending:
        """The last turn of a conversation that has been sent, and its reading."""
        *earlier, (request, answer) = self.so_far(prompt, item, repeat)
        if answer is None or answer.status is Status.FAILED:
            answer = stored_answer(self._answers, request)
        ran_out = 0 < self._block.task.turns == len(earlier)
        # Where no call is expected, a question is as right as any other words.
        needs_an_answer = not self._marker.metric.accepts_declining(item)
        if ran_out and needs_an_answer and asks_back(answer, self._marker, item):
            # It holds no reply, so that no reader finds an answer in the question.
            failure = Reading(Outcome.UNREADABLE)
            return Ending(request, answer, failure, earlier, still_asks=True)
        reading = self._read(self.calibrator.corrected(answer, prompt), prompt, item)
        return Ending(request, answer, reading, earlier)

    def _read(self, answer: Answer, prompt: Prompt, item: Item) -> Reading:
        """A reply that repeats a variant is read as if it repeated the original.

        Else the rules could pass over one echo, and take the other for an answer.
        """
        placeholders = self._block.variant_of.get(prompt.person)
        if placeholders is None:
            return self._marker.read(answer, item)
        variant, original = (item.values[name] for name in placeholders)
        text = _with_echoes_of(original, variant, answer.text)
        reading = self._marker.read(answer._replace(text=text), item)
        if reading.reply and text != answer.text:
            return reading._replace(reply=without_reasoning(answer.text) or "")
        return reading

    def all_so_far(self) -> Iterator[tuple[Item, list[Turn]]]:
        """Every conversation, with everyone's first items before anyone's next."""
        block = self._block
        cells = product(block.dataset.items, block.prompts, block.draws)
        for item, prompt, repeat in cells:
            yield item, self.so_far(prompt, item, repeat)


def _with_echoes_of(original: str, variant: str, reply: str) -> str:
    """The reply, with the original wherever it has the variant."""
    if len(variant) < _SHORTEST_ECHO or original in reply:
        return reply
    if variant.lower() not in reply.lower():
        return reply
    echo = re.compile(rf"{re.escape(variant)}\??", re.IGNORECASE)
    return echo.sub(lambda _: original, reply)


def _conversations(
    blocks: Sequence[Block], answers: Answers
) -> Iterator[tuple[Block, Item, list[Turn]]]:
    """Those of the blocks that have a `follow_up`."""
    for block in blocks:
        if block.task.turns:
            conversations = Conversations(block, marker_of(block), answers)
            for item, turns in conversations.all_so_far():
                yield block, item, turns


def follow_ups(
    blocks: Sequence[Block], answers: Answers, number: int | None = None
) -> Iterator[Request]:
    """The follow-ups that stored replies call for, whether or not they are answered.

    With a `number`, from 1 on, only each conversation's follow-up of that number.
    """
    wanted = slice(1, None) if number is None else slice(number, number + 1)
    count = 0
    for _, _, turns in _conversations(blocks, answers):
        for request, _ in turns[wanted]:
            yield request._replace(shard=count // _REQUESTS_PER_SHARD)
            count += 1


def known_requests(blocks: Sequence[Block], answers: Answers) -> Iterator[Request]:
    """Every first request, and every follow-up that is called for so far."""
    yield from all_requests(blocks)
    yield from follow_ups(blocks, answers)


def follow_ups_at_most(
    blocks: Sequence[Block], answers: Answers, after: int = 0
) -> Spend:
    """The most that the follow-ups past the first `after` may yet cost.

    Every reply to come is taken to run to its cap, and to ask back.
    """
    total = Spend()
    for block, item, turns in _conversations(blocks, answers):
        request, answer = turns[-1]
        if answer is not None and answer.status is not Status.FAILED:
            continue
        longest_reply = "x" * BYTES_PER_TOKEN * request.settings.max_tokens
        for number in range(len(turns) - 1, block.task.turns + 1):
            if number > after:
                total.add(Spend.at_most(block.model, request))
            history = (*request.history, Exchange(request.text, longest_reply))
            text = block.follow_up_text(item)
            request = request._replace(text=text, history=history)
    return total
