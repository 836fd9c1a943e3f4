"""The first step of a run: getting every answer and every mark into the store."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from promptdial.core.errors import PromptDialError
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.consulting import Round, reader_of, reader_requests
from promptdial.running.conversations import follow_ups, follow_ups_at_most
from promptdial.running.dispatch import Dispatcher, Job
from promptdial.running.grid import Block, all_requests, by_model
from promptdial.running.judging import Judging
from promptdial.running.scoring import BlockScores, check_metrics, score_blocks
from promptdial.running.spending import Spend
from promptdial.scoring.metrics import needs_judge


class Send(Protocol):
    """A function like `Dispatcher.send`."""

    def __call__(
        self, jobs: Sequence[Job], later: Callable[[], Spend] = ...
    ) -> None: ...


def send_blocks(
    blocks: Sequence[Block],
    dispatcher: Dispatcher,
    judge: ConfiguredModel | None,
    send: Send | None = None,
) -> None:
    """Asks the models, the reader and the judge, in turn, for whatever the store lacks.

    When it returns, the blocks can be scored from the store alone. `send` stands in for
    the dispatcher's, to ask in another order.
    """
    send = send or dispatcher.send
    check_metrics(blocks)
    _check_room_for_helpers(blocks, dispatcher, judge)
    _ask_models(blocks, dispatcher, send)
    _ask_reader(blocks, dispatcher, send)
    if judge is None:
        return

    judging = Judging(judge, dispatcher.store.answers)
    first_try = Job(judge, partial(judging.first_requests, blocks))
    send([first_try])
    second_try = Job(judge, partial(judging.second_requests, blocks))
    send([second_try])


def _check_room_for_helpers(
    blocks: Sequence[Block],
    dispatcher: Dispatcher,
    judge: ConfiguredModel | None,
) -> None:
    """Replies are not paid for if this machine cannot hold their judge or reader."""
    billed = [block for block in blocks if block.model.spec.billed]
    judged = [block for block in billed if needs_judge(block.task)]
    for helper, its_blocks in ((judge, judged), (reader_of(billed), billed)):
        if helper is None or not its_blocks or dispatcher.offline:
            continue
        try:
            helper.model.check_room()
        except PromptDialError:
            if next(dispatcher.missing(all_requests(its_blocks)), None):
                raise


def _ask_models(blocks: Sequence[Block], dispatcher: Dispatcher, send: Send) -> None:
    """Sends every first request, then every first follow-up, and so on."""
    answers = dispatcher.store.answers
    billed = [block for block in blocks if block.model.spec.billed]
    most_follow_ups = max((block.task.turns for block in blocks), default=0)
    for number in range(1 + most_follow_ups):
        jobs = []
        for model, model_blocks in by_model(blocks):
            make_requests = partial(all_requests, model_blocks)
            if number:
                make_requests = partial(follow_ups, model_blocks, answers, number)
            jobs.append(Job(model, make_requests))
        send(jobs, later=partial(follow_ups_at_most, billed, answers, number))


def _ask_reader(blocks: Sequence[Block], dispatcher: Dispatcher, send: Send) -> None:
    reader = reader_of(blocks)
    if reader is None:
        return
    answers = dispatcher.store.answers
    for this_round in Round:
        make_requests = partial(reader_requests, blocks, answers, this_round)
        send([Job(reader, make_requests)])


def send_and_score(
    blocks: Sequence[Block],
    dispatcher: Dispatcher,
    judge: ConfiguredModel | None,
) -> list[BlockScores]:
    """Takes both steps of a run, one after the other."""
    send_blocks(blocks, dispatcher, judge)
    return score_blocks(blocks, dispatcher.store.answers, judge, dispatcher.progress)
