"""Refusing requests that come too fast."""

import threading
import time
from collections import OrderedDict

from flask import abort

_MOST_CLIENTS = 50_000


class RateLimit:
    """A token bucket for each client, in memory only."""

    def __init__(self, burst: int, per_second: int) -> None:
        self._burst = burst
        self._per_second = per_second
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def count(self, client: str = "everyone") -> None:
        """Counts a request against a client's allowance, and ends the request if that is used up."""
        with self._lock:
            now = time.monotonic()
            tokens, then = self._buckets.pop(client, (self._burst, now))
            tokens = min(self._burst, tokens + (now - then) * self._per_second)
            allowed = tokens >= 1
            self._buckets[client] = (tokens - 1 if allowed else tokens, now)
            if len(self._buckets) > _MOST_CLIENTS:
                self._buckets.popitem(last=False)
        if not allowed:
            abort(429, "That was a lot of requests at once. Wait a few seconds, go back, and try again.")
