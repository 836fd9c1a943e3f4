"""Getting the judge's marks for stored answers."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from promptdial.core.calls import Request, Status
from promptdial.core.records import Item, Outcome, Prompt
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.scoring.judge import REMINDER, Judged, read_score
from promptdial.scoring.marking import Marker

JUDGE_TOKENS = 512


class AnswerToJudge(NamedTuple):
    block: Block
    prompt: Prompt
    item: Item
    sent: Request
    answer: str
    question: str


class Judging:
    def __init__(self, judge: ConfiguredModel, dispatcher: Dispatcher) -> None:
        self._judge, self._dispatcher = judge, dispatcher
        self._settings = judge.generation(JUDGE_TOKENS)

    def cases(self, blocks: Sequence[Block]) -> Iterator[AnswerToJudge]:
        """The answers that need a mark. Refused and truncated ones have already failed."""
        for block in (block for block in blocks if block.task.metric == "judge"):
            marker, rubric = Marker(block.task, block.dataset, block.read_truncated), Judged(block.task, block.dataset)
            for prompt in block.prompts:
                for item in block.dataset.items:
                    for sent in (block.request(prompt, item, repeat) for repeat in block.draws):
                        outcome, answer = marker.read(self._dispatcher.stored(sent), item)
                        if outcome is Outcome.SCORED:
                            yield AnswerToJudge(
                                block, prompt, item, sent, answer, rubric.question(answer, item, sent.text)
                            )

    def _request(self, question: str, sent: Request, retry: bool, shard: int = 0) -> Request:
        return self._judge.request(self._settings, question + REMINDER * retry, sent.person, sent.task, shard=shard)

    def _reply(self, question: str, sent: Request, retry: bool) -> str | None:
        answer = self._dispatcher.stored(self._request(question, sent, retry))
        return answer.text if answer.status is Status.OK and read_score(answer.text) is not None else None

    def reply(self, question: str, sent: Request) -> str | None:
        """The judge's readable reply, from its first try or its second."""
        return self._reply(question, sent, False) or self._reply(question, sent, True)

    def ask(self, blocks: Sequence[Block]) -> None:
        def requests(retry: bool) -> Iterator[Request]:
            for number, case in zip(count(), self.cases(blocks)):
                if not (retry and self._reply(case.question, case.sent, False)):
                    yield self._request(case.question, case.sent, retry, number // 500)

        self._dispatcher.send([(self._judge, lambda: requests(False))])
        self._dispatcher.send([(self._judge, lambda: requests(True))])
