"""What a server's error means: its kind, and the wait it asks for."""

import json
import math
import re
import time
from collections.abc import Iterator, Mapping
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from http import HTTPStatus
from typing import Any

from promptdial.core.calls import Answer, Status
from promptdial.models.endpoint.sending import phrases
from promptdial.models.endpoint.sending.error_bodies import error_in

# Servers use these two for anything that they dislike in a request's body.
INVALID_BODY_STATUSES = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
_FILTER_STATUSES = (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN)
_ERROR_STATUSES = range(400, 600)
_PASSING_STATUSES = (
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.CONFLICT,
    HTTPStatus.TOO_EARLY,
)

# The headers that can ask for a wait, and the seconds in each one's unit. The more
# exact comes first.
_WAIT_HEADERS = {"retry-after-ms": 0.001, "Retry-After": 1.0}

_LONGEST_PLAIN_ERROR = 500
_SHORTEST_ECHO = 12  # characters; a shorter text could be the server's own words


class Fault(Enum):
    """Why a request got no answer."""

    # A passing outage, for all we know.
    UNREACHABLE = auto()  # no connection could be made
    PASSING = auto()  # a hiccup of the server or the network
    TIMEOUT = auto()
    RATE_LIMIT = auto()

    # The account's or the settings'.
    QUOTA = auto()  # the account has no credit left
    OVER_RATE_LIMIT = auto()  # the request alone is larger than the account's limit
    KEY = auto()  # the key is missing or wrong
    MODEL = auto()  # the server has no such model
    CAP_TOO_LARGE = auto()  # the prompt fits the context, but not with `max_tokens`

    # The model's final word on this request.
    TOO_LONG = auto()  # the prompt does not fit the model's context
    FILTERED = auto()  # a content filter blocked the prompt
    CAP_REACHED = auto()  # the reply used up `max_tokens`

    # Only other requests can tell whose fault these are.
    TOO_LONG_WITH_CAP = auto()  # the server does not say whether the prompt alone fits
    FORBIDDEN = auto()  # by a firewall, or to this key
    NOT_FOUND = auto()
    REJECTED = auto()  # the server will not take the request, for any other reason

    @property
    def may_pass(self) -> bool:
        """Whether the same request may succeed if it is sent again."""
        passing = (Fault.UNREACHABLE, Fault.PASSING, Fault.TIMEOUT, Fault.RATE_LIMIT)
        return self in passing

    @property
    def stops_the_run(self) -> bool:
        """Whether it is known to lie with the account or the settings."""
        of_the_account = (Fault.QUOTA, Fault.OVER_RATE_LIMIT, Fault.KEY)
        return self in (*of_the_account, Fault.MODEL, Fault.CAP_TOO_LARGE)


def fault_of(status: int, body: str) -> Fault:
    """The kind of fault in a response that holds no answer.

    The status alone is often ambiguous, so the body's wording counts too.
    """
    if status == HTTPStatus.OK:
        return _fault_inside_a_200(body)
    return _of_the_account(status, body) or _of_the_request(status, body)


def names_a_limit(error: str) -> bool:
    """Whether an error's words are those of a rate limit, or of a lack of credit."""
    return bool(phrases.RATE_LIMIT.search(error) or phrases.NO_CREDIT.search(error))


def _fault_inside_a_200(body: str) -> Fault:
    """A gateway that has begun its reply can give an error only in the body."""
    error = error_in(body)
    if not error:
        return Fault.PASSING  # such as a gateway's page

    # The rest of the body may hold retrieved passages, on any subject.
    body = json.dumps({"error": error})
    code = str(error.get("code"))
    if code.isdecimal() and int(code) in _ERROR_STATUSES:
        return fault_of(int(code), body)
    by_phrase = fault_of(HTTPStatus.BAD_REQUEST, body)
    return Fault.PASSING if by_phrase is Fault.REJECTED else by_phrase


def _of_the_account(status: int, body: str) -> Fault | None:
    # OpenAI gives an exhausted quota the status of a rate limit, so the quota is looked
    # for first.
    if status == HTTPStatus.PAYMENT_REQUIRED or phrases.NO_CREDIT.search(body):
        return Fault.QUOTA
    if status == HTTPStatus.UNAUTHORIZED or phrases.BAD_KEY.search(body):
        return Fault.KEY
    if status == HTTPStatus.FORBIDDEN and phrases.EXPIRED_KEY.search(body):
        return Fault.KEY

    # A firewall's page may mention limits anywhere, so its words do not count.
    is_a_line = len(body) < _LONGEST_PLAIN_ERROR and "<" not in body
    is_a_limit = (is_a_line or error_in(body)) and phrases.RATE_LIMIT.search(body)
    if not (is_a_limit or status == HTTPStatus.TOO_MANY_REQUESTS):
        return None
    is_too_large = status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    if is_too_large or phrases.OVER_RATE_LIMIT.search(body):
        return Fault.OVER_RATE_LIMIT
    return Fault.RATE_LIMIT


def _of_the_request(status: int, body: str) -> Fault:
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        if phrases.RATE_LIMIT.search(body):
            return Fault.OVER_RATE_LIMIT
        # A proxy or a plan may limit the size of a body that the model would take.
        return _overflow(body) if phrases.TOO_LONG.search(body) else Fault.REJECTED
    if status in INVALID_BODY_STATUSES:
        if phrases.CAP_REACHED.search(body):
            return Fault.CAP_REACHED
        if phrases.TOO_LONG.search(body):
            return _overflow(body)
    if status in _FILTER_STATUSES and phrases.FILTERED.search(body):
        return Fault.FILTERED

    may_name_a_model = status in (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND)
    if may_name_a_model and phrases.NO_SUCH_MODEL.search(body):
        return Fault.MODEL
    if status == HTTPStatus.FORBIDDEN:
        return Fault.FORBIDDEN
    if status == HTTPStatus.NOT_FOUND:
        return Fault.NOT_FOUND
    if status in _PASSING_STATUSES or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return Fault.PASSING
    return Fault.REJECTED


def _overflow(body: str) -> Fault:
    """Whether the prompt overflows the context, or only the room kept for the reply."""
    if phrases.OF_THE_PLAN.search(body):
        return Fault.OVER_RATE_LIMIT
    if not phrases.CAP_IS_COUNTED.search(body):
        return Fault.TOO_LONG
    context = _number_in(body, phrases.CONTEXT_SIZE)
    prompt = _number_in(body, phrases.PROMPT_SIZE)
    if context is None or prompt is None:
        return Fault.TOO_LONG_WITH_CAP
    return Fault.CAP_TOO_LARGE if prompt < context else Fault.TOO_LONG


def _number_in(body: str, phrase: re.Pattern[str]) -> float | None:
    match = phrase.search(body)
    return float(match[match.lastindex or 0]) if match else None


def answer_for(fault: Fault) -> Answer | None:
    """The answer to store if the fault is the model's final word on a request."""
    statuses = {
        Fault.TOO_LONG: Status.TOO_LONG,
        Fault.FILTERED: Status.REFUSED,
        Fault.CAP_REACHED: Status.TRUNCATED,
    }
    return Answer(status=statuses[fault]) if fault in statuses else None


def without_echo(complaint: str, sent: Any) -> str:
    """The complaint less the request's own words, which some servers quote back.

    A prompt about credit or temperature must not be taken for the server's reason.
    """
    for text in sorted(_texts_in(sent), key=len, reverse=True):
        escaped = [json.dumps(text, ensure_ascii=only) for only in (True, False)]
        for form in (*(quoted[1:-1] for quoted in escaped), text):
            complaint = complaint.replace(form, "[request]")
    return complaint


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for element in value:
            yield from _texts_in(element)
    elif isinstance(value, str) and len(value) >= _SHORTEST_ECHO:
        is_a_name = value.isascii() and " " not in value  # such as the model's
        if not is_a_name:
            yield value


def retry_after(headers: Mapping[str, str], body: str = "") -> float | None:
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
    return _number_in(body, phrases.RETRY_DELAY)


def _seconds_in(value: str, unit: float) -> float:
    """Reads a wait that is given as a number of units, or as the date of its end."""
    try:
        return float(value) * unit
    except ValueError:
        end = parsedate_to_datetime(value)
        return end.timestamp() - time.time()
