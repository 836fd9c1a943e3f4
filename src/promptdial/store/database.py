"""The connection to a store's file.

It opens and upgrades the file, runs transactions, and puts SQLite's failures in plain
words.
"""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from promptdial.core.errors import PromptDialError, RunStopped
from promptdial.core.machine import FREE_SOME_SPACE
from promptdial.store.schema import APPLICATION_ID, MIGRATIONS

_SECONDS_TO_WAIT_FOR_LOCK = 30
_SETTINGS = (
    # Others can read while a run writes.
    "PRAGMA journal_mode = WAL",
    # A commit outlives the process, without waiting for the disk.
    "PRAGMA synchronous = NORMAL",
    # Deleted rows are overwritten.
    "PRAGMA secure_delete = ON",
    # A negative size is in KiB.
    "PRAGMA cache_size = -32000",
)

_PRIMARY_CODE_BITS = 0xFF  # the higher bits of an error code only add detail
_FULL_OR_FAILING = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_IN_USE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_NOT_WRITABLE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)


def timestamp() -> str:
    """The present moment as the store writes it: ISO 8601 in UTC, to the second."""
    return datetime.now(UTC).isoformat(timespec="seconds")


class Database:
    """A store's SQLite file, which is created or upgraded on opening.

    It is safe to share between threads. Each statement outside a `transaction` commits
    at once. Every failure is raised as a `PromptDialError` that says what to do.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._thread_lock = threading.RLock()
        try:
            self._connection = sqlite3.connect(
                path,
                timeout=_SECONDS_TO_WAIT_FOR_LOCK,
                isolation_level=None,
                check_same_thread=False,
            )
        except sqlite3.Error as error:
            raise self._explained(error) from error
        try:
            self._prepare()
        except PromptDialError:
            self.close()
            raise

    def rows(self, statement: str, *values: object) -> list[Any]:
        """Runs a statement with values for its question marks, and returns any rows."""
        with self._thread_lock:
            try:
                return self._connection.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise self._explained(error) from error

    def column(self, statement: str, *values: object) -> list[Any]:
        """The first value of each row that a statement gives."""
        return [row[0] for row in self.rows(statement, *values)]

    def value(self, statement: str, *values: object) -> Any:
        """The first value of a statement's first row, or None if it gives no row."""
        rows = self.rows(statement, *values)
        if not rows:
            return None
        return rows[0][0]

    def each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        """Runs a statement once for each row of values, in one transaction."""
        with self.transaction():
            for row in rows:
                self.rows(statement, *row)

    @contextmanager
    def transaction(self, mode: str = "IMMEDIATE") -> Iterator[None]:
        """Commits all of the statements inside it, or none if an error escapes.

        Inside another transaction, it joins that one.
        """
        with self._thread_lock:
            if self._connection.in_transaction:
                yield
                return
            self.rows(f"BEGIN {mode}")
            try:
                yield
                self.rows("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self._connection.rollback()

    def fact(self, name: str, default: Any = None) -> Any:
        """A small value that is kept between runs, such as a model's pace.

        It is `default` if it was never set.
        """
        stored = self.value("SELECT value FROM facts WHERE name = ?", name)
        if stored is None:
            return default
        return json.loads(stored)

    def set_fact(self, name: str, value: object) -> None:
        """Keeps a value for `fact`. It may be anything that JSON can hold."""
        self.rows(
            "INSERT OR REPLACE INTO facts VALUES (?, ?)",
            name,
            json.dumps(value),
        )

    def version(self) -> int:
        """A number that changes whenever another process has written to the store."""
        return int(self.value("PRAGMA data_version"))

    def close(self) -> None:
        with self._thread_lock:
            self._connection.close()

    def _prepare(self) -> None:
        # The check comes first, as the settings would alter a file that is not ours.
        with self.transaction("DEFERRED"):
            version = self._checked_version()
        for setting in _SETTINGS:
            self.rows(setting)
        if version < len(MIGRATIONS):
            self._upgrade()

    def _checked_version(self) -> int:
        """The file's format, which is 0 for a new file.

        A newer format is refused, and so is another program's file.
        """
        version = int(self.value("PRAGMA user_version"))
        if version > len(MIGRATIONS):
            raise PromptDialError(
                f"{self.path} has format {version}, from a newer PromptDial; "
                f"this one reads up to format {len(MIGRATIONS)}. "
                "Upgrade PromptDial. The store was not changed."
            )
        has_tables = bool(self.rows("SELECT 1 FROM sqlite_master"))
        if has_tables and self.value("PRAGMA application_id") != APPLICATION_ID:
            raise PromptDialError(
                f"{self.path} is some other program's database. "
                "Move it, or rename the study file."
            )
        return version

    def _upgrade(self) -> None:
        with self.transaction():
            # Another process may have upgraded it while this one waited for the lock.
            version = self._checked_version()
            for script in MIGRATIONS[version:]:
                # `executescript` would commit, so a crash could leave half a format.
                for statement in script.split(";"):
                    self.rows(statement)
            self.rows(f"PRAGMA application_id = {APPLICATION_ID}")
            self.rows(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _explained(self, error: sqlite3.Error) -> PromptDialError:
        """The error to show the user for one of SQLite's."""
        code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE_BITS
        if code in _FULL_OR_FAILING:
            problem = f"Cannot write to {self.path} ({error})."
            return RunStopped(f"{problem} {FREE_SOME_SPACE}")
        if code in _IN_USE:
            return PromptDialError(
                f"{self.path} is in use by another program. Close that, and try again."
            )
        if code in _NOT_WRITABLE:
            return PromptDialError(
                f"Cannot open {self.path} for writing. "
                "Copy the study to a folder you can write to."
            )
        return PromptDialError(
            f"The store {self.path} is damaged ({error}); it was left as it is. "
            "Restore a backup, or move it aside to start afresh. "
            "docs/stored-files.md says how to rescue what is intact."
        )
