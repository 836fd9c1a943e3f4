"""Deciding whether a request that failed is its person's failure, or nobody's.

It goes by behaviour, and so serves any back end. A failure is the request's own only if
the model answers a like request just before and just after the last pass. Otherwise the
fault is the server's, the account's or the settings', and the run stops.
"""

import heapq
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from promptdial.core.calls import Answer, Keep, Request, Status
from promptdial.core.errors import PromptDialError, RunStopped, counted
from promptdial.running.errors_met import without_quotations
from promptdial.running.probes import (
    BY_LENGTH,
    harmless,
    padded,
    reseeded,
    size_of,
    uncached,
)
from promptdial.store.answers import Answers

# After so many failures in a row, sending pauses for a check. The number doubles with
# each check that is passed, as a check is paid for.
_FIRST_STREAK = 8
_LONGEST_STREAK = 128

_SCOUTS = 24
_MOST_WITNESSES = 3  # one could fail by chance
_MOST_PASSES = 20

_SIGNS_OF_LIFE = (Status.OK, Status.TRUNCATED)


class Failure(NamedTuple):
    """A request, and the failed answer that holds its error."""

    request: Request
    answer: Answer


class _Kind(NamedTuple):
    """Requests that differ only in their words, so that a wrong setting hits all."""

    task: str
    settings: str
    is_follow_up: bool

    @classmethod
    def of(cls, request: Request) -> "_Kind":
        return cls(request.task, request.settings.signature, bool(request.history))


class Triage:
    """Sends one job's requests, and holds back each failure until its cause is known.

    A *witness* is a request that was answered before. It is asked again to see whether
    the model still answers, and its new answer is thrown away.
    """

    def __init__(
        self,
        whole_job: Callable[[], Iterable[Request]],
        answers: Answers,
        ask: Callable[[Iterator[Request], Keep], None],
        keep: Keep,
        hurry: bool = False,
    ) -> None:
        self._whole_job = whole_job  # with the requests that are answered already
        self._answers = answers
        self._ask = ask
        self._keep_answer = keep
        self._held: dict[bytes, Failure] = {}  # by key, with the latest last
        self._witnesses: dict[_Kind, list[Request]] = {}
        self._streak = 0
        self._streak_to_check = _FIRST_STREAK
        self._paused_by: Failure | None = None
        # Once a request has waited out its retries in vain, others do not wait, or a
        # blocked group would take hours.
        self._hurry = hurry
        self._was_steady = True  # no witness has failed during this pass
        self._fails_by_chance = False  # a pass has mended something, or was unsteady
        self._takes_only_known_texts = False  # as a replay or a lookup does

    def send(self, requests: Iterator[Request]) -> list[Failure]:
        """Keeps every answer, and returns the failures that are the requests' own.

        It raises if the fault is a wider one.
        """
        self._pass(request for request in requests if request.key not in self._held)
        self._check_each_kind()
        for _ in range(_MOST_PASSES):
            if not self._held or self._pass_changes_nothing():
                for kind in {_Kind.of(held.request) for held in self._held.values()}:
                    self._note_limit_on_length(kind)
                return list(self._held.values())
        raise _unsteady(self._latest_failure())

    def _pass_changes_nothing(self) -> bool:
        """Sends the failed requests again. If that mends any, it may yet mend more."""
        failed = [failure.request for failure in self._held.values()]
        self._was_steady = True
        self._pass(
            request._replace(is_repeat=True, is_hurried=False) for request in failed
        )
        self._check_each_kind()
        if not self._held:
            return True

        is_unchanged = self._was_steady and len(self._held) == len(failed)
        if is_unchanged and self._fails_by_chance:
            # One witness could be as lucky as these requests were unlucky.
            for _ in range(_MOST_WITNESSES):
                self._check_each_kind()
            return self._was_steady
        self._fails_by_chance |= not is_unchanged
        return is_unchanged

    def _latest_failure(self) -> Failure:
        return next(reversed(self._held.values()))

    def _pass(self, requests: Iterator[Request]) -> None:
        """Sends the requests, with a pause for a check after each run of failures."""
        while True:
            self._streak = 0
            self._paused_by = None
            self._ask(self._until_streak(requests), self._keep)
            if self._paused_by is None:
                return
            self._check(self._paused_by)
            self._streak_to_check = min(2 * self._streak_to_check, _LONGEST_STREAK)

    def _until_streak(self, requests: Iterator[Request]) -> Iterator[Request]:
        for request in requests:
            yield request._replace(is_hurried=True) if self._hurry else request
            if self._streak >= self._streak_to_check:
                self._paused_by = self._latest_failure()
                return

    def _keep(self, request: Request, answer: Answer) -> None:
        if self._held:
            self._held.pop(request.key, None)
        if answer.status is Status.FAILED:
            self._held[request.key] = Failure(request, _unquoted(answer, request))
            self._streak += 1
            self._hurry = True
        else:
            self._streak = 0
            self._keep_answer(request, answer)

    def _check_each_kind(self) -> None:
        latest = {_Kind.of(failure.request): failure for failure in self._held.values()}
        for failure in latest.values():
            self._check(failure)

    def _check(self, failure: Failure) -> None:
        """Raises unless the model, right now, answers a request like this one."""
        kind = _Kind.of(failure.request)
        witnesses = self._witnesses.get(kind) or self._answered(kind)
        if not witnesses:
            self._send_scouts(kind)
            witnesses = self._answered(kind)
        self._witnesses[kind] = witnesses

        if witnesses:
            if not self._any_is_answered(witnesses):
                raise _outage(failure)
            return

        # A few requests, such as a reader's, may all be blocked for their words.
        failed = [key for key, held in self._held.items() if _is_of(kind, held.request)]
        are_few = len(failed) < _FIRST_STREAK
        if not (are_few and self._any_is_answered([harmless(failure.request)])):
            raise _nothing_answered(failure, len(failed))

    def _of_kind(self, kind: _Kind) -> Iterator[Request]:
        return (request for request in self._whole_job() if _is_of(kind, request))

    def _all_answered(self, kind: _Kind) -> Iterator[Request]:
        for request in self._of_kind(kind):
            if self._answers.status(request.key) in _SIGNS_OF_LIFE:
                yield request

    def _answered(self, kind: _Kind) -> list[Request]:
        """A few short ones: they cost least, and are far from any limit on length."""
        candidates = islice(self._all_answered(kind), _SCOUTS)
        return heapq.nsmallest(_MOST_WITNESSES, candidates, key=size_of)

    def _send_scouts(self, kind: _Kind) -> None:
        """Tries requests from all over the job: the first ones may share a fault."""
        untried = (
            request
            for request in self._of_kind(kind)
            if request.key not in self._held and request.key not in self._answers
        )
        # Keys are hashes, so the smallest are a random sample.
        scouts = heapq.nsmallest(_SCOUTS, untried, key=lambda request: request.key)
        hurried = (scout._replace(is_hurried=True) for scout in scouts)
        self._ask(hurried, self._keep)

    def _any_is_answered(self, witnesses: list[Request]) -> bool:
        """Asks them in turn. Only the last waits for an outage to pass."""
        for number in range(_MOST_WITNESSES):
            witness = witnesses[number % len(witnesses)]
            is_last = number == _MOST_WITNESSES - 1
            if self._is_answered(witness._replace(is_hurried=not is_last)):
                return True
            # A good request failed as the others did, so their failing shows nothing.
            self._was_steady = False
            self._hurry = False
        return False

    def _is_answered(self, witness: Request) -> bool:
        if not self._takes_only_known_texts:
            probe = uncached(witness)
            answer = self._answer_to(probe)
            if answer.status is not Status.FAILED:
                return True
            # An outage gives the others' error. A new one may be about the new text.
            errors = {_gist(failure.answer) for failure in self._held.values()}
            if _gist(_unquoted(answer, probe)) in errors:
                return False

        is_answered = self._answer_to(witness).status is not Status.FAILED
        self._takes_only_known_texts |= is_answered
        return is_answered

    def _answer_to(self, probe: Request) -> Answer:
        answers: list[Answer] = []
        self._ask(iter([reseeded(probe)]), lambda _, answer: answers.append(answer))
        return answers[0]

    def _note_limit_on_length(self, kind: _Kind) -> None:
        """Marks the failures that their length explains, whatever the error's words.

        The account, a proxy or `timeout` may set such a limit, and a short witness
        passes it.
        """
        if self._takes_only_known_texts:
            return
        failures = [held for held in self._held.values() if _is_of(kind, held.request)]
        longest = max((failure.request for failure in failures), key=size_of)
        size = size_of(longest)
        longest_answered = 0
        for request in self._all_answered(kind):
            longest_answered = max(longest_answered, size_of(request))
            if longest_answered >= size:
                return

        witness = (self._witnesses.get(kind) or [harmless(longest)])[0]
        probe = padded(uncached(witness), size)._replace(is_hurried=True)
        outcome = self._answer_to(probe)
        if outcome.status not in (Status.FAILED, Status.TOO_LONG):
            return
        limit = _gist(_unquoted(outcome, probe))
        for request, answer in failures:
            if size_of(request) > longest_answered or _gist(answer) == limit:
                marked = answer._replace(text=answer.text + BY_LENGTH)
                self._held[request.key] = Failure(request, marked)


def _gist(failed: Answer) -> str:
    """An error less its counts and ids.

    It drops more than `errors_met` does, which keeps HTTP statuses apart in a report.
    """
    return re.sub(r"\S*\d\S*", "", failed.text)


def _unquoted(failed: Answer, request: Request) -> Answer:
    """The failure less the person's words, as the error that stops a run is logged."""
    fatal = failed.if_all_fail
    if fatal is not None:
        fatal = type(fatal)(without_quotations(str(fatal), request))
    error = without_quotations(failed.text, request)
    return failed._replace(text=error, if_all_fail=fatal)


def _is_of(kind: _Kind, request: Request) -> bool:
    return _Kind.of(request) == kind


def _outage(failure: Failure) -> RunStopped:
    return RunStopped(
        f"{failure.answer.text}\n"
        "Requests that were answered before fail too, so this is nobody's score. "
        "Check the server, the key and the account, then run the same command."
    )


def _unsteady(failure: Failure) -> RunStopped:
    return RunStopped(
        f"{failure.answer.text}\n"
        "Requests fail and succeed by turns, so this is nobody's score. "
        "Lower `concurrency` or raise `timeout`, then run the same command."
    )


def _nothing_answered(failure: Failure, tried: int) -> PromptDialError:
    error = failure.answer.if_all_fail
    if error is None:
        advice = "Mend that, then run the same command."
        error = RunStopped(f"{failure.answer.text}\n{advice}")

    requests = "follow-up" if failure.request.history else "request"
    summary = f"No {requests} for the task '{failure.request.task}' was answered"
    return type(error)(f"{error}\n{summary} ({counted(tried, requests)} tried).")
