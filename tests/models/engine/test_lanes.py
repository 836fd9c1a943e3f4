"""Cutting the work into pieces, and running them side by side."""

from itertools import chain

import pytest

from promptdial.models.engine.lanes import cut_into_pieces, run_in_lanes


def test_pieces_hold_all_the_work_once_and_get_shorter():
    work = list(reversed(range(18)))
    sequences = [[token] * 100 for token in work]
    pieces = list(cut_into_pieces(work, sequences, [""] * len(work), lanes=2))

    assert list(chain.from_iterable(pieces)) == sorted(work)
    # A third of what is left, but at least 300 tokens.
    assert [len(piece) for piece in pieces] == [6, 4, 3, 3, 2]


@pytest.mark.parametrize("lanes", [1, 2, 9])
def test_every_output_of_every_job_arrives(lanes):
    outputs_by_job = [[0, 1, 2], [], [3], [4, 5]]
    jobs = [iter(outputs) for outputs in outputs_by_job]
    assert sorted(run_in_lanes(jobs, lanes)) == [0, 1, 2, 3, 4, 5]


def test_a_job_goes_no_further_once_the_caller_stops():
    job = iter([0, 1, 2])
    outputs = run_in_lanes([job], lanes=2)
    assert next(outputs) == 0
    outputs.close()
    assert list(job) == [1, 2]
