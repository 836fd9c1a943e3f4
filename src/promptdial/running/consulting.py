"""The reader's requests about stored replies, and what its stored answers settle.

Nothing here makes a call.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property, partial
from itertools import product
from typing import NamedTuple

from promptdial.core.calls import Request, Status
from promptdial.core.errors import RunStopped
from promptdial.core.records import Item, Prompt
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.conversations import Conversations, marker_of
from promptdial.running.dispatch import stored_answer
from promptdial.running.grid import Block
from promptdial.running.spending import Spend
from promptdial.running.two_tries import TwoTries
from promptdial.scoring.marking import Marker, Reading
from promptdial.scoring.metrics.base import AnswerForm
from promptdial.scoring.reader import REMINDER, ReaderQuestion, ReaderQuestions, form_of
from promptdial.scoring.reader_controls import Control, controls_for, says_the_same
from promptdial.store.answers import Answers

_READER_TOKENS = 512
# A translation may take this many times the tokens of the reply.
_GROWTH_IN_TRANSLATION = 2


@dataclass
class ReaderTally:
    """What the reader did in a block, or in several."""

    asked: int = 0  # the replies that it was asked about
    failed: int = 0  # those of them that it left as the rules had read them
    # The datasets on which it failed the controls, so that none of its readings count.
    distrusted: set[str] = field(default_factory=set)
    # What each call cost, by its key. A person's identical replies share a call.
    spend_by_key: dict[bytes, Spend] = field(default_factory=dict)

    @classmethod
    def total(cls, tallies: Iterable["ReaderTally"]) -> "ReaderTally":
        total = cls()
        for tally in tallies:
            total.asked += tally.asked
            total.failed += tally.failed
            total.distrusted |= tally.distrusted
            total.spend_by_key |= tally.spend_by_key
        return total

    @property
    def spend(self) -> Spend:
        total = Spend()
        for spend in self.spend_by_key.values():
            total.add(spend)
        return total


class Round(Enum):
    """The reader's calls go out in these rounds, as each depends on the last."""

    FIRST_TRY = auto()
    SECOND_TRY = auto()
    CONTROLS = auto()


class Case(NamedTuple):
    """One reply of a model under test, as the rules read it."""

    request: Request  # the one that was answered
    prompt: Prompt
    item: Item
    repeat: int
    reading: Reading


def reader_of(blocks: Sequence[Block]) -> ConfiguredModel | None:
    """The study's reader, unless there is none, or no written reply for it to read."""
    for block in blocks:
        if not block.settings.continuations:
            return block.reader
    return None


def reader_tokens(block: Block, marker: Marker) -> int:
    """The cap on the reader's answers about a block's replies."""
    if form_of(marker) is not AnswerForm.PROSE:
        return _READER_TOKENS
    return _READER_TOKENS + _GROWTH_IN_TRANSLATION * block.settings.max_tokens


class Consulting:
    """Puts the doubtful replies of one block to its reader.

    If the block has no reader, every reading stays as the rules made it.
    """

    def __init__(self, block: Block, marker: Marker, answers: Answers) -> None:
        self._block = block
        self._marker = marker
        self._answers = answers
        self._questions = ReaderQuestions(marker, block.dataset)
        self.tally = ReaderTally()
        # The keys of the replies about which the reader's request failed.
        self.unread: set[bytes] = set()

    def cases(self) -> Iterator[Case]:
        """The last reply of every conversation. They must all be stored."""
        block = self._block
        conversations = Conversations(block, self._marker, self._answers)
        cells = product(block.prompts, block.dataset.items, block.draws)
        for prompt, item, repeat in cells:
            ending = conversations.ending(prompt, item, repeat)
            yield Case(ending.request, prompt, item, repeat, ending.reading)

    def requests(self, this_round: Round) -> Iterator[Request]:
        """The requests of one round. Those of the earlier ones must have been sent."""
        if this_round is Round.CONTROLS:
            yield from (request for _, _, request in self._controls)
            return
        for number, (question, about) in enumerate(self._doubtful()):
            read = partial(self._questions.reading_from, question)
            if this_round is Round.FIRST_TRY:
                yield self._tries.first(question.text, about, number)
            elif self._tries.needs_second(question.text, about, read):
                yield self._tries.second(question.text, about, number)

    def settled(
        self,
        by_rules: Reading,
        about: Request,
        prompt: Prompt,
        item: Item,
    ) -> Reading:
        """The reader's reading of a reply, if it gave one, and otherwise the rules'."""
        if self._block.reader is None:
            return by_rules
        question = self._questions.about(by_rules, prompt, item)
        if question is None:
            return by_rules

        self.tally.asked += 1
        reading = self._readers_reading(question, about)
        if reading is None or not self._is_trusted:
            self.tally.failed += 1
            return by_rules
        return reading

    def is_for_reader(self, by_rules: Reading, prompt: Prompt, item: Item) -> bool:
        if self._block.reader is None:
            return False
        return self._questions.about(by_rules, prompt, item) is not None

    def serves(self, other: Marker) -> bool:
        """Whether what the reader gives is also what another metric takes."""
        return form_of(other) is form_of(self._marker)

    def _doubtful(self) -> Iterator[tuple[ReaderQuestion, Request]]:
        """Each question for the reader, with the request whose reply it is about."""
        for case in self.cases():
            question = self._questions.about(case.reading, case.prompt, case.item)
            if question:
                yield question, case.request

    def _readers_reading(
        self, question: ReaderQuestion, about: Request
    ) -> Reading | None:
        read = partial(self._questions.reading_from, question)
        for request, answer, reading in self._tries.tries(question.text, about, read):
            self.tally.spend_by_key[request.key] = Spend.of(
                self._reader, request, answer
            )
            if answer.status is Status.FAILED:
                self.unread.add(about.key)
            if reading is not None:
                return reading
        return None

    def _readings_so_far(self) -> Iterator[Reading]:
        """The reader's readings. A block that is only partly sent gives what it has."""
        block = self._block
        conversations = Conversations(block, self._marker, self._answers)
        cells = product(block.prompts, block.dataset.items, block.draws)
        for prompt, item, repeat in cells:
            with suppress(RunStopped):
                ending = conversations.ending(prompt, item, repeat)
                question = self._questions.about(ending.reading, prompt, item)
                reading = question and self._readers_reading(question, ending.request)
                if reading:
                    yield reading

    @cached_property
    def _controls(self) -> list[tuple[Control, ReaderQuestion, Request]]:
        """The controls that the reader must pass. Mostly there is no call for any."""
        if not says_the_same(list(self._readings_so_far())):
            return []
        task = self._block.task
        controls = []
        for control in controls_for(task, form_of(self._marker)):
            question = self._questions.about_control(control.reply)
            request = self._tries.about_nobody(question.text, task.name)
            controls.append((control, question, request))
        return controls

    @cached_property
    def _is_trusted(self) -> bool:
        passes = []
        for control, question, request in self._controls:
            answer = stored_answer(self._answers, request)
            self.tally.spend_by_key[request.key] = Spend.of(
                self._reader, request, answer
            )
            reading = self._questions.reading_from(question, answer.text)
            passes.append(control.is_passed_by(reading, form_of(self._marker)))
        if not all(passes):
            self.tally.distrusted.add(self._block.dataset.name)
        return all(passes)

    @property
    def _reader(self) -> ConfiguredModel:
        assert self._block.reader is not None
        return self._block.reader

    @cached_property
    def _tries(self) -> TwoTries:
        max_tokens = reader_tokens(self._block, self._marker)
        return TwoTries(self._reader, self._answers, max_tokens, REMINDER)


def reader_requests(
    blocks: Sequence[Block],
    answers: Answers,
    this_round: Round,
) -> Iterator[Request]:
    """The reader's requests about all the blocks, each of them once."""
    keys = set()
    for block in blocks:
        if block.reader is None or block.settings.continuations:
            continue
        consulting = Consulting(block, marker_of(block), answers)
        for request in consulting.requests(this_round):
            if request.key not in keys:
                keys.add(request.key)
                yield request
