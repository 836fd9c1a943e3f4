"""Cutting the scoring into pieces, and running them side by side."""

import pytest

from promptdial.core.calls import CallSettings, Request
from promptdial.models.engine.lanes import cut_into_pieces, run_in_lanes
from promptdial.models.local.likelihood import Branch, Fork


def fork_of(token, length):
    request = Request(key=b"", person="p", task="t", text="", settings=CallSettings())
    branch = Branch(inputs=[token] * length, targets=[0])
    return Fork(request=request, prompt_length=length, branches=[branch])


def test_pieces_hold_every_fork_once_and_get_shorter():
    forks = [fork_of(token, length=100) for token in range(18)]
    pieces = list(cut_into_pieces(forks[::-1], lanes=2))

    sizes = []
    forks_in_pieces = []
    for piece in pieces:
        sizes.append(len(piece))
        forks_in_pieces += piece
    assert forks_in_pieces == forks
    # A third of what is left, but at least 300 tokens.
    assert sizes == [6, 4, 3, 3, 2]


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
