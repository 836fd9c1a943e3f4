"""What both sites share: safe headers, rate limits, and the server."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import flask
import waitress
from werkzeug.exceptions import HTTPException

from promptdial.core.errors import PromptDialError

_MOST_REQUEST_BYTES = 256 * 1024
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class RateLimit:
    """A token bucket per key, in memory only."""

    def __init__(self, burst: float, per_second: float) -> None:
        self._burst, self._per_second = burst, per_second
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()
        self._guard = threading.Lock()

    def check(self, key: str) -> None:
        with self._guard:
            now = time.monotonic()
            left, then = self._buckets.pop(key, (self._burst, now))
            left = min(self._burst, left + (now - then) * self._per_second)
            self._buckets[key] = (left - (left >= 1), now)
            if len(self._buckets) > 50_000:
                self._buckets.popitem(last=False)
        if left < 1:
            flask.abort(429, "That was a lot of requests at once. Wait a few seconds, go back, and try again.")


def new_site(title: str) -> flask.Flask:
    site = flask.Flask(__name__)
    site.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES
    site.jinja_env.globals["title"] = title
    site.jinja_env.trim_blocks = site.jinja_env.lstrip_blocks = True

    @site.after_request
    def harden(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @site.errorhandler(HTTPException)
    def explain(error: HTTPException) -> tuple[str, int]:
        return flask.render_template("message.html", heading=error.name, message=error.description), error.code or 500

    @site.errorhandler(PromptDialError)
    def unsaved(error: PromptDialError) -> tuple[str, int]:
        site.logger.error("%s", error)
        message = "This page could not be saved. Go back and try again in a moment; your earlier answers are safe."
        return flask.render_template("message.html", heading="Not saved", message=message), 503

    return site


def serve(site: flask.Flask, host: str, port: int, announce: Callable[[str], None], https: bool = False) -> None:
    """Until interrupted. Nothing is logged about who connects."""
    logging.getLogger("waitress").setLevel(logging.ERROR)
    limits = {
        "threads": 8,
        "connection_limit": 900,
        "max_request_body_size": 4 * _MOST_REQUEST_BYTES,
        "asyncore_use_poll": True,
    }
    try:
        server: Any = waitress.create_server(
            site, host=host, port=port, url_scheme="https" if https else "http", **limits
        )
    except (OSError, ValueError) as error:
        raise PromptDialError(
            f"Cannot listen on {host}:{port}: {error}. Choose another with --port or --host."
        ) from error
    bound = getattr(server, "effective_port", None) or server.effective_listen[0][1]
    announce(f"http://{f'[{host}]' if ':' in host else host}:{bound}/")
    server.run()
