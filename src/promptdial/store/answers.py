"""Models' answers, each committed as it arrives, and the batches of requests that are away at a provider."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

from promptdial.core.calls import Answer, CallSettings, Request, Status
from promptdial.store.database import Database


def answer_key(fingerprint: str, settings: CallSettings, text: str, person: str, repeat: int, epoch: int) -> bytes:
    """What an answer is stored under: a hash of everything that makes a call a different call.

    It is part of the store's format, and changing it would orphan every stored answer.
    """
    parts = f"{fingerprint}\0{settings.signature}\0{person}\0{repeat}\0{epoch}\0{text}"
    return hashlib.sha256(parts.encode("utf-8", "replace")).digest()[:16]


class Answers:
    """Every answer that has arrived, by its key, so that no call is paid for twice.

    These methods run once for each answer of a study, so each is a single statement.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def __contains__(self, key: bytes) -> bool:
        return bool(self._database.rows("SELECT 1 FROM answers WHERE key = ?", key))

    def get(self, key: bytes) -> Answer | None:
        """The answer with this key, or None if it has not arrived."""
        rows = self._database.rows(
            "SELECT text, status, tokens_in, tokens_out, likelihoods FROM answers WHERE key = ?",
            key,
        )
        if not rows:
            return None

        # Keywords would make each of these records slower to build.
        text, status, tokens_in, tokens_out, likelihoods = rows[0]
        if not likelihoods:
            return Answer(text, Status(status), tokens_in, tokens_out)
        logprobs, lengths = json.loads(likelihoods)
        return Answer(text, Status(status), tokens_in, tokens_out, tuple(logprobs), tuple(lengths))

    def keep(self, key: bytes, person: str, task: str, answer: Answer) -> None:
        """Stores an answer, unless its key has one already. It is deleted if `person` withdraws."""
        text = answer.text
        if not text.isascii():
            # A server's JSON can hold half of a surrogate pair, which SQLite refuses.
            text = text.encode("utf-8", "replace").decode()

        likelihoods = None
        if answer.logprobs:
            likelihoods = json.dumps([answer.logprobs, answer.lengths])

        self._database.rows(
            "INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            key,
            person,
            task,
            answer.status.value,
            text,
            answer.tokens_in,
            answer.tokens_out,
            likelihoods,
        )


class OpenBatch(NamedTuple):
    """A batch whose answers have not been collected, by the provider's ids."""

    file: str  # the uploaded file of requests
    batch: str | None  # None if the run ended between uploading the file and recording its batch


class RequestOwner(NamedTuple):
    """Whose prompt a request was made from."""

    person: str
    task: str


class Batches:
    """The batches that are away at a provider, and the keys of the requests in them.

    A batch goes by the id of its file of requests, which is known before the batch is paid for. So a run that is
    killed at any point can find its batch again, and does not pay for a second.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def __contains__(self, key: bytes) -> bool:
        """Whether the request with this key is in an open batch."""
        return bool(self._database.rows("SELECT 1 FROM batched WHERE key = ?", key))

    def open(self, model: str) -> list[OpenBatch]:
        """The open batches of the model with this fingerprint, oldest first."""
        rows = self._database.rows(
            "SELECT file, batch FROM batches WHERE model = ? ORDER BY rowid",
            model,
        )
        return [OpenBatch._make(row) for row in rows]

    def uploaded(self, model: str, file: str, requests: Sequence[Request]) -> None:
        """Opens a batch for a file of requests. Call it before asking the provider to run them."""
        with self._database.transaction():
            self._database.rows("INSERT INTO batches VALUES (?, ?, NULL)", file, model)
            for request in requests:
                self._database.rows(
                    "INSERT OR IGNORE INTO batched VALUES (?, ?, ?, ?)",
                    request.key,
                    file,
                    request.person,
                    request.task,
                )

    def started(self, file: str, batch: str) -> None:
        """Records the id of the batch that the provider made from a file."""
        self._database.rows("UPDATE batches SET batch = ? WHERE file = ?", batch, file)

    def owners(self, file: str) -> dict[bytes, RequestOwner]:
        """The owner of each request in a batch, by its key. The requests of people who withdrew are not there."""
        rows = self._database.rows("SELECT key, person, task FROM batched WHERE file = ?", file)
        owners = {}
        for key, person, task in rows:
            owners[key] = RequestOwner(person=person, task=task)
        return owners

    def close(self, file: str) -> None:
        """Forgets a batch, so that any of its requests that got no answer can be sent again."""
        with self._database.transaction():
            self._database.rows("DELETE FROM batched WHERE file = ?", file)
            self._database.rows("DELETE FROM batches WHERE file = ?", file)
