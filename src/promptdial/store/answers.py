"""Answers, each committed as it arrives, and batches that are away at a provider."""

import hashlib
import json
from collections.abc import Sequence

from promptdial.core.calls import Answer, CallSettings, Request, Status
from promptdial.store.database import Database


def answer_key(fingerprint: str, settings: CallSettings, text: str, person: str, repeat: int, epoch: int) -> bytes:
    """Part of the store's format: changing it would orphan every stored answer."""
    parts = f"{fingerprint}\0{settings.signature}\0{person}\0{repeat}\0{epoch}\0{text}"
    return hashlib.sha256(parts.encode("utf-8", "replace")).digest()[:16]


class Answers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def __contains__(self, key: bytes) -> bool:
        return bool(self._database.rows("SELECT 1 FROM answers WHERE key = ?", key))

    def get(self, key: bytes) -> Answer | None:
        query = "SELECT text, status, tokens_in, tokens_out, likelihoods FROM answers WHERE key = ?"
        for text, status, tokens_in, tokens_out, likelihoods in self._database.rows(query, key):
            logprobs, lengths = json.loads(likelihoods) if likelihoods else ((), ())
            return Answer(text, Status(status), tokens_in, tokens_out, tuple(logprobs), tuple(lengths))
        return None

    def keep(self, key: bytes, person: str, task: str, answer: Answer) -> None:
        likelihoods = json.dumps([answer.logprobs, answer.lengths]) if answer.logprobs else None
        text = answer.text if answer.text.isascii() else answer.text.encode("utf-8", "replace").decode()
        values = (key, person, task, answer.status.value, text, answer.tokens_in, answer.tokens_out, likelihoods)
        self._database.rows("INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *values)


class Batches:
    """A batch goes by its input file's id, which is known before the batch is paid for."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def __contains__(self, key: bytes) -> bool:
        return bool(self._database.rows("SELECT 1 FROM batched WHERE key = ?", key))

    def open(self, model: str) -> list[tuple[str, str | None]]:
        return self._database.rows("SELECT file, batch FROM batches WHERE model = ? ORDER BY rowid", model)

    def uploaded(self, model: str, file: str, requests: Sequence[Request]) -> None:
        with self._database.transaction():
            self._database.rows("INSERT INTO batches VALUES (?, ?, NULL)", file, model)
            rows = ((request.key, file, request.person, request.task) for request in requests)
            self._database.each("INSERT OR IGNORE INTO batched VALUES (?, ?, ?, ?)", rows)

    def started(self, file: str, batch: str) -> None:
        self._database.rows("UPDATE batches SET batch = ? WHERE file = ?", batch, file)

    def owners(self, file: str) -> dict[bytes, tuple[str, str]]:
        rows = self._database.rows("SELECT key, person, task FROM batched WHERE file = ?", file)
        return {key: (person, task) for key, person, task in rows}

    def close(self, file: str) -> None:
        with self._database.transaction():
            self._database.rows("DELETE FROM batched WHERE file = ?", file)
            self._database.rows("DELETE FROM batches WHERE file = ?", file)
