"""Lanes: each core runs a piece of the work by itself.

That is faster than all cores sharing every small operation. A *lane* is a thread, and a
*piece* is a run of prompts that makes a trie of its own. A lane that finishes its piece
takes the next. The lanes share one copy of the weights, and run at the same time
because ONNX Runtime releases the interpreter's lock.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import TypeVar

from promptdial.models.local.trie import Tokens, common_length, packing_order

Work = TypeVar("Work")
Output = TypeVar("Output")

_SMALLEST_PIECE_TOKENS = 300  # each piece runs the chat template's opening again


def cut_into_pieces(
    work: Sequence[Work],
    sequences: Sequence[Tokens],
    stems: Sequence[str],
    lanes: int,
) -> Iterator[list[Work]]:
    """Yields runs of the work whose sequences are neighbours in the trie.

    Each piece takes a fixed share of the tokens that are left. So the first pieces are
    long, which keeps most of the sharing, and the last are short, which lets the lanes
    end together.
    """
    order = packing_order(sequences, stems)
    sequences_in_order = [sequences[index] for index in order]
    costs = _unshared_lengths(sequences_in_order)

    tokens_left = sum(costs)
    piece: list[Work] = []
    piece_tokens = 0
    for index, cost in zip(order, costs):
        piece.append(work[index])
        piece_tokens += cost
        share = tokens_left / (lanes + 1)
        enough_tokens = max(_SMALLEST_PIECE_TOKENS, share)
        if piece_tokens >= enough_tokens:
            yield piece
            tokens_left -= piece_tokens
            piece = []
            piece_tokens = 0
    if piece:
        yield piece


def _unshared_lengths(sequences: list[Tokens]) -> list[int]:
    """Counts the nodes that each sequence adds to a trie, after the previous one."""
    lengths = []
    previous: Tokens = ()
    for sequence in sequences:
        shared = common_length(previous, sequence)
        lengths.append(len(sequence) - shared)
        previous = sequence
    return lengths


def run_in_lanes(jobs: Iterable[Iterator[Output]], lanes: int) -> Iterator[Output]:
    """Runs `lanes` jobs at a time, and yields their outputs as they come.

    A job runs one step at a time, up to its next output, and goes on only when the
    caller has taken that. So the caller handles every output on its own thread, and if
    it stops, each lane stops after its current step. No output may be None, which
    stands for the end of a job.
    """
    waiting = iter(jobs)
    running: dict[Future[Output | None], Iterator[Output]] = {}
    with ThreadPoolExecutor(lanes) as pool:

        def start_step(job: Iterator[Output]) -> None:
            step = pool.submit(next, job, None)
            running[step] = job

        for job in islice(waiting, lanes):
            start_step(job)
        while running:
            finished_steps, _ = wait(running, return_when=FIRST_COMPLETED)
            for step in finished_steps:
                job = running.pop(step)
                output = step.result()
                if output is not None:
                    yield output
                    start_step(job)
                    continue
                next_job = next(waiting, None)
                if next_job is not None:
                    start_step(next_job)
