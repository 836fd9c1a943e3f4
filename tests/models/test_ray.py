"""A real Ray cluster of two nodes on this machine."""

import os
import signal

import pytest
from studies import SMALL_MODEL, cli, routing_study, scores_of, stored

from promptdial.models.cluster import Cluster, on_this_machine_only


@pytest.fixture
def cluster():
    node = {"num_cpus": 1, "object_store_memory": 100 * 2**20, "node_ip_address": "127.0.0.1"}
    with on_this_machine_only():
        from ray.cluster_utils import Cluster as Nodes

        nodes = Nodes(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        nodes.add_node(**node)
        yield nodes
    finally:
        nodes.shutdown()


def test_two_nodes_give_one_processs_scores_though_a_worker_is_killed(tmp_path, cluster, small_model, monkeypatch):
    import ray

    answer, start, workers = Cluster.answer, Cluster._start, []

    def noting_workers(self):
        start(self)
        workers.extend(ray.get([actor.__ray_call__.remote(lambda _: os.getpid()) for actor in self._actors]))

    def killing_one(self, requests, keep):
        def kept(*result):
            if workers:
                os.kill(workers.pop(), signal.SIGKILL)
                workers.clear()
            keep(*result)

        answer(self, requests, kept)

    monkeypatch.setattr("promptdial.models.cluster._SHARD_REQUESTS", 6)
    monkeypatch.setattr(Cluster, "_start", noting_workers)
    monkeypatch.setattr(Cluster, "answer", killing_one)
    spread, alone = (routing_study(tmp_path / name, {"local": SMALL_MODEL}, people=10) for name in ("ray", "alone"))
    said = cli("run", spread, "--ray", cluster.address).text
    cli("run", alone)
    assert "Ray: 2 workers" in said and "A Ray worker died" in said
    assert scores_of(spread).equals(scores_of(alone))
    assert sorted(stored(spread, "SELECT key, text FROM answers")) == sorted(
        stored(alone, "SELECT key, text FROM answers")
    )


def test_a_local_cluster_starts_no_api_server_and_stays_on_loopback(tmp_path, small_model, monkeypatch):
    close, seen = Cluster.close, []

    def noting_the_node(self):
        import ray

        if node := ray._private.worker._global_node:
            seen.append((node.node_ip_address, "dashboard" in node.all_processes))
        close(self)

    monkeypatch.setattr(Cluster, "close", noting_the_node)
    cli("run", study := routing_study(tmp_path, {"local": SMALL_MODEL}, people=2), "--ray", "local")
    assert seen == [("127.0.0.1", False)] and len(scores_of(study)) == 2
