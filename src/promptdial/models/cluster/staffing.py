"""Finding room for workers on a cluster that other jobs may be using."""

import time
from collections.abc import Callable

from promptdial.core.errors import PromptDialError, RunStopped, counted
from promptdial.core.progress import Progress
from promptdial.models.cluster.shares import (
    Node,
    NodeShare,
    live_nodes,
    share_out,
    wants_gpus,
)
from promptdial.models.cluster.worker import free_on_a_gpu_of
from promptdial.models.local.spec import LocalSpec

# Ray takes a moment to count what a job that just ended has given back.
_SECONDS_BETWEEN_LOOKS = 2.0
_LOOKS = 15
_NODES_LISTED = 4

# Given the bytes free on each GPU and their number, it says how many the model needs.
# It raises if they are too few.
GpusNeeded = Callable[[int, int], int]


class Staffing:
    """Decides which nodes get workers."""

    def __init__(
        self,
        spec: LocalSpec,
        gpus_needed: GpusNeeded,
        progress: Progress,
    ) -> None:
        self._spec = spec
        self._gpus_needed = gpus_needed
        self._progress = progress
        self._gpus_each: dict[str, int] = {}  # by the id of a node that was measured
        self._left_out: dict[str, PromptDialError] = {}  # with the reason

    def shares(self) -> dict[Node, NodeShare]:
        """Shares out what is free. Given too little, it waits a while and stops."""
        nodes = live_nodes()
        if any(node.is_busy for node in nodes):
            nodes = self._look_again()
        for look in range(_LOOKS):
            shares = self._share_out_what_is_free(nodes)
            busy = [node for node in nodes if self._is_held_back(node)]
            if shares:
                if busy:
                    note = f"Ray: using what other jobs leave. {_listed(busy)}."
                    self._progress.note(note)
                return shares
            if not busy:
                raise self._no_node_will_do(nodes)
            if look == 0:
                self._progress.note("Ray: the cluster is busy. Waiting a little.")
            nodes = self._look_again()
        raise RunStopped(
            f"Other jobs hold the Ray cluster: {_listed(nodes)}. {self._needs()} "
            "`ray status` shows what is in use. Run the same command when it is free."
        )

    def _look_again(self) -> list[Node]:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        return live_nodes()

    def _share_out_what_is_free(self, nodes: list[Node]) -> dict[Node, NodeShare]:
        shares = {}
        for node in nodes:
            if wants_gpus(self._spec) and not self._is_measured(node):
                continue
            share = share_out(node.free, self._spec, self._gpus_each.get(node.id, 1))
            if share.workers:
                shares[node] = share
        return shares

    def _is_measured(self, node: Node) -> bool:
        """Finds out how many of the node's GPUs the model needs, if it can."""
        is_known = node.id in self._gpus_each or node.id in self._left_out
        if not is_known and node.free.gpus:
            # `cuda:1` asks for a single GPU. Which one is up to Ray.
            most = node.total.gpus if self._spec.device == "cuda" else 1
            try:
                free_bytes = free_on_a_gpu_of(node.id)
                self._gpus_each[node.id] = self._gpus_needed(free_bytes, most)
            except PromptDialError as error:
                self._left_out[node.id] = error
                self._progress.note(f"Ray: no worker on {node.address}. {error}")
        return node.id in self._gpus_each

    def _is_held_back(self, node: Node) -> bool:
        """Says whether the node would do more for this model if it were idle."""
        if node.id in self._left_out:
            return False
        gpus_each = self._gpus_each.get(node.id, 1)
        if_idle = share_out(node.total, self._spec, gpus_each)
        is_unmeasured = wants_gpus(self._spec) and node.id not in self._gpus_each
        if is_unmeasured:
            return if_idle.workers > 0
        return if_idle != share_out(node.free, self._spec, gpus_each)

    def _no_node_will_do(self, nodes: list[Node]) -> PromptDialError:
        if self._left_out:
            reason = next(iter(self._left_out.values()))
            return type(reason)(f"No Ray node can hold the model. {reason}")
        return RunStopped(
            f"No Ray node is large enough: {_listed(nodes)}. {self._needs()} "
            "Add such a node, or change the model's `threads` or `device`."
        )

    def _needs(self) -> str:
        needs = counted(self._spec.threads or 1, "core")
        if wants_gpus(self._spec):
            gpus = min(self._gpus_each.values(), default=1)
            needs += f" and {counted(gpus, 'GPU')}"
        return f"A worker needs at least {needs} on one node."


def _listed(nodes: list[Node]) -> str:
    text = "; ".join(str(node) for node in nodes[:_NODES_LISTED])
    if len(nodes) > _NODES_LISTED:
        text += f"; and {len(nodes) - _NODES_LISTED} more"
    return text
