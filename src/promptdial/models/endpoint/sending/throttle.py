"""How many requests may be in flight: fewer after a rate limit, then more again."""

import asyncio
import time

from promptdial.models.endpoint.sending.servers import Fleet

_SECONDS_BETWEEN_CHECKS = 0.02


class Throttle:
    """The limit on a fleet's requests in flight.

    A rate limit halves it, and successes win it back slowly. It is applied at two
    points, and neither can do the other's job:

    - `wait_for_turn` comes before every try. When the limit falls, more requests are
      already under way than it allows, and they must not all come back at once.
    - `has_work_for` comes before a worker takes a new request. A request that is taken
      holds a part of the budget, and is still sent if the run stops. So spare workers
      must wait empty-handed, and not in `wait_for_turn`.
    """

    def __init__(self, fleet: Fleet, concurrency: int) -> None:
        # The user's setting, which the limit never passes.
        self.concurrency = concurrency
        self.successes = 0
        self._fleet = fleet
        self._limit = float(concurrency)
        self._paused_until = 0.0

    def has_work_for(self, worker_number: int) -> bool:
        """Whether this worker, counting from 0, may take a new request."""
        return worker_number < self._limit

    async def wait_for_turn(self) -> None:
        """Returns when no pause is in force and there is room for a request."""
        while True:
            pause = self._paused_until - time.monotonic()
            if pause <= 0 and self._fleet.in_flight() < self._limit:
                return
            await asyncio.sleep(max(pause, _SECONDS_BETWEEN_CHECKS))

    def record_success(self) -> None:
        """Raises the limit a little: by about one for each full round of requests."""
        self.successes += 1
        if self._limit < self.concurrency:
            raised = self._limit + 1 / self._limit
            self._limit = min(self.concurrency, raised)

    def slow_down(self, seconds: float) -> None:
        """Pauses every request, and halves the limit."""
        now = time.monotonic()
        # A burst of requests is turned away together, and must count only once.
        if now >= self._paused_until:
            self._limit = max(1.0, self._limit / 2)
        self._paused_until = max(self._paused_until, now + seconds)
