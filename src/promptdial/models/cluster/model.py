"""A local model whose requests are answered by Ray workers."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from promptdial.core.calls import Keep, Request
from promptdial.core.errors import RunStopped, counted, missing_extra
from promptdial.core.progress import Progress
from promptdial.models.base import Model
from promptdial.models.cluster.joining import connect
from promptdial.models.cluster.schedule import Schedule, cut_into_shards
from promptdial.models.cluster.staffing import Staffing
from promptdial.models.cluster.worker import start_workers, those_that_come_up
from promptdial.models.local.spec import LocalSpec

if TYPE_CHECKING:
    from ray.actor import ActorHandle

    from promptdial.models.pytorch.model import TorchModel


class Cluster(Model):
    """A local model whose requests are answered by Ray workers.

    The workers start on the first request. `model` is the same model in this process,
    which only describes itself and never loads its weights. `address` is that of a
    running cluster, or "local" to start one on this machine.
    """

    def __init__(
        self,
        model: Model,
        spec: LocalSpec,
        base: Path,
        address: str,
        progress: Progress,
    ) -> None:
        if not find_spec("ray"):
            raise missing_extra("--ray", "ray")
        self._model = model
        self._address = address
        self._progress = progress
        # A node that has to download the model must get the driver's revision.
        revision = model.describe()["revision"]
        self._spec = spec.model_copy(update={"revision": revision})
        self._base = base.resolve()
        self._workers: list[ActorHandle] = []
        self._is_connected = False
        self.items_per_shard = model.items_per_shard

    @property
    def fingerprint(self) -> str:
        return self._model.fingerprint

    @property
    def likelihood_fingerprint(self) -> str:
        return self._model.likelihood_fingerprint

    def describe(self) -> dict[str, Any]:
        return self._model.describe()

    def answer(self, requests: Iterator[Request], keep: Keep) -> None:
        if not self._workers:
            self._start()
        shards = cut_into_shards(requests)
        schedule = Schedule(self._workers, shards, self._progress)
        schedule.run(keep)

    def close(self) -> None:
        if self._is_connected:
            import ray

            self._workers = []
            self._is_connected = False
            ray.shutdown()

    def _start(self) -> None:
        connect(self._address)
        self._is_connected = True
        staffing = Staffing(self._spec, self._gpus_needed, self._progress)
        asked_for = []
        for node, share in staffing.shares().items():
            asked_for += start_workers(
                node.id,
                share,
                self._spec,
                self._base,
                self.fingerprint,
            )
        self._workers = those_that_come_up(asked_for)
        why = "Another job took its place first, or its node lacks PromptDial."
        if not self._workers:
            raise RunStopped(
                f"No Ray worker started. {why} "
                "Check `ray status`, then run the same command."
            )
        for _ in range(len(asked_for) - len(self._workers)):
            self._progress.note(f"A Ray worker did not start. {why}")
        self._progress.note(f"Ray: {counted(len(self._workers), 'worker')}.")

    def _gpus_needed(self, free_on_each: int, most: int) -> int:
        on_transformers = cast("TorchModel", self._model)  # as any model on a GPU is
        return on_transformers.gpus_needed(free_on_each, most)
