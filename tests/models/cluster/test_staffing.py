"""Which nodes get workers, on made-up nodes."""

import pytest

from promptdial.core.errors import PromptDialError, RunStopped
from promptdial.core.progress import Progress
from promptdial.models.cluster import staffing
from promptdial.models.cluster.shares import Node, NodeShare, Resources, share_out
from promptdial.models.local.spec import LocalSpec

WEIGHTS = 141
# Each node's id is the size of its GPUs.
LARGE = Node("80", "large", total=Resources(16, 4), free=Resources(16, 4))
MEDIUM = Node("40", "medium", total=Resources(16, 4), free=Resources(16, 4))
SMALL = Node("16", "small", total=Resources(16, 4), free=Resources(16, 4))
NO_GPUS = Node("0", "plain", total=Resources(8, 0), free=Resources(8, 0))


@pytest.mark.parametrize(
    ("resources", "keys", "workers", "threads_each"),
    [
        ({"CPU": 8.0}, {}, 1, 8),
        ({"CPU": 8.0}, {"threads": 3}, 2, 3),
        ({"CPU": 8.0, "GPU": 2.0}, {"device": "cuda"}, 2, 1),
        ({"CPU": 8.0}, {"device": "cuda"}, 0, 1),
        ({}, {}, 0, 1),
    ],
    ids=["all cores", "fewer threads", "each GPU", "no GPU", "no cores"],
)
def test_a_node_is_shared_out_between_workers(resources, keys, workers, threads_each):
    share = share_out(Resources.of(resources), LocalSpec(local="model", **keys))
    assert share.workers == workers
    assert share.threads_each == threads_each


class Notes(Progress):
    def __init__(self):
        self.text = ""

    def note(self, message):
        self.text += message


def gpus_needed(free_on_each, most):
    needed = WEIGHTS // free_on_each + 1
    if needed > most:
        raise PromptDialError(f"It does not fit on {most}.")
    return needed


@pytest.fixture
def staff(monkeypatch):
    """A function from what each look at the cluster sees to shares and notes."""
    monkeypatch.setattr(staffing, "_SECONDS_BETWEEN_LOOKS", 0)
    monkeypatch.setattr(staffing, "free_on_a_gpu_of", int)

    def run(*looks, **keys):
        coming = iter(looks)
        monkeypatch.setattr(staffing, "live_nodes", lambda: next(coming, looks[-1]))
        notes = Notes()
        spec = LocalSpec(local="model", **keys)
        shares = staffing.Staffing(spec, gpus_needed, notes).shares()
        return {node.address: share for node, share in shares.items()}, notes.text

    return run


def with_free(node, cores, gpus):
    return node._replace(free=Resources(cores, gpus))


def test_a_worker_gets_as_many_of_its_nodes_gpus_as_the_model_needs(staff):
    shares, notes = staff([LARGE, MEDIUM, SMALL, NO_GPUS], device="cuda")
    assert shares == {
        "large": NodeShare(workers=2, threads_each=1, gpus_each=2),
        "medium": NodeShare(workers=1, threads_each=1, gpus_each=4),
    }
    assert notes == "Ray: no worker on small. It does not fit on 4."


def test_what_other_jobs_leave_is_used(staff):
    shares, notes = staff([with_free(NO_GPUS, 3, 0), with_free(LARGE, 0, 4)])
    assert shares == {"plain": NodeShare(workers=1, threads_each=3, gpus_each=0)}
    assert "plain has 3 of 8 cores free" in notes

    shares, notes = staff([with_free(LARGE, 16, 3)], device="cuda")
    assert shares["large"].workers == 1
    assert "3 of 4 GPUs free" in notes


def test_a_cluster_that_soon_comes_free_is_waited_for(staff):
    busy = [with_free(LARGE, 16, 0)]
    shares, notes = staff(busy, busy, busy, [LARGE], device="cuda")
    assert shares["large"].workers == 2
    assert "busy" in notes


@pytest.mark.parametrize(
    ("node", "keys", "message"),
    [
        (with_free(LARGE, 16, 1), {"device": "cuda"}, "Other jobs.*1 core and 2 GPUs"),
        (with_free(LARGE, 0, 4), {"device": "cuda"}, "Other jobs.*0 of 16 cores"),
        (with_free(NO_GPUS, 3, 0), {"threads": 4}, "Other jobs.*at least 4 cores"),
        (NO_GPUS, {"device": "cuda"}, "No Ray node is large enough.*1 GPU"),
        (NO_GPUS, {"threads": 9}, "No Ray node is large enough.*9 cores"),
    ],
)
def test_too_little_stops_the_run_with_what_is_free(staff, node, keys, message):
    with pytest.raises(RunStopped, match=message):
        staff([node], **keys)


def test_a_numbered_device_asks_for_one_gpu(staff):
    with pytest.raises(PromptDialError, match=r"No Ray node can hold.*fit on 1\."):
        staff([LARGE], device="cuda:1")
