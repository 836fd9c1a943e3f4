"""Models' answers, each committed as it arrives."""

import hashlib
import json
import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from promptdial.core.calls import Answer, CallSettings, Channel, Status
from promptdial.store.database import Database

_KEY_BYTES = 16
_STAMP_MODULUS = 2**31 - 1  # so that no sum overflows
_WILDCARD = re.compile("[%_!]")

_KEEP = """
    INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (key) DO UPDATE SET
        status = excluded.status,
        text = excluded.text,
        tokens_in = excluded.tokens_in,
        tokens_out = excluded.tokens_out,
        likelihoods = excluded.likelihoods,
        asked_at = excluded.asked_at,
        channel = excluded.channel,
        conversation = excluded.conversation,
        command = excluded.command
    WHERE status = 'failed'
"""


def answer_key(
    fingerprint: str,
    settings: CallSettings,
    text: str,
    person: str,
    repeat: int,
    epoch: int,
    context: Sequence[object] = (),
) -> bytes:
    """What an answer is stored under: a hash of all that sets a call apart.

    It is part of the store's format, and changing it would orphan every stored answer.
    `context`, such as a conversation's earlier turns, counts only if there is any.
    """
    parts = f"{fingerprint}\0{settings.signature}\0{person}\0{repeat}\0{epoch}\0{text}"
    if context:
        parts = f"{json.dumps(context)}\0{parts}"
    encoded = parts.encode("utf-8", "replace")
    return hashlib.sha256(encoded).digest()[:_KEY_BYTES]


class Asked(NamedTuple):
    """When an answer was asked for."""

    at: int | None  # in seconds since 1970; None if it was stored in format 1
    command: int


class Answers:
    """Every answer that has arrived, by its key, so that no call is paid for twice.

    These methods run once for each answer of a study, so each is a single statement.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        # Marks the answers that arrive while the store is open. Their times would not
        # do, as a model can change in the second between two commands.
        self.command = time.time_ns()

    def __contains__(self, key: bytes) -> bool:
        return bool(self._database.rows("SELECT 1 FROM answers WHERE key = ?", key))

    def status(self, key: bytes) -> Status | None:
        """How the call with this key ended, or None if its answer has not arrived."""
        rows = self._database.rows("SELECT status FROM answers WHERE key = ?", key)
        return Status(rows[0][0]) if rows else None

    def asked(self, key: bytes) -> Asked | None:
        """When the answer with this key was asked for; None if it has not arrived."""
        query = "SELECT asked_at, command FROM answers WHERE key = ?"
        rows = self._database.rows(query, key)
        return Asked._make(rows[0]) if rows else None

    def has_earlier(self) -> bool:
        """Whether any answer comes from another command than this one."""
        query = "SELECT 1 FROM answers WHERE command != ? LIMIT 1"
        return bool(self._database.rows(query, self.command))

    def has_from(self, command: int, but_for: str) -> bool:
        """Whether that command got any answer, besides those for the one person."""
        query = "SELECT 1 FROM answers WHERE command = ? AND person != ? LIMIT 1"
        return bool(self._database.rows(query, command, but_for))

    def is_empty(self) -> bool:
        return not self._database.rows("SELECT 1 FROM answers LIMIT 1")

    def stamps(self) -> dict[str, int]:
        """For each person, a number that changes whenever their answers do."""
        query = "SELECT person, sum(1 + command % ?) FROM answers GROUP BY person"
        return dict(self._database.rows(query, _STAMP_MODULUS))

    def keys_with(self, words: str) -> bytes:
        """The keys, end to end, of the replies and errors that hold these words.

        SQLite ignores the case of ASCII letters alone. Others are found as given,
        in small letters, in capitals, and with a capital first.
        """
        forms = {words}
        if not words.isascii():
            forms |= {words.lower(), words.upper(), words.capitalize(), words.title()}
        patterns = ["%" + _WILDCARD.sub(r"!\g<0>", form) + "%" for form in forms]
        any_form = " OR ".join(["text LIKE ? ESCAPE '!'"] * len(patterns))
        # A row for each would take several times the memory and the time.
        query = f"SELECT group_concat(hex(key), '') FROM answers WHERE {any_form}"
        return bytes.fromhex(self._database.value(query, *patterns) or "")

    def get(self, key: bytes) -> Answer | None:
        """The answer with this key, or None if it has not arrived."""
        rows = self._database.rows(
            "SELECT text, status, tokens_in, tokens_out, "
            "likelihoods, channel, conversation "
            "FROM answers WHERE key = ?",
            key,
        )
        if not rows:
            return None

        text, status, tokens_in, tokens_out, likelihoods, channel, conversation = rows[
            0
        ]
        if status == Status.FAILED:  # so that nothing takes the error for a reply
            return Answer(status=Status.FAILED, error=text)
        logprobs, lengths = json.loads(likelihoods) if likelihoods else ((), ())
        # Keywords would make each of these records slower to build.
        return Answer(
            text,
            Status(status),
            tokens_in,
            tokens_out,
            tuple(logprobs),
            tuple(lengths),
            Channel(channel),
            conversation,
        )

    def keep(self, key: bytes, person: str, task: str, answer: Answer) -> None:
        """Stores an answer, unless its key has one already that did not fail.

        It is deleted if `person` withdraws.
        """
        text = answer.text
        if not text.isascii():
            # A server's JSON can hold half of a surrogate pair, which SQLite refuses.
            text = text.encode("utf-8", "replace").decode()

        likelihoods = None
        if answer.logprobs:
            likelihoods = json.dumps([answer.logprobs, answer.lengths])

        self._database.rows(
            _KEEP,
            key,
            person,
            task,
            answer.status.value,
            text,
            answer.tokens_in,
            answer.tokens_out,
            likelihoods,
            int(time.time()),
            answer.channel.value,
            answer.conversation,
            self.command,
        )
