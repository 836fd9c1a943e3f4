"""What a server's error means: its kind, its message, and the wait it asks for."""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from http import HTTPStatus

from promptdial.core.calls import Answer, Status

_NO_QUOTA = re.compile(
    r'"(type|code)": ?"(insufficient_quota|billing_hard_limit_reached)"'
)
_TOO_LONG = re.compile(
    r"""
    context[_ ](length|size|window)
    | maximum[ ](model|context)[ ]length
    | prompt[ ]is[ ]too[ ]long
    | max_model_len
    | too[ ]many[ ]tokens
    """,
    re.IGNORECASE | re.VERBOSE,
)
_FILTERED = re.compile(
    r"content[_ ](filter|policy|management)|invalid_prompt",
    re.IGNORECASE,
)
_NO_SUCH_MODEL = re.compile(
    r"""
    model_not_found
    | (unknown|invalid|no[ ]such)[ ]model
    | model\b .{0,80} not[ ](found|exist)
    """,
    re.IGNORECASE | re.VERBOSE,
)

# Servers use these two for anything that they dislike in a request's body.
INVALID_BODY_STATUSES = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
_FILTER_STATUSES = (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN)
_KEY_STATUSES = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
_PASSING_STATUSES = (
    HTTPStatus.OK,  # with a body that is no answer, such as a gateway's page
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.CONFLICT,
    HTTPStatus.TOO_EARLY,
)

# The headers that can ask for a wait, and the seconds in each one's unit. The more
# exact comes first.
_WAIT_HEADERS = {"retry-after-ms": 0.001, "Retry-After": 1.0}


class Fault(Enum):
    """Why a request got no answer."""

    UNREACHABLE = auto()  # no connection could be made
    PASSING = auto()  # a hiccup of the server or the network
    RATE_LIMIT = auto()
    QUOTA = auto()  # the account has no credit left
    KEY = auto()  # the key is missing or wrong
    MODEL = auto()  # the server has no such model or route
    TOO_LONG = auto()  # the prompt does not fit the model's context
    FILTERED = auto()  # a content filter blocked the prompt
    REJECTED = auto()  # the server will not take the request, for any other reason

    @property
    def may_pass(self) -> bool:
        """Whether the same request may succeed if it is sent again."""
        return self in (Fault.UNREACHABLE, Fault.PASSING, Fault.RATE_LIMIT)


def fault_of(status: int, body: str) -> Fault:
    """The kind of fault in a response that holds no answer.

    The status alone is often ambiguous, so the body's wording counts too.
    """
    # OpenAI gives an exhausted quota the status of a rate limit, so the quota is looked
    # for first.
    if status == HTTPStatus.PAYMENT_REQUIRED or _NO_QUOTA.search(body):
        return Fault.QUOTA
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return Fault.RATE_LIMIT

    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        return Fault.TOO_LONG
    if status in INVALID_BODY_STATUSES and _TOO_LONG.search(body):
        return Fault.TOO_LONG
    if status in _FILTER_STATUSES and _FILTERED.search(body):
        return Fault.FILTERED

    if status in _KEY_STATUSES:
        return Fault.KEY
    if status == HTTPStatus.NOT_FOUND:
        return Fault.MODEL
    if status == HTTPStatus.BAD_REQUEST and _NO_SUCH_MODEL.search(body):
        return Fault.MODEL

    if status in _PASSING_STATUSES or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return Fault.PASSING
    return Fault.REJECTED


def answer_for(fault: Fault) -> Answer | None:
    """The answer to store if the fault is the model's final word on a request."""
    if fault is Fault.TOO_LONG:
        return Answer(status=Status.TOO_LONG)
    if fault is Fault.FILTERED:
        return Answer(status=Status.REFUSED)
    return None


def error_message(body: str) -> str:
    """The message and code in a JSON error, or else the whole body.

    It may repeat a secret, so it must be redacted before it is shown.
    """
    try:
        document = json.loads(body)
        error = document.get("error", document)
        if isinstance(error, str):
            parts = [error]
        else:
            parts = [error.get("message"), error.get("code")]
        given = [str(part) for part in parts if part]
    except (ValueError, AttributeError, RecursionError):
        return body

    if not given:
        return body
    return " ".join(given)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks us to wait, if it says."""
    for name, unit in _WAIT_HEADERS.items():
        if name not in headers:
            continue
        try:
            seconds = _seconds_in(headers[name], unit)
        except ValueError:
            continue
        if math.isfinite(seconds):
            return max(0.0, seconds)
    return None


def _seconds_in(value: str, unit: float) -> float:
    """Reads a wait that is given as a number of units, or as the date of its end."""
    try:
        return float(value) * unit
    except ValueError:
        end = parsedate_to_datetime(value)
        return end.timestamp() - time.time()
