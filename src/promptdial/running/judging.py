"""The judge's requests for stored answers, and its stored replies. Nothing here makes a call."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from promptdial.core.calls import Request, Status
from promptdial.core.records import Item, Outcome, Prompt
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import stored_answer
from promptdial.running.grid import Block
from promptdial.scoring.judge import REMINDER, Judged, read_score
from promptdial.scoring.marking import Marker
from promptdial.scoring.metrics import needs_judge
from promptdial.store.answers import Answers

JUDGE_TOKENS = 512
_REQUESTS_PER_SHARD = 500


class AnswerToJudge(NamedTuple):
    """An answer of a model under test, and the question that the judge is asked about it."""

    block: Block
    prompt: Prompt
    item: Item
    request: Request  # the one that was answered
    answer: str
    question: str


class Judging:
    """A judge is asked about each answer once, and a second time, with a reminder, if its reply holds no mark."""

    def __init__(self, judge: ConfiguredModel, answers: Answers) -> None:
        self._judge = judge
        self._answers = answers
        self._settings = judge.generation(JUDGE_TOKENS)

    def answers_to_judge(self, blocks: Sequence[Block]) -> Iterator[AnswerToJudge]:
        """The answers that need a mark. Refused and truncated ones have already failed."""
        for block in blocks:
            if needs_judge(block.task):
                yield from self._in_block(block)

    def first_requests(self, blocks: Sequence[Block]) -> Iterator[Request]:
        for number, to_judge in enumerate(self.answers_to_judge(blocks)):
            yield self._request(to_judge.question, to_judge.request, number // _REQUESTS_PER_SHARD)

    def second_requests(self, blocks: Sequence[Block]) -> Iterator[Request]:
        """For the answers that the first requests left with no mark."""
        for number, to_judge in enumerate(self.answers_to_judge(blocks)):
            if self._reply_with_mark(to_judge.question, to_judge.request) is None:
                yield self._request(to_judge.question + REMINDER, to_judge.request, number // _REQUESTS_PER_SHARD)

    def reply(self, question: str, about: Request) -> str | None:
        """The judge's first reply that holds a mark, if either does."""
        return self._reply_with_mark(question, about) or self._reply_with_mark(question + REMINDER, about)

    def _in_block(self, block: Block) -> Iterator[AnswerToJudge]:
        marker = Marker(block.task, block.dataset, block.read_truncated)
        metric = marker.metric
        assert isinstance(metric, Judged)
        for prompt in block.prompts:
            for item in block.dataset.items:
                for repeat in block.draws:
                    request = block.request(prompt, item, repeat)
                    reading = marker.read(stored_answer(self._answers, request), item)
                    if reading.outcome is Outcome.SCORED:
                        question = metric.question(reading.text, item, request.text)
                        yield AnswerToJudge(block, prompt, item, request, reading.text, question)

    def _request(self, question: str, about: Request, shard: int = 0) -> Request:
        return self._judge.request(self._settings, question, about.person, about.task, shard=shard)

    def _reply_with_mark(self, question: str, about: Request) -> str | None:
        reply = stored_answer(self._answers, self._request(question, about))
        if reply.status is not Status.OK or read_score(reply.text) is None:
            return None
        return reply.text
