"""The first step of a run: getting every answer, and every mark of the judge, into the store."""

from collections.abc import Sequence
from functools import partial

from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher, Job
from promptdial.running.grid import Block, all_requests, by_model
from promptdial.running.judging import Judging
from promptdial.running.scoring import BlockScores, check_metrics, score_blocks


def send_blocks(blocks: Sequence[Block], dispatcher: Dispatcher, judge: ConfiguredModel | None) -> None:
    """Returns once the blocks can be scored from the store alone."""
    check_metrics(blocks)
    jobs = [Job(part.model, partial(all_requests, part.blocks)) for part in by_model(blocks)]
    dispatcher.send(jobs)
    if judge:
        judging = Judging(judge, dispatcher.store.answers)
        dispatcher.send([Job(judge, partial(judging.first_requests, blocks))])
        dispatcher.send([Job(judge, partial(judging.second_requests, blocks))])


def send_and_score(blocks: Sequence[Block], dispatcher: Dispatcher, judge: ConfiguredModel | None) -> list[BlockScores]:
    """Both steps, one after the other."""
    send_blocks(blocks, dispatcher, judge)
    return score_blocks(blocks, dispatcher.store.answers, judge, dispatcher.progress)
