"""The browsers in which participants are taking the survey."""

import hashlib
import time
from typing import NamedTuple

from promptdial.store.database import Database

_MOST_VISITS_OF_A_PERSON = 20
_SHORT_ID_DIGITS = 12


class Visit(NamedTuple):
    """One browser in which a participant has consented."""

    id: str  # the hash of the browser's token
    person: str
    trusted: bool  # whether it may see what the person wrote in other visits
    finished: bool  # whether the person has finished the survey, in any visit
    from_platform: bool  # whether the person has a recruitment platform's link
    remembered: bool  # whether they said that the device is their own
    idle_seconds: float  # since the browser's last request

    @property
    def short_id(self) -> str:
        """What the visit's pages call it."""
        return self.id[:_SHORT_ID_DIGITS]


def hashed(secret: str) -> str:
    """Hashes a secret, so that a copy of the store does not give it away."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Visits:
    """Which participant each browser's token stands for."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, token: str) -> Visit | None:
        """The visit of the browser with this token, or None if nobody consented."""
        visit_id = hashed(token)
        rows = self._database.rows(
            "SELECT person, trusted, remembered, seen_at, finished_at, "
            "person IN (SELECT person FROM platform_ids) "
            "FROM visits JOIN participants USING (person) WHERE token = ?",
            visit_id,
        )
        if not rows:
            return None
        person, trusted, remembered, seen_at, finished, has_link = rows[0]
        return Visit(
            id=visit_id,
            person=person,
            trusted=bool(trusted),
            finished=finished is not None,
            from_platform=bool(has_link),
            remembered=bool(remembered),
            idle_seconds=0.0 if seen_at is None else time.time() - seen_at,
        )

    def start(self, token: str, person: str, trusted: bool) -> None:
        """Lets a browser act for a person. Their oldest visits make room for it."""
        with self._database.transaction():
            self._database.rows(
                "INSERT OR REPLACE INTO visits (token, person, trusted, seen_at) "
                "VALUES (?, ?, ?, ?)",
                hashed(token),
                person,
                trusted,
                time.time(),
            )
            newest_first = self._database.column(
                "SELECT token FROM visits WHERE person = ? AND trusted = ? "
                "ORDER BY seen_at DESC",
                person,
                trusted,
            )
            for visit_id in newest_first[_MOST_VISITS_OF_A_PERSON:]:
                self.end(visit_id)

    def note_request(self, visit: Visit) -> None:
        self._database.rows(
            "UPDATE visits SET seen_at = ? WHERE token = ?",
            time.time(),
            visit.id,
        )

    def remember(self, visit: Visit) -> None:
        """Records that nobody else uses the visit's device."""
        self._database.rows(
            "UPDATE visits SET remembered = 1 WHERE token = ?",
            visit.id,
        )

    def end(self, visit_id: str) -> None:
        """Makes a token worthless. The drafts that only it could see go with it."""
        with self._database.transaction():
            self._database.rows("DELETE FROM visits WHERE token = ?", visit_id)
            self._database.rows("DELETE FROM drafts WHERE visit = ?", visit_id)
