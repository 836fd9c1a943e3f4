"""Every call to a model goes through here, and so is stored, budgeted and never repeated."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from promptdial.core.calls import Answer, Request
from promptdial.core.errors import RunStopped, counted
from promptdial.core.progress import Progress
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.spending import Budget, Spend
from promptdial.store import Store

Job = tuple[ConfiguredModel, Callable[[], Iterable[Request]]]  # the requests are made twice: to count, then to send


class Dispatcher:
    def __init__(
        self, store: Store, progress: Progress, budget: Budget | None = None, offline: bool = False, wait: bool = False
    ) -> None:
        self.store, self.progress = store, progress
        self._budget, self.offline, self._wait = budget or Budget(), offline, wait
        self._confirmed = False
        self.spent = Spend()  # with calls in flight counted at their most

    def missing(self, requests: Iterable[Request]) -> Iterator[Request]:
        return (request for request in requests if request.key not in self.store.answers)

    def estimate(self, caller: ConfiguredModel, requests: Iterable[Request]) -> Spend:
        total = Spend()
        for request in self.missing(requests):
            total.add(Spend.at_most(caller, request))
        return total

    def send(self, jobs: Sequence[Job]) -> None:
        """Returns only when every request has a stored answer. One model's trouble does not hold up the others."""
        due = [(caller, make, self.estimate(caller, make())) for caller, make in jobs]
        due = [(caller, make, spend) for caller, make, spend in due if spend.calls]
        if due and self.offline:
            raise RunStopped(
                f"{counted(sum(spend.calls for *_, spend in due), 'answer')} still missing. Run `promptdial run` first."
            )
        self._confirm([spend for caller, _, spend in due if caller.spec.billed])
        stopped = []
        for caller, make, spend in due:
            self.progress.start(caller.name, spend.calls)
            try:
                self._send_batches(caller, make) if caller.spec.batched else self._send(caller, make())
            except RunStopped as error:
                stopped.append(str(error))
            finally:
                self.progress.finish()
                self.store.database.set_fact(f"model {caller.fingerprint}", caller.model.describe())
                if len(due) > 1:
                    caller.model.close()
        if stopped:
            raise RunStopped("\n".join(dict.fromkeys(stopped)))

    def answers(self, caller: ConfiguredModel, requests: Sequence[Request]) -> list[Answer]:
        self.send([(caller, lambda: requests)])
        return [self.stored(request) for request in requests]

    def stored(self, request: Request) -> Answer:
        answer = self.store.answers.get(request.key)
        if answer is None:
            raise RunStopped("An answer is missing from the store. Run the same command again.")
        return answer

    def _confirm(self, spends: list[Spend]) -> None:
        if spends and not self._confirmed:
            money = sum(spend.money for spend in spends)
            cost = f", costing at most about {money:,.2f}" if money else ""
            if not self.progress.confirm(f"Make {counted(sum(spend.calls for spend in spends), 'call')}{cost}?"):
                raise RunStopped("Nothing was sent.")
            self._confirmed = True

    def _reserve(self, caller: ConfiguredModel, request: Request) -> Spend | None:
        most = Spend.at_most(caller, request)
        self.spent.add(most)
        if self.spent.within(self._budget):
            return most
        self.spent.add(most, -1)
        return None

    def _over_budget(self) -> RunStopped:
        spent = self.spent
        return RunStopped(
            f"The next call could pass the budget. This command spent {counted(spent.calls, 'call')}, "
            f"{counted(spent.tokens_in + spent.tokens_out, 'token')} and {spent.money:.4g} in money. "
            "Run it again to spend as much more, or raise `budget`."
        )

    def _send(self, caller: ConfiguredModel, requests: Iterable[Request]) -> None:
        waiting = self.missing(requests)
        in_flight: dict[bytes, Spend] = {}
        held_back: list[Request] = []

        def affordable(first: list[Request]) -> Iterator[Request]:
            for request in chain(first, waiting):
                if request.key in in_flight:
                    continue
                reserved = self._reserve(caller, request)
                if reserved is None:
                    held_back.append(request)
                    return
                in_flight[request.key] = reserved
                yield request

        def keep(request: Request, answer: Answer) -> None:
            self.store.answers.keep(request.key, request.person, request.task, answer)
            self.spent.add(in_flight.pop(request.key), -1)
            self.spent.add(Spend.of(caller, request, answer))
            self.progress.advance()

        started, calls_before = time.monotonic(), self.spent.calls
        while True:
            # Replies mostly cost less than was set aside for them, which frees budget for another round.
            first, held_back[:], calls = held_back[:], [], self.spent.calls
            caller.model.answer(affordable(first), keep)
            if not held_back:
                break
            if self.spent.calls == calls:
                raise self._over_budget()
        if (calls := self.spent.calls - calls_before) >= 20:
            self.store.database.set_fact(f"pace {caller.fingerprint}", (time.monotonic() - started) / calls)

    def _send_batches(self, caller: ConfiguredModel, make: Callable[[], Iterable[Request]]) -> None:
        from promptdial.running.batches import BatchRun

        run = BatchRun(caller, self.store, self.progress)
        run.collect()
        unsent = (request for request in self.missing(make()) if request.key not in self.store.batches)
        if (first := next(unsent, None)) is not None:
            # One ordinary call shows which settings the server takes; a whole batch would fail on a wrong one.
            self._send(caller, [first])
        refused = []

        def affordable() -> Iterator[Request]:
            for request in unsent:
                if self._reserve(caller, request) is None:
                    refused.append(request)
                    return
                yield request

        run.submit(affordable())
        run.finish(self._wait)
        if refused:
            raise self._over_budget()
        if next(self.missing(make()), None):
            raise RunStopped("Some batched requests got no answer. Run the same command to submit them again.")
