"""Cutting requests into shards, and keeping the workers busy with them."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from promptdial.core.calls import Keep, Request
from promptdial.core.errors import PromptDialError, RunStopped
from promptdial.core.progress import Progress
from promptdial.models.cluster.worker import RESTARTS, those_that_come_up

if TYPE_CHECKING:
    from ray import ObjectRef
    from ray.actor import ActorHandle

_SHARD_REQUESTS = 200


def cut_into_shards(requests: Iterator[Request]) -> Iterator[list[Request]]:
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


class Schedule:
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
            kind = (
                RunStopped if isinstance(error.cause, RunStopped) else PromptDialError
            )
            raise kind(f"A Ray worker failed: {error.cause}") from error
        except ray.exceptions.RayError:
            self._recover(assignment)
            return
        for request in assignment.shard:
            keep(request, answers[request.key])
        self._idle.append(assignment.worker)

    def _recover(self, assignment: _Assignment) -> None:
        """Queues a dead worker's shard again, and the worker if Ray brings it back."""
        self._progress.note("A Ray worker died; its shard will run again.")
        self._lost_shards.append(assignment.shard)
        worker = assignment.worker
        self._deaths[worker] += 1
        if self._deaths[worker] <= RESTARTS and those_that_come_up([worker]):
            self._idle.append(worker)
