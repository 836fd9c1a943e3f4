"""Every call to a model goes through here, to be stored, budgeted and made once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from promptdial.core.calls import Answer, Request, Status
from promptdial.core.errors import PromptDialError, RunStopped, counted
from promptdial.core.progress import Progress
from promptdial.models.base import Model
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.consent import Consent
from promptdial.running.direct_calls import DirectCalls
from promptdial.running.spending import Budget, Spend
from promptdial.store import Store
from promptdial.store.answers import Answers

# With so many, a change in the models sets few answers against newer ones.
_TURNS = 40


class Job(NamedTuple):
    """Requests for one model.

    They are made anew whenever they are needed, as a whole grid may not fit in memory.
    """

    model: ConfiguredModel
    make_requests: Callable[[], Iterable[Request]]


class _DueJob(NamedTuple):
    """A job that has answers missing, and the most that they will cost."""

    job: Job
    estimate: Spend


def _billed(due_jobs: list[_DueJob]) -> Spend:
    billed = Spend()
    for job, estimate in due_jobs:
        if job.model.spec.billed:
            billed.add(estimate)
    return billed


def stored_answer(answers: Answers, request: Request) -> Answer:
    """The answer to a request that has been sent."""
    answer = answers.get(request.key)
    if answer is None:
        raise RunStopped(
            "An answer is missing from the store. Run the same command again."
        )
    return answer


class Dispatcher:
    """Sends the requests that have no stored answer, within one command's budget.

    If it is `offline`, it makes no call, and raises when an answer is missing. With
    `wait`, it stays until submitted batches are back.
    """

    def __init__(
        self,
        store: Store,
        progress: Progress,
        budget: Budget | None = None,
        offline: bool = False,
        wait: bool = False,
    ) -> None:
        self.store = store
        self.progress = progress
        self.offline = offline
        self.spent = Spend()  # with calls in flight counted at their most
        self._budget = budget or Budget()
        self._wait = wait
        self._consent = Consent(progress)
        self._calls = DirectCalls(store, progress, self.spent, self._budget)
        self._models_seen: set[Model] = set()

    @property
    def is_out_of_budget(self) -> bool:
        return self._calls.is_out_of_budget

    def missing(self, requests: Iterable[Request]) -> Iterator[Request]:
        """Those of the requests that have no stored answer."""
        answers = self.store.answers
        for request in requests:
            if request.key not in answers:
                yield request

    def to_ask(self, requests: Iterable[Request]) -> Iterator[Request]:
        """Those that are missing, or that failed in an earlier command."""
        answers = self.store.answers
        for request in requests:
            status = answers.status(request.key)
            if status is None:
                yield request
            elif status is Status.FAILED and self._asks_again(request):
                yield request._replace(is_hurried=True)

    def _asks_again(self, failed: Request) -> bool:
        return not self.offline and failed.key not in self._calls.given_up

    def give_up(self, failed: Iterable[Request]) -> None:
        """Has this command leave some stored failures as they are."""
        self._calls.given_up.update(request.key for request in failed)

    def estimate(self, model: ConfiguredModel, requests: Iterable[Request]) -> Spend:
        """The most that the missing answers will cost."""
        total = Spend()
        for request in self.to_ask(requests):
            total.add(Spend.at_most(model, request))
        return total

    def answers(
        self,
        model: ConfiguredModel,
        requests: Sequence[Request],
    ) -> list[Answer]:
        """The answers to a few requests, in their order. Missing ones are asked for."""
        job = Job(model, lambda: requests)
        self.send([job])
        return [stored_answer(self.store.answers, request) for request in requests]

    def send(self, jobs: Sequence[Job], later: Callable[[], Spend] = Spend) -> None:
        """Gets a stored answer for every request, or raises.

        If one job is stopped, the others are still sent before it raises. `later` gives
        the most that billed follow-ups may add, for the question about the cost.
        """
        due_jobs = self._due(jobs)
        if due_jobs and self.offline:
            calls = sum(due.estimate.calls for due in due_jobs)
            answers = counted(calls, "answer")
            raise RunStopped(f"{answers} still missing. Run `promptdial run` first.")
        self._check_room(due_jobs)
        self._consent.ask_once(_billed(due_jobs), later)

        reasons_for_stopping: list[str] = []
        for job, estimate in due_jobs:
            try:
                self._send_job(job, estimate.calls)
            except RunStopped as error:
                if str(error) not in reasons_for_stopping:
                    reasons_for_stopping.append(str(error))
            finally:
                if len(due_jobs) > 1:  # the next model may need the memory
                    job.model.model.close()
        if reasons_for_stopping:
            raise RunStopped("\n".join(reasons_for_stopping))

    def send_in_turns(
        self, jobs: Sequence[Job], later: Callable[[], Spend] = Spend
    ) -> None:
        """Like `send`, but the jobs advance together, and stop together.

        A provider runs a batch when it chooses, so batches cannot take turns.
        """
        if len(jobs) < 2 or any(job.model.spec.batched for job in jobs):
            self.send(jobs, later)
            return

        due_jobs = self._due(jobs)
        if not due_jobs:
            return
        self._check_room(due_jobs)
        self._consent.ask_once(_billed(due_jobs), later)
        for due in due_jobs:
            due.job.model.model.get_ready()
        queues = [(due, self.to_ask(due.job.make_requests())) for due in due_jobs]
        names = ", ".join(due.job.model.name for due in due_jobs)
        self.progress.start(names, sum(due.estimate.calls for due in due_jobs))
        try:
            for turn in range(_TURNS):
                for (job, estimate), queue in queues:
                    sent = estimate.calls * turn // _TURNS
                    share = estimate.calls * (turn + 1) // _TURNS - sent
                    if share:
                        self._send_directly(job, islice(queue, share))
                queues.reverse()  # so that no job is always the later one
        finally:
            self.progress.finish()
            for job, _ in due_jobs:
                self._note_description(job.model)

    def agree_to(
        self,
        jobs: Sequence[Job],
        follow_ups: Callable[[], Spend],
        next_stage: Spend,
    ) -> bool:
        """Puts the cost of the jobs to the user, whatever they agreed to before.

        It returns False if there was nothing to ask, as the jobs will not be billed.
        """
        billed = _billed(self._due(jobs))
        if not billed.calls:
            return False
        billed.add(next_stage)
        self._consent.ask(billed, follow_ups(), up_to=next_stage.calls > 0)
        return True

    def agree_to_at_most(self, billed: Spend) -> None:
        """Puts a cost to the user whose requests cannot all be written yet."""
        self._consent.ask(billed, Spend(), up_to=True)

    def _due(self, jobs: Sequence[Job]) -> list[_DueJob]:
        due_jobs = []
        for job in jobs:
            estimate = self.estimate(job.model, job.make_requests())
            if estimate.calls:
                due_jobs.append(_DueJob(job, estimate))
        return due_jobs

    def _check_room(self, due_jobs: list[_DueJob]) -> None:
        """Refuses a model too large for this machine, before any other is paid."""
        models = [due.job.model.model for due in due_jobs]
        self._models_seen.update(models)
        for model in models:
            try:
                model.check_room()
            except PromptDialError:
                for other in self._models_seen:  # such as the one that is to be judged
                    other.close()
                model.check_room()

    def _send_job(self, job: Job, calls: int) -> None:
        model = job.model
        model.model.get_ready()
        self.progress.start(model.name, calls)
        try:
            if model.spec.batched:
                self._send_in_batches(job)
            else:
                self._send_directly(job, job.make_requests())
        finally:
            self.progress.finish()
            self._note_description(model)

    def _note_description(self, model: ConfiguredModel) -> None:
        description = model.model.describe()
        self.store.database.set_fact(f"model {model.stored_name}", description)

    def _send_directly(self, job: Job, requests: Iterable[Request]) -> None:
        self._calls.send(job.model, self.to_ask(requests), whole_job=job.make_requests)

    def _send_in_batches(self, job: Job) -> None:
        from promptdial.running.batch_turns import BatchTurns

        def ask_directly(model: ConfiguredModel, requests: Iterable[Request]) -> None:
            self._send_directly(job._replace(model=model), requests)

        turns = BatchTurns(
            model=job.model,
            to_ask=lambda: self.to_ask(job.make_requests()),
            ask_directly=ask_directly,
            store=self.store,
            progress=self.progress,
        )
        if not turns.send(self.spent, self._budget, self._wait):
            raise self._calls.over_budget()
