"""The store's parts, and the lock that keeps two runs apart."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from promptdial.core.errors import StudyInUse
from promptdial.store.answers import Answers
from promptdial.store.batches import Batches
from promptdial.store.contributions import Contributions
from promptdial.store.database import Database
from promptdial.store.decisions import Decisions
from promptdial.store.epochs import Epochs
from promptdial.store.imports import Imports
from promptdial.store.outputs import Outputs
from promptdial.store.participants import Participants


class Store:
    """Everything that a study keeps between commands, in one SQLite file.

    It has an attribute for each kind of thing that is kept.
    """

    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        self.answers = Answers(self.database)
        self.batches = Batches(self.database)
        self.contributions = Contributions(self.database)
        self.decisions = Decisions(self.database)
        self.epochs = Epochs(self.database)
        self.imports = Imports(self.database)
        self.outputs = Outputs(self.database)
        self.participants = Participants(self.database)
        self._lock = FileLock(f"{path}-lock", timeout=0)

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """Keeps other processes from running the study, or fails if one already is.

        Whatever calls models or withdraws people holds this lock. The system frees it
        if the process dies.
        """
        try:
            self._lock.acquire()
        except Timeout:
            raise StudyInUse(
                "Another PromptDial process is already running this study "
                f"({self.database.path}). "
                "Wait for it to end, then run the same command."
            ) from None
        try:
            yield
        finally:
            self._lock.release()

    def close(self) -> None:
        self.database.close()
