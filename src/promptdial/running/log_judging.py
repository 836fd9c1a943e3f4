"""Getting a judge's marks for the replies in a log.

The store keeps what the judge said, under a hash of the question. It keeps neither the
message nor the reply.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from promptdial.core.calls import Answer, CallSettings, Request, Status
from promptdial.core.errors import counted
from promptdial.core.message_log import LOG_TASK
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.context_window import SMALLEST_WINDOW, ContextWindow
from promptdial.running.dispatch import Dispatcher, Job
from promptdial.running.judging import JUDGE_TOKENS
from promptdial.running.probes import BY_LENGTH
from promptdial.running.two_tries import TwoTries
from promptdial.scoring.judge import REMINDER, read_score


class JudgeQuestion(NamedTuple):
    """What the judge is asked about one person's message."""

    person: str
    text: str


class JudgesMark(NamedTuple):
    """A mark from 0 to 1, or NaN and the reason."""

    mark: float
    too_long: bool = False
    error: str = ""  # of a request that failed


class LogJudging:
    """Asks about each distinct question once, and again if the reply holds no mark."""

    def __init__(
        self,
        judge: ConfiguredModel,
        dispatcher: Dispatcher,
        questions: Sequence[JudgeQuestion],
    ) -> None:
        self._judge = judge
        self._dispatcher = dispatcher
        self._questions = list(dict.fromkeys(questions))
        self._tries = TwoTries(judge, dispatcher.store.answers, JUDGE_TOKENS, REMINDER)

    def marks(self) -> dict[JudgeQuestion, JudgesMark]:
        """Sends what the store lacks, once the user has agreed to the cost."""
        self._announce()
        self._dispatcher.send([Job(self._judge, self._first_requests)])
        self._dispatcher.send([Job(self._judge, self._second_requests)])

        window = ContextWindow()
        last_answers = {}
        for question in self._questions:
            *_, (request, answer, _) = self._tries_of(question)
            last_answers[question] = answer
            if answer.tokens_in >= SMALLEST_WINDOW:
                window.note(request, answer.tokens_in)
        cut_at = window.cut_at() if self._judge.spec.can_drift else None
        return {
            question: _mark_in(answer, cut_at)
            for question, answer in last_answers.items()
        }

    def _announce(self) -> None:
        due = self._dispatcher.estimate(self._judge, self._first_requests())
        cost = f", at a cost of at most about {due.money:,.2f}" if due.money else ""
        stored = len(self._questions) - due.calls
        self._dispatcher.progress.note(
            f"The judge has {counted(due.calls, 'call')} to answer{cost}; "
            f"{stored:,} more are stored."
        )

    def _first_requests(self) -> Iterator[Request]:
        for number, question in enumerate(self._questions):
            yield self._tries.first(question.text, _about(question), number)

    def _second_requests(self) -> Iterator[Request]:
        for number, question in enumerate(self._questions):
            if self._needs_second(question):
                yield self._tries.second(question.text, _about(question), number)

    def _needs_second(self, question: JudgeQuestion) -> bool:
        _, answer, mark = next(self._tries_of(question))
        return mark is None and not _is_final(answer)

    def _tries_of(
        self, question: JudgeQuestion
    ) -> Iterator[tuple[Request, Answer, float | None]]:
        for attempt in self._tries.tries(question.text, _about(question), read_score):
            yield attempt
            _, answer, _ = attempt
            if _is_final(answer):
                return


def _about(question: JudgeQuestion) -> Request:
    """Stands for the logged request, to say whose the judge's reply is."""
    return Request(b"", question.person, LOG_TASK, "", CallSettings())


def _is_final(answer: Answer) -> bool:
    """Whether a reminder, which makes the question longer, would be of no use."""
    return answer.status in (Status.FAILED, Status.TOO_LONG)


def _mark_in(answer: Answer, cut_at: int | None) -> JudgesMark:
    """A mark for a question that the server cut short is for some other text."""
    is_refused_for_length = answer.error.endswith(BY_LENGTH)
    is_cut = answer.tokens_in == cut_at
    if answer.status is Status.TOO_LONG or is_refused_for_length or is_cut:
        return JudgesMark(math.nan, too_long=True)
    mark = read_score(answer.text) if answer.status is Status.OK else None
    if mark is None:
        return JudgesMark(math.nan, error=answer.error)
    return JudgesMark(mark)
