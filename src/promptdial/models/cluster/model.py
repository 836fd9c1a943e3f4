"""A local model whose requests are answered by Ray workers."""

import logging
import os
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from unittest import mock

from promptdial.core.calls import Answer, Keep, Request
from promptdial.core.errors import PromptDialError, RunStopped, missing_extra, shorten
from promptdial.core.machine import usable_cores
from promptdial.core.progress import Progress
from promptdial.models.base import Model, Surroundings
from promptdial.models.local.spec import LocalSpec

if TYPE_CHECKING:
    from ray import ObjectRef
    from ray.actor import ActorHandle

_SHARD_REQUESTS = 200
_RESTARTS = 2  # how often Ray brings back a worker that has died


@contextmanager
def on_this_machine_only() -> Iterator[None]:
    """Makes a head node talk over loopback, and contact nothing else.

    Both the start of the node and the first import of Ray must happen inside it.
    """
    os.environ.update(
        RAY_USAGE_STATS_ENABLED="0",
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
    )
    from ray._private.node import Node

    # Even with statistics off, Ray's API server asks cloud metadata addresses where it
    # runs. No option stops that.
    with mock.patch.object(Node, "start_api_server"):
        yield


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
        shards = _cut_into_shards(requests)
        schedule = _Schedule(self._workers, shards, self._progress)
        schedule.run(keep)

    def close(self) -> None:
        if self._workers:
            import ray

            self._workers = []
            ray.shutdown()

    def _start(self) -> None:
        _connect(self._address)
        import ray

        for node in ray.nodes():
            if node["Alive"]:
                self._start_workers_on(node["NodeID"], node["Resources"])
        self._progress.note(f"Ray: {len(self._workers)} workers.")

    def _start_workers_on(self, node_id: str, resources: dict[str, float]) -> None:
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        share = _share_out(resources, self._spec)
        worker_spec = self._spec.model_copy(update={"threads": share.threads_each})
        for _ in range(share.workers):
            as_actor = ray.remote(
                num_cpus=share.threads_each,
                num_gpus=share.gpus_each,
                max_restarts=_RESTARTS,
                scheduling_strategy=NodeAffinitySchedulingStrategy(node_id, soft=False),
            )
            actor_class = as_actor(_Worker)
            worker = actor_class.remote(worker_spec, self._base, self.fingerprint)
            self._workers.append(worker)


def _connect(address: str) -> None:
    """Joins the cluster at an address, or starts one on loopback for "local"."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        if address == "local":
            with on_this_machine_only():
                _init_ray(address, num_cpus=usable_cores(), include_dashboard=False)
        else:
            _init_ray(address)
    except (ConnectionError, ValueError) as error:
        reason = shorten(str(error))
        raise RunStopped(
            f"Cannot join Ray at {address}: {reason} Try `ray status`."
        ) from error


def _init_ray(address: str, **options: object) -> None:
    import ray

    ray.init(
        address,
        ignore_reinit_error=True,
        logging_level=logging.ERROR,
        log_to_driver=False,
        **options,
    )


class _NodeShare(NamedTuple):
    """How one node's cores and GPUs are shared out."""

    workers: int
    threads_each: int
    gpus_each: int


def _share_out(resources: dict[str, float], spec: LocalSpec) -> _NodeShare:
    """Decides how many workers a node gets, and what each may use.

    Unless the model's `threads` says otherwise, that is one worker with all the cores,
    or one for each GPU. Each holds the weights, so fewer workers need less memory.
    """
    cores = int(resources.get("CPU", 0))
    device = spec.device or "cpu"
    if device.startswith("cuda"):
        threads = spec.threads or 1
        gpus = int(resources.get("GPU", 0))
        workers = min(cores // threads, gpus)
        return _NodeShare(workers=workers, threads_each=threads, gpus_each=1)
    # A head node may offer no cores, and then gets no worker.
    threads = spec.threads or max(1, cores)
    workers = cores // threads
    return _NodeShare(workers=workers, threads_each=threads, gpus_each=0)


class _Worker:
    """The Ray actor that answers shards on a node."""

    def __init__(self, spec: LocalSpec, base: Path, fingerprint: str) -> None:
        self._spec = spec
        self._base = base
        self._fingerprint = fingerprint
        self._model: Model | None = None

    def answer(self, requests: list[Request]) -> dict[bytes, Answer]:
        """Returns the answers by the keys of their requests."""
        # Opened here, since an error in the constructor would reach the driver only as
        # the death of a worker.
        if self._model is None:
            self._model = self._open_model()
        answers: dict[bytes, Answer] = {}

        def keep(request: Request, answer: Answer) -> None:
            answers[request.key] = answer

        self._model.answer(iter(requests), keep)
        return answers

    def _open_model(self) -> Model:
        surroundings = Surroundings(self._base, Progress())
        model = self._spec.open(surroundings)
        if model.fingerprint != self._fingerprint:
            raise PromptDialError(
                "A Ray node has another version of the model. "
                "Give every node the same files."
            )
        return model


def _cut_into_shards(requests: Iterator[Request]) -> Iterator[list[Request]]:
    """Cuts the run's shards into smaller ones for the workers.

    It cuts only between stems, so that no stem runs twice.
    """
    for _, large_shard in groupby(requests, attrgetter("shard")):
        requests_by_stem = defaultdict(list)
        for request in large_shard:
            requests_by_stem[request.stem].append(request)
        shard: list[Request] = []
        for stem_requests in requests_by_stem.values():
            shard += stem_requests
            if len(shard) >= _SHARD_REQUESTS:
                yield shard
                shard = []
        if shard:
            yield shard


class _Assignment(NamedTuple):
    worker: "ActorHandle"
    shard: list[Request]


class _Schedule:
    """Keeps each worker busy with a shard, and runs it again if the worker dies."""

    def __init__(
        self,
        workers: list["ActorHandle"],
        shards: Iterator[list[Request]],
        progress: Progress,
    ) -> None:
        self._new_shards = shards
        self._lost_shards: deque[list[Request]] = deque()
        self._idle = deque(workers)
        self._busy: dict[ObjectRef, _Assignment] = {}
        self._deaths: Counter[ActorHandle] = Counter()
        self._progress = progress

    def run(self, keep: Keep) -> None:
        self._assign_shards()
        while self._busy:
            self._collect_a_shard(keep)
            self._assign_shards()
        if not self._idle:
            raise RunStopped(
                "No Ray worker is left. Check `ray status`, then run the same command."
            )

    def _assign_shards(self) -> None:
        while self._idle:
            shard = self._next_shard()
            if shard is None:
                return
            worker = self._idle.popleft()
            pending = worker.answer.remote(shard)
            self._busy[pending] = _Assignment(worker=worker, shard=shard)

    def _next_shard(self) -> list[Request] | None:
        if self._lost_shards:
            return self._lost_shards.popleft()
        return next(self._new_shards, None)

    def _collect_a_shard(self, keep: Keep) -> None:
        """Waits until any worker finishes or dies."""
        import ray

        ready, _ = ray.wait(list(self._busy), num_returns=1)
        finished = ready[0]
        assignment = self._busy.pop(finished)
        try:
            answers = ray.get(finished)
        except ray.exceptions.RayTaskError as error:
            # Our own code raised it, so another try would fail too.
            raise PromptDialError(f"A Ray worker failed: {error.cause}") from error
        except ray.exceptions.RayError:
            self._recover(assignment)
            return
        for request in assignment.shard:
            keep(request, answers[request.key])
        self._idle.append(assignment.worker)

    def _recover(self, assignment: _Assignment) -> None:
        """Queues a dead worker's shard again, and the worker if Ray restarts it."""
        self._progress.note("A Ray worker died; its shard will run again.")
        self._lost_shards.append(assignment.shard)
        worker = assignment.worker
        self._deaths[worker] += 1
        if self._deaths[worker] <= _RESTARTS:
            self._idle.append(worker)
