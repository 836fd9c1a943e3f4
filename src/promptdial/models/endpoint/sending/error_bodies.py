"""Finding the error in a server's reply, in the many shapes that servers give one."""

import html
import json
from typing import Any

from promptdial.models.endpoint.sending import phrases

# What is left of an error that has no field of its own, as from FastAPI or a gateway.
_LOOSE_FIELDS = ("message", "detail", "code", "type")
_FAILED_STATES = ("error", "failed", "failure")


def error_message(body: str) -> str:
    """The message and code in a JSON error, a page's title, or else the whole body.

    It may repeat a secret, so it must be redacted before it is shown.
    """
    title = phrases.PAGE_TITLE.search(body)
    if title:  # a firewall's or a gateway's page, which starts with markup
        return html.unescape(title[1])
    error = error_in(body)
    parts = [error.get("message") or error.get("detail"), error.get("code")]
    return " ".join(str(part) for part in parts if part) or body


def error_in(body: str) -> dict[str, Any]:
    """The fields of the error in a JSON body. There are none if it holds no error."""
    try:
        document = json.loads(body)
        if isinstance(document, list):  # as Gemini sends it
            document = document[0]
        if document.get("choices") and not document.get("error"):
            document = document["choices"][0]  # as OpenRouter sends a late one
        error = stated_error(document)
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
        return {}

    if error or not isinstance(document.get("message") or document.get("detail"), str):
        return error
    return {name: document[name] for name in _LOOSE_FIELDS if name in document}


def stated_error(document: dict[str, Any]) -> dict[str, Any]:
    """The fields of a reply's `error`, or of the first of its `errors`."""
    error = document.get("error") or document.get("errors")
    if error and isinstance(error, list):
        error = error[0]
    if isinstance(error, dict):
        return error
    return {"message": error} if error and isinstance(error, str) else {}


def says_it_failed(document: dict[str, Any]) -> bool:
    """Whether a service's reply has a flag or a state that means failure."""
    flags = (document.get("success"), document.get("ok"))
    if any(flag is False for flag in flags) or document.get("error") is True:
        return True
    return str(document.get("status")).lower() in _FAILED_STATES
