"""Scoring with a core to each piece of the trie, which is faster than cores sharing every small operation."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from itertools import groupby, islice, pairwise
from typing import TypeVar

from promptdial.core.calls import Request
from promptdial.models.local.likelihood import Branch
from promptdial.models.local.trie import common_length, packing_order

Result = TypeVar("Result")
_SMALLEST_PIECE = 300  # tokens; each piece runs the chat template's opening again


def pieces(requests: list[Request], found: list[Branch], lanes: int) -> Iterator[list[Branch]]:
    """Runs of neighbouring requests, ever shorter, so that the lanes end together."""
    whole = [list(own) for _, own in groupby(found, lambda branch: branch.request)]
    order = packing_order([own[0].inputs for own in whole], [requests[own[0].request].stem for own in whole])
    inputs = [[], *(whole[index][0].inputs for index in order)]
    costs = [len(tokens) - common_length(previous, tokens) for previous, tokens in pairwise(inputs)]
    left, size = sum(costs), 0
    piece: list[Branch] = []
    for index, cost in zip(order, costs):
        piece += whole[index]
        size += cost
        if size >= max(_SMALLEST_PIECE, left / (lanes + 1)):
            yield piece
            piece, left, size = [], left - size, 0
    if piece:
        yield piece


def side_by_side(jobs: Iterable[Iterator[Result]], lanes: int) -> Iterator[Result]:
    """Results reach the calling thread as they come, and no job goes on until its last one has been taken."""
    waiting = iter(jobs)
    with ThreadPoolExecutor(lanes) as pool:
        running = {pool.submit(next, job, None): job for job in islice(waiting, lanes)}
        while running:
            for step in wait(running, return_when=FIRST_COMPLETED).done:
                job, result = running.pop(step), step.result()
                if result is not None:
                    yield result
                if following := job if result is not None else next(waiting, None):
                    running[pool.submit(next, following, None)] = following
