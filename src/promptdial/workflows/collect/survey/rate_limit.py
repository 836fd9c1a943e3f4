"""Refusing requests that come too fast."""

import threading

from flask import abort
from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import SlidingWindowCounterRateLimiter

_MOST_COUNTERS = 10_000  # the storage looks through them all, many times a second


class RateLimit:
    """Lets through a `burst` of requests at once, and `per_second` more each second.

    Requests are counted over a window as long as a burst takes to earn back. A window
    must have room for both the burst and the steady requests, so a client is stopped
    only at twice the burst, or at twice the rate. A shorter window would be laxer about
    the rate, and a longer one about bursts.
    """

    def __init__(self, burst: int, per_second: int) -> None:
        window_seconds = burst // per_second
        most_in_window = burst + per_second * window_seconds
        self._allowance = RateLimitItemPerSecond(most_in_window, window_seconds)
        self._counters = MemoryStorage()
        # The storage restarts its clean-up timer without a lock, which two requests
        # must not do at once.
        self._lock = threading.Lock()

    def count(self, client: str = "everyone") -> None:
        """Counts a client's request, and answers 429 if their allowance is used up."""
        with self._lock:
            # Counters expire by themselves, but a flood of made-up clients could fill
            # the memory before they do.
            if len(self._counters.storage) >= _MOST_COUNTERS:
                self._counters = MemoryStorage()
            limiter = SlidingWindowCounterRateLimiter(self._counters)
            allowed = limiter.hit(self._allowance, client)
        if not allowed:
            abort(429)
