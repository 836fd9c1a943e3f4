"""What runs on the cluster's nodes, and starting it there without waiting for ever."""

from pathlib import Path
from typing import TYPE_CHECKING

from promptdial.core.calls import Answer, Request
from promptdial.core.errors import PromptDialError, RunStopped, shorten
from promptdial.core.progress import Progress
from promptdial.models.base import Model, Surroundings
from promptdial.models.cluster.shares import NodeShare
from promptdial.models.local.spec import LocalSpec

if TYPE_CHECKING:
    from ray.actor import ActorHandle

RESTARTS = 2  # how often Ray brings back a worker that has died
# Ray queues work for as long as another job holds what it needs. This is enough for a
# process to start and import its libraries. The weights are loaded later.
SECONDS_TO_START = 120.0
_UNTIL_IT_IS_BACK = -1  # as a number of retries


class Worker:
    """The Ray actor that answers shards on a node."""

    def __init__(self, spec: LocalSpec, base: Path, fingerprint: str) -> None:
        self._spec = spec
        self._base = base
        self._fingerprint = fingerprint
        self._model: Model | None = None

    def is_up(self) -> bool:
        return True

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


def start_workers(
    node_id: str,
    share: NodeShare,
    spec: LocalSpec,
    base: Path,
    fingerprint: str,
) -> list["ActorHandle"]:
    import ray

    changes: dict[str, object] = {"threads": share.threads_each}
    if share.gpus_each:
        changes["device"] = "cuda"  # a worker sees only its own GPUs, numbered from 0
    worker_spec = spec.model_copy(update=changes)
    as_actor = ray.remote(
        num_cpus=share.threads_each,
        num_gpus=share.gpus_each,
        max_restarts=RESTARTS,
        scheduling_strategy=_on_node(node_id),
    )
    actor_class = as_actor(Worker)
    return [
        actor_class.remote(worker_spec, base, fingerprint) for _ in range(share.workers)
    ]


def those_that_come_up(workers: list["ActorHandle"]) -> list["ActorHandle"]:
    """Waits for workers to start or restart, and gives up those that do not."""
    import ray

    pings = [
        worker.is_up.options(max_task_retries=_UNTIL_IT_IS_BACK).remote()
        for worker in workers
    ]
    ray.wait(pings, num_returns=len(pings), timeout=SECONDS_TO_START)
    running = []
    for worker, ping in zip(workers, pings):
        try:
            ray.get(ping, timeout=0)
            running.append(worker)
        except ray.exceptions.RayError:  # it is still queued, or it died
            ray.kill(worker)
    return running


def free_on_a_gpu_of(node_id: str) -> int:
    """Returns the bytes free on one of a node's idle GPUs.

    Ray counts GPUs, but does not know their size.
    """
    import ray

    as_task = ray.remote(num_cpus=0, num_gpus=1, scheduling_strategy=_on_node(node_id))
    pending = as_task(_free_on_own_gpu).remote()
    try:
        return int(ray.get(pending, timeout=SECONDS_TO_START))
    except ray.exceptions.RayTaskError as error:
        raise PromptDialError(shorten(str(error.cause), 300)) from error
    except ray.exceptions.RayError as error:
        ray.cancel(pending, force=True)
        raise RunStopped(
            "Ray could not start a process on any of its GPUs. Check `ray status`."
        ) from error


def _free_on_own_gpu() -> int:
    from promptdial.models.pytorch.gpus import free_on_gpus

    return free_on_gpus("cuda")[0]


def _on_node(node_id: str) -> object:
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    return NodeAffinitySchedulingStrategy(node_id, soft=False)
