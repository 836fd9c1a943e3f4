"""Real Ray clusters on this machine.

Ray is never imported at the top of this file: it stays on loopback only if
`on_this_machine_only` imports it first.
"""

import os
import signal
import time
from typing import NamedTuple

import pytest
from studies import SMALL_MODEL, cli, routing_study, scores_of, stored

from promptdial.models.cluster import staffing, worker
from promptdial.models.cluster.joining import connect, on_this_machine_only
from promptdial.models.cluster.model import Cluster
from promptdial.models.cluster.shares import live_nodes, share_out
from promptdial.models.local.spec import LocalSpec

NODE = {
    "num_cpus": 1,
    "resources": {"TPU": 0},
    "object_store_memory": 100 * 2**20,
    "node_ip_address": "127.0.0.1",
}


@pytest.fixture(scope="module")
def two_nodes():
    with on_this_machine_only():
        from ray.cluster_utils import Cluster as Nodes

        nodes = Nodes(
            initialize_head=True,
            head_node_args=NODE | {"include_dashboard": False},
        )
    try:
        nodes.add_node(**NODE)
        yield nodes
    finally:
        nodes.shutdown()


def process_ids(workers):
    import ray

    pending = [actor.__ray_call__.remote(lambda _: os.getpid()) for actor in workers]
    return ray.get(pending)


def kill_a_worker_at_the_first_answer(monkeypatch):
    start = Cluster._start
    answer = Cluster.answer
    doomed = []

    def start_and_choose_a_worker(cluster):
        start(cluster)
        doomed.append(process_ids(cluster._workers)[-1])

    def answer_and_kill(cluster, requests, keep):
        def kill_and_keep(*request_and_answer):
            if doomed:
                os.kill(doomed.pop(), signal.SIGKILL)
            keep(*request_and_answer)

        answer(cluster, requests, kill_and_keep)

    monkeypatch.setattr(Cluster, "_start", start_and_choose_a_worker)
    monkeypatch.setattr(Cluster, "answer", answer_and_kill)


def stored_answers(study):
    return sorted(stored(study, "SELECT key, text FROM answers"))


def test_a_killed_worker_changes_no_score(
    tmp_path,
    two_nodes,
    small_model,
    monkeypatch,
):
    monkeypatch.setattr("promptdial.models.cluster.schedule._SHARD_REQUESTS", 6)
    kill_a_worker_at_the_first_answer(monkeypatch)
    spread = routing_study(tmp_path / "ray", {"local": SMALL_MODEL}, people=10)
    alone = routing_study(tmp_path / "alone", {"local": SMALL_MODEL}, people=10)

    said = cli("run", spread, "--ray", two_nodes.address).text
    cli("run", alone)

    assert "Ray: 2 workers" in said
    assert "A Ray worker died" in said
    assert scores_of(spread).equals(scores_of(alone))
    assert stored_answers(spread) == stored_answers(alone)


def hold_a_core():
    """Takes one as another job would, but with no process to start."""
    import ray

    group = ray.util.placement_group([{"CPU": 1}])
    assert group.wait(timeout_seconds=60)


def test_a_busy_cluster_is_never_waited_on_for_ever(
    tmp_path,
    two_nodes,
    small_model,
    monkeypatch,
):
    import ray

    monkeypatch.setattr(staffing, "_SECONDS_BETWEEN_LOOKS", 0.1)
    monkeypatch.setattr(worker, "SECONDS_TO_START", 0.2)
    spec = LocalSpec(local=SMALL_MODEL)
    connect(two_nodes.address)
    try:
        hold_a_core()
        hold_a_core()
        while any(node.free.cores for node in live_nodes()):
            time.sleep(0.05)

        # As if the other job had come just after the cluster was looked at.
        node = live_nodes()[0]
        share = share_out(node.total, spec)
        queued = worker.start_workers(node.id, share, spec, tmp_path, "")
        assert len(queued) == 1
        assert worker.those_that_come_up(queued) == []

        study = routing_study(tmp_path, {"local": SMALL_MODEL}, people=2)
        said = cli("run", study, "--ray", two_nodes.address, expect=4).text
    finally:
        ray.shutdown()
    assert "Other jobs hold the Ray cluster" in said
    assert "127.0.0.1 has 0 of 1 cores free" in said


class HeadNode(NamedTuple):
    """What a test saw of a head node just before it stopped."""

    address: str
    has_api_server: bool


def test_a_local_cluster_stays_on_loopback_with_no_api_server(
    tmp_path,
    small_model,
    monkeypatch,
):
    close = Cluster.close
    head_nodes = []

    def note_the_node_and_close(cluster):
        import ray

        node = ray._private.worker._global_node
        if node is not None:
            head_node = HeadNode(
                address=node.node_ip_address,
                has_api_server="dashboard" in node.all_processes,
            )
            head_nodes.append(head_node)
        close(cluster)

    monkeypatch.setattr(Cluster, "close", note_the_node_and_close)
    study = routing_study(tmp_path, {"local": SMALL_MODEL}, people=2)
    cli("run", study, "--ray", "local")

    assert head_nodes == [HeadNode(address="127.0.0.1", has_api_server=False)]
    assert len(scores_of(study)) == 2
