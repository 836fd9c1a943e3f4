"""How lower layers talk to the user without knowing about terminals."""


class Progress:
    """Says nothing. The command line passes a subclass that prints."""

    def note(self, message: str) -> None:
        """Something the user should know now."""

    def start(self, title: str, total: int) -> None:
        """A stretch of `total` steps begins."""

    def advance(self) -> None:
        """One step is done."""

    def finish(self) -> None:
        """The stretch is over."""

    def confirm(self, question: str) -> bool:
        """Asked before money or time is spent on a server."""
        return True
