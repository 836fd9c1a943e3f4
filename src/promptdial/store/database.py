"""The connection: opening, versions, transactions, and SQLite's failures in plain words."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from promptdial.core.errors import PromptDialError, RunStopped
from promptdial.store.schema import APPLICATION_ID, MIGRATIONS

_FULL_OR_FAILING = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


class Database:
    """Safe to share between threads. Each statement outside `transaction` commits at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._guard = threading.RLock()
        try:
            self._connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        except sqlite3.Error as error:
            raise self._explained(error) from error
        try:
            self._prepare()
        except PromptDialError:
            self.close()
            raise

    def _version(self) -> int:
        version = int(self.rows("PRAGMA user_version")[0][0])
        if version > len(MIGRATIONS):
            raise PromptDialError(
                f"{self.path} has format {version}, from a newer PromptDial; this one reads up to format "
                f"{len(MIGRATIONS)}. Upgrade PromptDial. The store was not changed."
            )
        if self.rows("SELECT 1 FROM sqlite_master") and self.rows("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise PromptDialError(f"{self.path} is some other program's database. Move it, or rename the study file.")
        return version

    def _prepare(self) -> None:
        with self.transaction("DEFERRED"):
            outdated = self._version() < len(MIGRATIONS)
        for setting in ("journal_mode = WAL", "synchronous = NORMAL", "secure_delete = ON", "cache_size = -32000"):
            self.rows(f"PRAGMA {setting}")
        if outdated:
            with self.transaction():
                for script in MIGRATIONS[self._version() :]:
                    for statement in script.split(";"):
                        self.rows(statement)
                self.rows(f"PRAGMA application_id = {APPLICATION_ID}")
                self.rows(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _explained(self, error: sqlite3.Error) -> PromptDialError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _FULL_OR_FAILING:
            return RunStopped(
                f"Cannot write to {self.path} ({error}). Free some disk space and run the same command: "
                "everything stored so far is safe."
            )
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return PromptDialError(f"{self.path} is in use by another program. Close that, and try again.")
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
            return PromptDialError(f"Cannot open {self.path} for writing. Copy the study to a folder you can write to.")
        return PromptDialError(
            f"The store {self.path} is damaged ({error}); it was left as it is. Restore a backup, or move it aside to "
            "start afresh. docs/study-file.md says how to rescue what is intact."
        )

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self._guard:
            try:
                return self._connection.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise self._explained(error) from error

    def each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            for row in rows:
                self.rows(statement, *row)

    @contextmanager
    def transaction(self, mode: str = "IMMEDIATE") -> Iterator[None]:
        with self._guard:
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
        found = self.rows("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(found[0][0]) if found else default

    def set_fact(self, name: str, value: object) -> None:
        self.rows("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def close(self) -> None:
        with self._guard:
            self._connection.close()
