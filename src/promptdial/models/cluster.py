"""The `ray` extra: shards of a local model's work, spread over actors. Only the driver sees the store."""

import logging
import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any
from unittest import mock

from promptdial.core.calls import Answer, Keep, Request
from promptdial.core.errors import PromptDialError, RunStopped, missing_extra, shorten
from promptdial.core.machine import usable_cores
from promptdial.core.progress import Progress
from promptdial.models.base import Model, Surroundings
from promptdial.models.local.spec import LocalSpec

_SHARD_REQUESTS = 200
_ATTEMPTS = 3


@contextmanager
def on_this_machine_only() -> Iterator[None]:
    """A head node started inside this talks over loopback, and contacts nothing else."""
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    from ray._private.node import Node

    # Even with statistics off, Ray's API server asks cloud metadata addresses where it runs. No option stops that.
    with mock.patch.object(Node, "start_api_server"):
        yield


class _Worker:
    def __init__(self, spec: LocalSpec, base: Path, fingerprint: str) -> None:
        self._spec = spec
        self._base = base
        self._fingerprint = fingerprint
        self._model: Model | None = None

    def answer(self, requests: list[Request]) -> dict[bytes, Answer]:
        model = self._model or self._spec.open(Surroundings(self._base, Progress()))
        if model.fingerprint != self._fingerprint:
            raise PromptDialError("A Ray node has another version of the model. Give every node the same files.")
        self._model = model
        answers: dict[bytes, Answer] = {}
        model.answer(iter(requests), lambda request, answer: answers.__setitem__(request.key, answer))
        return answers


def _shards(requests: Iterator[Request]) -> Iterator[list[Request]]:
    """Cut between stems where it can, so that no shared prefix runs twice."""
    for _, group in groupby(requests, lambda request: request.shard):
        by_stem: dict[str, list[Request]] = {}
        for request in group:
            by_stem.setdefault(request.stem, []).append(request)
        shard: list[Request] = []
        for cluster in by_stem.values():
            shard += cluster
            if len(shard) >= _SHARD_REQUESTS:
                yield shard
                shard = []
        if shard:
            yield shard


class Cluster(Model):
    def __init__(self, model: Model, spec: LocalSpec, base: Path, address: str, progress: Progress) -> None:
        if not find_spec("ray"):
            raise missing_extra("--ray", "ray")
        self._model, self._address, self._progress = model, address, progress
        self._spec = spec.model_copy(update={"revision": model.describe()["revision"]})
        self._base = base.resolve()
        self._actors: list[Any] = []
        self.items_per_shard = model.items_per_shard

    @property
    def fingerprint(self) -> str:
        return self._model.fingerprint

    def describe(self) -> dict[str, Any]:
        return self._model.describe()

    def _start(self) -> None:
        """One actor a node with all its cores, or one a GPU: the weights are held once in each."""
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        local = self._address == "local"
        options = {"num_cpus": usable_cores(), "include_dashboard": False} if local else {}
        options |= {"ignore_reinit_error": True, "logging_level": logging.ERROR, "log_to_driver": False}
        try:
            with on_this_machine_only() if local else nullcontext():
                import ray

                ray.init(self._address, **options)
        except (ConnectionError, ValueError) as error:
            raise RunStopped(f"Cannot join Ray at {self._address}: {shorten(str(error))} Try `ray status`.") from error
        on_gpu = (self._spec.device or "").startswith("cuda")
        for node in ray.nodes():
            cores, gpus = (int(node["Resources"].get(name, 0)) * node["Alive"] for name in ("CPU", "GPU"))
            threads = self._spec.threads or (1 if on_gpu else cores)
            spec = self._spec.model_copy(update={"threads": threads})
            place = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
            for _ in range(min(cores // max(1, threads), gpus if on_gpu else cores)):
                worker = ray.remote(num_cpus=threads, num_gpus=int(on_gpu), max_restarts=2, scheduling_strategy=place)
                self._actors.append(worker(_Worker).remote(spec, self._base, self.fingerprint))
        self._progress.note(f"Ray: {len(self._actors)} workers.")

    def answer(self, requests: Iterator[Request], keep: Keep) -> None:
        if not self._actors:
            self._start()
        import ray

        fresh = _shards(requests)
        again: deque[list[Request]] = deque()
        idle, busy = deque(self._actors), {}
        failures = dict.fromkeys(self._actors, 0)
        while True:
            while idle and (shard := again.popleft() if again else next(fresh, None)):
                actor = idle.popleft()
                busy[actor.answer.remote(shard)] = actor, shard
            if not busy:
                if again or not self._actors:
                    raise RunStopped("No Ray worker is left. Check `ray status`, then run the same command.")
                return
            (finished,), _ = ray.wait(list(busy))
            actor, shard = busy.pop(finished)
            try:
                answers = ray.get(finished)
            except ray.exceptions.RayTaskError as error:
                raise PromptDialError(f"A Ray worker failed: {error.cause}") from error
            except ray.exceptions.RayError:
                self._progress.note("A Ray worker died; its shard will run again.")
                again.append(shard)
                failures[actor] += 1
            else:
                for request in shard:
                    keep(request, answers[request.key])
            if failures[actor] < _ATTEMPTS:
                idle.append(actor)

    def close(self) -> None:
        if self._actors:
            import ray

            self._actors = []
            ray.shutdown()
