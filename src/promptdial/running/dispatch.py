"""Every call to a model goes through here, and so is stored, budgeted and never repeated."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from promptdial.core.calls import Answer, Request
from promptdial.core.errors import RunStopped, counted
from promptdial.core.progress import Progress
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.spending import Budget, Spend
from promptdial.store import Store
from promptdial.store.answers import Answers

_FEWEST_CALLS_TO_TIME = 20


class Job(NamedTuple):
    """Requests for one model. They are made anew each time, since a whole grid may not fit in memory."""

    model: ConfiguredModel
    make_requests: Callable[[], Iterable[Request]]


def stored_answer(answers: Answers, request: Request) -> Answer:
    """The answer to a request that has been sent."""
    answer = answers.get(request.key)
    if answer is None:
        raise RunStopped("An answer is missing from the store. Run the same command again.")
    return answer


class _Allowance:
    """Lets requests out for as long as the budget could pay for them, and holds back the first that it could not."""

    def __init__(self, model: ConfiguredModel, requests: Iterator[Request], spent: Spend, budget: Budget) -> None:
        self._model = model
        self._requests = requests
        self._spent = spent
        self._budget = budget
        self._reserved: dict[bytes, Spend] = {}  # for each call in flight
        self.held_back: Request | None = None

    def affordable(self) -> Iterator[Request]:
        """Goes on from where it last stopped."""
        request = self.held_back or next(self._requests, None)
        self.held_back = None
        while request is not None:
            if request.key not in self._reserved:  # else its twin is already in flight
                if not self._reserve(request):
                    self.held_back = request
                    return
                yield request
            request = next(self._requests, None)

    def settle(self, request: Request, answer: Answer) -> None:
        """Replaces what was set aside for a call by what it really cost."""
        self._spent.subtract(self._reserved.pop(request.key))
        self._spent.add(Spend.of(self._model, request, answer))

    def _reserve(self, request: Request) -> bool:
        most = Spend.at_most(self._model, request)
        self._spent.add(most)
        if not self._spent.within(self._budget):
            self._spent.subtract(most)
            return False
        self._reserved[request.key] = most
        return True


class Dispatcher:
    """Sends the requests that have no stored answer, within one command's budget.

    An `offline` one makes no call, and raises if an answer is missing. With `wait`, it stays until batches are back.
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
        self._confirmed = False

    def missing(self, requests: Iterable[Request]) -> Iterator[Request]:
        """Those of the requests that have no stored answer."""
        return (request for request in requests if request.key not in self.store.answers)

    def estimate(self, model: ConfiguredModel, requests: Iterable[Request]) -> Spend:
        """The most that the missing answers will cost."""
        total = Spend()
        for request in self.missing(requests):
            total.add(Spend.at_most(model, request))
        return total

    def answers(self, model: ConfiguredModel, requests: Sequence[Request]) -> list[Answer]:
        """The answers to a few requests, in their order."""
        self.send([Job(model, lambda: requests)])
        return [stored_answer(self.store.answers, request) for request in requests]

    def send(self, jobs: Sequence[Job]) -> None:
        """Returns only when every request has a stored answer. One model's trouble does not hold up the others."""
        due: list[tuple[Job, Spend]] = []
        for job in jobs:
            spend = self.estimate(job.model, job.make_requests())
            if spend.calls:
                due.append((job, spend))
        if due and self.offline:
            calls = sum(spend.calls for _, spend in due)
            raise RunStopped(f"{counted(calls, 'answer')} still missing. Run `promptdial run` first.")
        self._confirm([spend for job, spend in due if job.model.spec.billed])

        reasons_for_stopping = []
        for job, spend in due:
            try:
                self._send_job(job, spend.calls)
            except RunStopped as error:
                reasons_for_stopping.append(str(error))
            finally:
                if len(due) > 1:  # the next model may need the memory
                    job.model.model.close()
        if reasons_for_stopping:
            raise RunStopped("\n".join(dict.fromkeys(reasons_for_stopping)))

    def _confirm(self, billed: list[Spend]) -> None:
        """Asks the user, once for the whole command."""
        if self._confirmed or not billed:
            return
        question = f"Make {counted(sum(spend.calls for spend in billed), 'call')}"
        money = sum(spend.money for spend in billed)
        if money:
            question += f", costing at most about {money:,.2f}"
        if not self.progress.confirm(f"{question}?"):
            raise RunStopped("Nothing was sent.")
        self._confirmed = True

    def _send_job(self, job: Job, calls: int) -> None:
        model = job.model
        self.progress.start(model.name, calls)
        try:
            if model.spec.batched:
                self._send_in_batches(job)
            else:
                self._send_directly(model, job.make_requests())
        finally:
            self.progress.finish()
            self.store.database.set_fact(f"model {model.fingerprint}", model.model.describe())

    def _send_directly(self, model: ConfiguredModel, requests: Iterable[Request]) -> None:
        allowance = _Allowance(model, self.missing(requests), self.spent, self._budget)

        def keep(request: Request, answer: Answer) -> None:
            self.store.answers.keep(request.key, request.person, request.task, answer)
            allowance.settle(request, answer)
            self.progress.advance()

        started = time.monotonic()
        calls_at_start = self.spent.calls
        while True:
            calls_before_round = self.spent.calls
            model.model.answer(allowance.affordable(), keep)
            if allowance.held_back is None:
                break
            # Replies mostly cost less than was set aside for them, which frees budget for another round.
            if self.spent.calls == calls_before_round:
                raise self._over_budget()

        calls = self.spent.calls - calls_at_start
        if calls >= _FEWEST_CALLS_TO_TIME:
            seconds_per_call = (time.monotonic() - started) / calls
            self.store.database.set_fact(f"pace {model.fingerprint}", seconds_per_call)

    def _send_in_batches(self, job: Job) -> None:
        from promptdial.running.batches import BatchRun

        batches = BatchRun(job.model, self.store, self.progress)
        batches.collect()
        missing = self.missing(job.make_requests())
        unsent = (request for request in missing if request.key not in self.store.batches)
        first = next(unsent, None)
        if first is not None:
            # One ordinary call shows which settings the server takes; a whole batch would fail on a wrong one.
            self._send_directly(job.model, [first])

        allowance = _Allowance(job.model, unsent, self.spent, self._budget)
        batches.submit(allowance.affordable())
        batches.finish(self._wait)
        if allowance.held_back is not None:
            raise self._over_budget()
        if next(self.missing(job.make_requests()), None):
            raise RunStopped("Some batched requests got no answer. Run the same command to submit them again.")

    def _over_budget(self) -> RunStopped:
        spent = self.spent
        return RunStopped(
            f"The next call could pass the budget. This command spent {counted(spent.calls, 'call')}, "
            f"{counted(spent.tokens, 'token')} and {spent.money:.4g} in money. "
            "Run it again to spend as much more, or raise `budget`."
        )
