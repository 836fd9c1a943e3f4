"""How lower layers talk to the user without knowing about terminals."""


class Progress:
    """Receives notes, progress and questions for the user, and shows none of them.

    The command line passes a subclass that prints.
    """

    def note(self, message: str) -> None:
        """Tells the user something that they should know now."""

    def start(self, title: str, total: int) -> None:
        """Begins a stretch of work that has `total` steps."""

    def advance(self) -> None:
        """Counts one step as done."""

    def finish(self) -> None:
        """Ends the stretch of work."""

    def confirm(self, question: str) -> bool:
        """Asks whether to go on, as before money is spent on a server."""
        return True
