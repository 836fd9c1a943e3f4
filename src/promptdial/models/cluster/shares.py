"""Sharing out what is free on a cluster's nodes between workers."""

from typing import NamedTuple

from promptdial.models.local.spec import LocalSpec


class Resources(NamedTuple):
    """Whole cores and GPUs. One that another job has a part of does not count."""

    cores: int
    gpus: int

    @classmethod
    def of(cls, amounts: dict[str, float]) -> "Resources":
        return cls(cores=int(amounts.get("CPU", 0)), gpus=int(amounts.get("GPU", 0)))


class Node(NamedTuple):
    id: str
    address: str
    total: Resources
    free: Resources

    @property
    def is_busy(self) -> bool:
        return self.free != self.total

    def __str__(self) -> str:
        text = f"{self.address} has {self.free.cores} of {self.total.cores} cores"
        if self.total.gpus:
            text += f" and {self.free.gpus} of {self.total.gpus} GPUs"
        return f"{text} free"


def live_nodes() -> list[Node]:
    import ray

    alive = [node for node in ray.nodes() if node["Alive"]]
    if ray.util.client.ray.is_connected():
        # A ray:// address does not tell what is free. Workers on a busy node are given
        # up when they do not start.
        free = {node["NodeID"]: node["Resources"] for node in alive}
    else:
        # An API for developers. The public `ray.available_resources` is only a sum.
        free = ray._private.state.available_resources_per_node()
    return [
        Node(
            id=node["NodeID"],
            address=node["NodeManagerAddress"],
            total=Resources.of(node["Resources"]),
            free=Resources.of(free.get(node["NodeID"], {})),
        )
        for node in alive
    ]


class NodeShare(NamedTuple):
    """How one node's cores and GPUs are shared out."""

    workers: int
    threads_each: int
    gpus_each: int


def wants_gpus(spec: LocalSpec) -> bool:
    return (spec.device or "cpu").startswith("cuda")


def share_out(resources: Resources, spec: LocalSpec, gpus_each: int = 1) -> NodeShare:
    """Decides how many workers a node gets, and what each may use.

    Unless the model's `threads` says otherwise, that is one worker with all the cores,
    or one for each `gpus_each` GPUs. Each holds the weights, so fewer workers need less
    memory.
    """
    if wants_gpus(spec):
        threads = spec.threads or 1
        workers = min(resources.cores // threads, resources.gpus // gpus_each)
        return NodeShare(workers=workers, threads_each=threads, gpus_each=gpus_each)
    # A head node may offer no cores, and then gets no worker.
    threads = spec.threads or max(1, resources.cores)
    workers = resources.cores // threads
    return NodeShare(workers=workers, threads_each=threads, gpus_each=0)
