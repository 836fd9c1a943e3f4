"""Going through work that makes calls, with only the answers that are stored."""

from collections.abc import Sequence
from typing import NamedTuple

from promptdial.core.calls import Answer, Request, Status
from promptdial.core.progress import Progress
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.spending import Spend
from promptdial.store import Store


class Wanted(NamedTuple):
    """The calls that some work wants of one model."""

    model: ConfiguredModel
    calls: int
    due: Spend  # the most that those still to make will cost


class Rehearsal(Dispatcher):
    """Makes no call. It notes what is missing, and answers that with a failure."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, Progress(), offline=True)
        self.wanted: list[Wanted] = []
        self.waiting: set[str] = set()  # the people for whom an answer is missing

    def answers(
        self, model: ConfiguredModel, requests: Sequence[Request]
    ) -> list[Answer]:
        answers = []
        due = Spend()
        for request in requests:
            answer = self.store.answers.get(request.key)
            if answer is None:
                self.waiting.add(request.person)
                answer = Answer(status=Status.FAILED)
            if answer.status is Status.FAILED:
                due.add(Spend.at_most(model, request))
            answers.append(answer)
        if requests:
            self.wanted.append(Wanted(model, len(requests), due))
        return answers
