"""The chat-completions format: what a reply holds, and what an error means."""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from promptdial.core.calls import Answer, Status

_TOO_LONG = re.compile(
    r"context[_ ](length|size|window)|maximum (model|context) length|prompt is too long|max_model_len|too many tokens",
    re.I,
)
_FILTERED = re.compile(r"content[_ ](filter|policy|management)|invalid_prompt", re.I)
_NO_SUCH_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such) model|model\b.{0,80}(not found|not exist)", re.I
)


class Fault(Enum):
    PASSING = auto()
    RATE_LIMIT = auto()
    QUOTA = auto()
    KEY = auto()
    MODEL = auto()
    TOO_LONG = auto()
    FILTERED = auto()
    REJECTED = auto()


def fault_of(status: int, body: str) -> Fault:
    if status == 402 or re.search(r'"(type|code)": ?"(insufficient_quota|billing_hard_limit_reached)"', body):
        return Fault.QUOTA
    if status == 429:
        return Fault.RATE_LIMIT
    if status in (400, 413, 422) and (status == 413 or _TOO_LONG.search(body)):
        return Fault.TOO_LONG
    if status in (400, 403) and _FILTERED.search(body):
        return Fault.FILTERED
    if status in (401, 403):
        return Fault.KEY
    if status == 404 or (status == 400 and _NO_SUCH_MODEL.search(body)):
        return Fault.MODEL
    return Fault.PASSING if status in (200, 408, 409, 425) or status >= 500 else Fault.REJECTED


def answer_for(fault: Fault) -> Answer | None:
    """Two errors are the model's final word on one request, and are stored like any answer."""
    statuses = {Fault.TOO_LONG: Status.TOO_LONG, Fault.FILTERED: Status.REFUSED}
    return Answer(status=statuses[fault]) if fault in statuses else None


def error_message(body: str) -> str:
    try:
        error = json.loads(body)
        error = error.get("error", error)
        parts = [error] if isinstance(error, str) else [error.get("message"), error.get("code")]
        return " ".join(str(part) for part in parts if part) or body
    except (ValueError, AttributeError, RecursionError):
        return body


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks us to wait."""
    for name, unit in (("retry-after-ms", 0.001), ("Retry-After", 1)):
        try:
            seconds = float(headers[name]) * unit
        except KeyError:
            continue
        except ValueError:
            try:
                seconds = parsedate_to_datetime(headers[name]).timestamp() - time.time()
            except ValueError:
                continue
        if math.isfinite(seconds):
            return max(0.0, seconds)
    return None


def _count(reply: dict[str, Any], name: str) -> int:
    value = (reply.get("usage") or {}).get(name)
    return value if isinstance(value, int) and 0 <= value < 2**40 else 0


def read_completion(reply: Any) -> Answer | None:
    """None if this is not a chat completion."""
    try:
        choice = reply["choices"][0]
        message, ending = choice["message"], choice.get("finish_reason")
        content, refusal = message.get("content"), message.get("refusal")
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content if part.get("type") == "text")
        tokens = _count(reply, "prompt_tokens"), _count(reply, "completion_tokens")
    except (KeyError, IndexError, TypeError, AttributeError):
        return None
    if ending in ("error", "abort"):
        return None
    if ending == "length" and not refusal:
        return Answer(str(content or ""), Status.TRUNCATED, *tokens)
    if refusal or content is None or ending == "content_filter":
        return Answer(str(refusal or content or ""), Status.REFUSED, *tokens)
    return Answer(str(content), Status.OK, *tokens)


def read_prompt_logprobs(reply: Any) -> list[tuple[str, float, str]] | None:
    """vLLM's `prompt_logprobs`, as each prompt token's id, log-probability and text; None if they are absent."""
    try:
        # The first token has none. In the others the prompt's own token comes first.
        entries = [next(iter(entry.items())) for entry in reply["prompt_logprobs"][1:]]
        return [(token, float(facts["logprob"]), facts["decoded_token"] or "") for token, facts in entries] or None
    except (KeyError, TypeError, AttributeError, ValueError, StopIteration):
        return None
