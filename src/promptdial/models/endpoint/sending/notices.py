"""Telling the user about a server's trouble without flooding the terminal."""

import time

from promptdial.core.progress import Progress

_QUIET_SECONDS = 5


class Notices:
    """Shows a message, and drops those that follow it closely.

    Many requests tend to fail together, and one message is enough for them all.
    """

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._quiet_until = 0.0

    def show(self, message: str) -> None:
        now = time.monotonic()
        if now >= self._quiet_until:
            self._quiet_until = now + _QUIET_SECONDS
            self._progress.note(message)
