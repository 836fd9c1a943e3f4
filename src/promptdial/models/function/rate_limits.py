"""Waiting out a limit of the account that a function calls, which is nobody's score."""

import json
import re
import traceback
from collections.abc import Awaitable, Callable, Iterator
from http import HTTPStatus
from typing import Any

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_result,
    wait_exponential,
)

from promptdial.core.calls import Request
from promptdial.core.hiding import MOST_CHARACTERS_SEARCHED
from promptdial.models.endpoint.sending import phrases
from promptdial.models.endpoint.sending.faults import Fault, fault_of
from promptdial.models.endpoint.sending.throttle import Throttle
from promptdial.models.function.calling import Raised

_FIRST_WAIT = 1.0
_LONGEST_WAIT = 30
_MOST_TRIES = 6
_MOST_CAUSES = 10
_LIMITS = (Fault.RATE_LIMIT, Fault.OVER_RATE_LIMIT, Fault.QUOTA)


def limit_met(outcome: Any, request: Request) -> Fault | None:
    """The limit of the account that an exception tells of, or one that led to it."""
    if not isinstance(outcome, Raised):
        return None
    for error in _with_causes(outcome.error):
        words = _own_words(error, request)
        fault = fault_of(_status_of(error), json.dumps({"error": words}))
        if fault in _LIMITS:
            return fault
    return None


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_MOST_CAUSES):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _own_words(error: BaseException, request: Request) -> str:
    """The error, less what it may quote: a ticket about a quota is no limit."""
    said = str(request.messages).lower()

    def unless_said(match: re.Match[str]) -> str:
        return "" if match[0].lower() in said else match[0]

    words = "".join(traceback.format_exception_only(error))[:MOST_CHARACTERS_SEARCHED]
    for phrase in (phrases.NO_CREDIT, phrases.RATE_LIMIT):
        words = phrase.sub(unless_said, words)
    return words


def _status_of(error: BaseException) -> int:
    """The HTTP status, wherever the providers' libraries keep it."""
    for holder in (error, getattr(error, "response", None)):
        for name in ("status_code", "status", "code"):
            status = getattr(holder, name, None)
            if isinstance(status, int):
                return status
    return HTTPStatus.INTERNAL_SERVER_ERROR


async def after_waiting(
    call: Callable[[], Awaitable[Any]], request: Request, throttle: Throttle
) -> Any:
    """Slows every call down, and tries this one until the limit lifts or plainly stays.

    It returns the last outcome.
    """
    successes_seen = throttle.successes

    async def pause(seconds: float) -> None:
        throttle.slow_down(seconds)
        await throttle.wait_for_turn()

    def should_give_up(state: RetryCallState) -> bool:
        nonlocal successes_seen
        if throttle.successes > successes_seen:  # others are getting through
            successes_seen = throttle.successes
            state.attempt_number = 1
        return state.attempt_number >= _MOST_TRIES

    async def try_again() -> Any:
        return await call()

    def is_rate_limit(outcome: Any) -> bool:
        return limit_met(outcome, request) is Fault.RATE_LIMIT

    await pause(_FIRST_WAIT)
    retrying = AsyncRetrying(
        retry=retry_if_result(is_rate_limit),
        wait=wait_exponential(multiplier=_FIRST_WAIT, max=_LONGEST_WAIT),
        stop=should_give_up,
        sleep=pause,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    return await retrying(try_again)
