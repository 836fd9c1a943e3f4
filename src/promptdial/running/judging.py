"""The judge's requests about stored answers, and its stored replies.

Nothing here makes a call.
"""

from collections.abc import Iterator, Sequence
from itertools import product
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
    """An answer of a model under test, and the question to the judge about it."""

    block: Block
    prompt: Prompt
    item: Item
    repeat: int
    request: Request  # the one that was answered
    answer: str
    question: str


class Judging:
    """Makes a judge's requests, and finds its marks among the stored answers.

    The judge is asked about each answer once. If its reply holds no mark, it is asked a
    second time, with a reminder.
    """

    def __init__(self, judge: ConfiguredModel, answers: Answers) -> None:
        self._judge = judge
        self._answers = answers
        self._settings = judge.generation(JUDGE_TOKENS)

    def answers_to_judge(self, blocks: Sequence[Block]) -> Iterator[AnswerToJudge]:
        """The answers that need a mark. Those that have already failed need none."""
        for block in blocks:
            if needs_judge(block.task):
                yield from self._in_block(block)

    def first_requests(self, blocks: Sequence[Block]) -> Iterator[Request]:
        """A request for each answer that needs a mark."""
        for number, to_judge in enumerate(self.answers_to_judge(blocks)):
            shard = number // _REQUESTS_PER_SHARD
            yield self._request(to_judge.question, to_judge.request, shard)

    def second_requests(self, blocks: Sequence[Block]) -> Iterator[Request]:
        """A request for each answer that its first request left with no mark."""
        for number, to_judge in enumerate(self.answers_to_judge(blocks)):
            if self._reply_with_mark(to_judge.question, to_judge.request):
                continue
            shard = number // _REQUESTS_PER_SHARD
            yield self._request(to_judge.question + REMINDER, to_judge.request, shard)

    def reply(self, question: str, about: Request) -> str | None:
        """The judge's reply that holds a mark, from its first try or its second."""
        first_try = self._reply_with_mark(question, about)
        if first_try:
            return first_try
        return self._reply_with_mark(question + REMINDER, about)

    def _in_block(self, block: Block) -> Iterator[AnswerToJudge]:
        marker = Marker(block.task, block.dataset, block.read_truncated)
        metric = marker.metric
        assert isinstance(metric, Judged)
        cells = product(block.prompts, block.dataset.items, block.draws)
        for prompt, item, repeat in cells:
            request = block.request(prompt, item, repeat)
            answer = stored_answer(self._answers, request)
            reading = marker.read(answer, item)
            if reading.outcome is Outcome.SCORED:
                yield AnswerToJudge(
                    block=block,
                    prompt=prompt,
                    item=item,
                    repeat=repeat,
                    request=request,
                    answer=reading.text,
                    question=metric.question(reading.text, item, request.text),
                )

    def _request(self, question: str, about: Request, shard: int = 0) -> Request:
        return self._judge.request(
            self._settings,
            question,
            person=about.person,
            task=about.task,
            shard=shard,
        )

    def _reply_with_mark(self, question: str, about: Request) -> str | None:
        request = self._request(question, about)
        reply = stored_answer(self._answers, request)
        if reply.status is not Status.OK or read_score(reply.text) is None:
            return None
        return reply.text
