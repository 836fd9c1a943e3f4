"""Asking the user before any billed call."""

from collections.abc import Callable

from promptdial.core.errors import Declined, RunStopped, counted
from promptdial.core.progress import Progress
from promptdial.running.spending import Spend


class Consent:
    """Puts a cost to the user, and raises if they say no."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._is_given = False

    def ask_once(self, billed: Spend, follow_ups: Callable[[], Spend]) -> None:
        """The first yes holds for the whole command."""
        if billed.calls and not self._is_given:
            self.ask(billed, follow_ups())

    def ask(self, billed: Spend, follow_ups: Spend, up_to: bool = False) -> None:
        calls = counted(billed.calls, "call")
        question = f"Make up to {calls}" if up_to else f"Make {calls}"
        if follow_ups.calls:
            question += f" and up to {counted(follow_ups.calls, 'follow-up')}"
        money = billed.money + follow_ups.money
        if money:
            question += f", costing at most about {money:,.2f}"
        if not self._progress.confirm(f"{question}?"):
            if self._is_given:
                raise RunStopped("Nothing more was sent.")
            raise Declined("Nothing was sent.")
        self._is_given = True
