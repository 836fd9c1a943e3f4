"""The store's parts, and the lock that keeps two runs apart."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from promptdial.core.errors import StudyInUse
from promptdial.store.aliases import Aliases
from promptdial.store.answers import Answers
from promptdial.store.batches import Batches
from promptdial.store.contributions import Contributions
from promptdial.store.database import Database
from promptdial.store.decisions import Decisions
from promptdial.store.drafts import Drafts
from promptdial.store.epochs import Epochs
from promptdial.store.imports import Imports
from promptdial.store.outputs import Outputs
from promptdial.store.participants import Participants
from promptdial.store.view_cache import ViewCache
from promptdial.store.visits import Visits

_RECALLS_FACT = "recalls of the lock"
_SECONDS_TO_WAIT_FOR_RECALL = 15


class Store:
    """Everything that a study keeps between commands, in one SQLite file.

    It has an attribute for each kind of thing that is kept.
    """

    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        self.aliases = Aliases(self.database)
        self.answers = Answers(self.database)
        self.batches = Batches(self.database)
        self.contributions = Contributions(self.database)
        self.decisions = Decisions(self.database)
        self.drafts = Drafts(self.database)
        self.epochs = Epochs(self.database)
        self.imports = Imports(self.database)
        self.outputs = Outputs(self.database)
        self.participants = Participants(self.database)
        self.view_cache = ViewCache(self.database)
        self.visits = Visits(self.database)
        self._lock = FileLock(f"{path}-lock", timeout=0)
        # Whoever has only borrowed the lock holds this one too.
        self._loan = FileLock(f"{path}-loan", timeout=0)

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """Keeps other processes from running the study, or fails if one already is.

        Whatever calls models or withdraws people holds this lock. The system frees it
        if the process dies. If it is only borrowed, it is recalled.
        """
        seconds_to_wait = self._recall()
        with self._holding(self._lock, seconds_to_wait):
            yield

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Like `exclusively`, for work that should make way for any other.

        The borrower must watch `recalls`, and let go as soon as their number changes.
        """
        with self._holding(self._loan), self._holding(self._lock):
            yield

    def recalls(self) -> int:
        """How often a borrower has been told to let go of the lock."""
        return int(self.database.fact(_RECALLS_FACT, 0))

    def _recall(self) -> float:
        """Tells any borrower to let go, and returns how many seconds to allow it."""
        if not Path(self._loan.lock_file).exists():  # trying the lock would make it
            return 0
        try:
            with self._loan:
                return 0
        except Timeout:
            self.database.set_fact(_RECALLS_FACT, self.recalls() + 1)
            return _SECONDS_TO_WAIT_FOR_RECALL

    @contextmanager
    def _holding(self, lock: FileLock, seconds_to_wait: float = 0) -> Iterator[None]:
        try:
            lock.acquire(timeout=seconds_to_wait)
        except Timeout:
            raise StudyInUse(
                "Another PromptDial process is already running this study "
                f"({self.database.path}). "
                "Wait for it to end, then run the same command."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def close(self) -> None:
        self.database.close()
