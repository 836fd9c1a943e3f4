"""The process in which the review page's samples are asked for.

A thread would not do. A model that is loading or hanging cannot be interrupted, so it
would hold up Ctrl-C, and keep the store's lock from a run. A process can be ended.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from promptdial.core.errors import PromptDialError, StudyInUse
from promptdial.running.dispatch import Dispatcher
from promptdial.running.spending import Spend
from promptdial.study.settings import StudySettings
from promptdial.study.study import Study
from promptdial.workflows.collect.review.cards import Card
from promptdial.workflows.collect.review.samples import (
    NOT_ASKED,
    Sample,
    failure,
    sample_request,
    samples_for,
)

_SECONDS_BETWEEN_LOOKS = 0.1

_IN_USE = Sample(
    "(Another command is using this study. The sample will come when it ends.)",
    is_final=False,
)
_CRASHED = failure("the model's process ended. See the terminal.")


class _Setup(NamedTuple):
    """What a new process needs to take up the work."""

    settings: StudySettings
    base: Path
    store: Path
    model_name: str
    spent: Spend  # by the processes before it, as they all share one budget


class SampleProcess:
    """Gets one sample at a time, and starts the process anew whenever it has ended."""

    def __init__(self, study: Study, model_name: str) -> None:
        self._setup = _Setup(
            settings=study.settings,
            base=study.base,
            store=study.store.database.path,
            model_name=model_name,
            spent=Spend(),
        )
        self._start()

    def wait_until_started(self) -> None:
        """Waits for Python to start in the process, which has opened no model yet."""
        self._connection.poll(timeout=None)

    def sample(self, card: Card, must_let_go: Callable[[], bool]) -> Sample:
        """Waits for a card's sample. It gives up, and ends the process, if it must."""
        if self._connection.closed:
            self._start()
        try:
            self._connection.send(card)
            while not must_let_go():
                has_news = self._connection.poll(_SECONDS_BETWEEN_LOOKS)
                if has_news and (sample := self._receive()):
                    return sample
        except (EOFError, OSError):
            self.end()
            return _CRASHED
        self.end()
        return _IN_USE

    def end(self) -> None:
        """Ends the process, which frees the lock and the model's memory."""
        self._process.kill()
        self._process.join()
        # A call that was cut short may be paid for all the same.
        with suppress(EOFError, OSError):
            while self._connection.poll():
                self._receive()
        self._connection.close()

    def _receive(self) -> Sample | None:
        """Takes a message, which is a sample or else news of what was spent."""
        message = self._connection.recv()
        if isinstance(message, Sample):
            return message
        self._setup = self._setup._replace(spent=message)
        return None

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, other_end = context.Pipe()
        self._process = context.Process(target=_work, args=[other_end, self._setup])
        self._process.start()
        other_end.close()


def _work(connection: Connection, setup: _Setup) -> None:
    """Answers each card that arrives with a `Sample`.

    It also sends the total `Spend`: at the start, and before and after each call.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the review ends this process
    threading.Thread(target=_exit_with_parent, daemon=True).start()

    with Study(setup.settings, setup.base, setup.store) as study, suppress(EOFError):
        dispatcher = Dispatcher(study.store, study.progress, study.settings.budget)
        dispatcher.spent.add(setup.spent)
        connection.send(dispatcher.spent)
        while True:
            card = connection.recv()
            try:
                sample = _ask(study, setup.model_name, dispatcher, card, connection)
            except StudyInUse:
                sample = _IN_USE
            except PromptDialError as error:
                sample = failure(error)
            connection.send(dispatcher.spent)
            connection.send(sample)


def _ask(
    study: Study,
    model_name: str,
    dispatcher: Dispatcher,
    card: Card,
    connection: Connection,
) -> Sample:
    model = study.models.under_test(model_name, probe=False)
    request = sample_request(model, card)
    stored = study.store.answers.get(request.key)
    if stored and not stored.error:
        return Sample(stored.text)

    with study.store.borrowed():
        # A withdrawal needs the lock too, so none can come between this and the answer.
        if study.store.contributions.has_withdrawn(card.prompt.person):
            return NOT_ASKED
        study.note_first_rules()
        spent_at_most = copy(dispatcher.spent)
        spent_at_most.add(Spend.at_most(model, request))
        connection.send(spent_at_most)
        [sample] = samples_for([request], model, dispatcher)
    return sample


def _exit_with_parent() -> None:
    """Leaves no model and no lock behind if the review is killed."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
