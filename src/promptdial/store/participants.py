"""The survey's own records: consent, browser visits and screening signals."""

import hashlib
import secrets
from typing import NamedTuple

from promptdial.core.records import Membership, Prompt
from promptdial.store.contributions import SURVEY, Contributions
from promptdial.store.database import Database
from promptdial.store.decisions import now


class Visit(NamedTuple):
    id: str
    person: str
    trusted: bool  # whether it may see what the person wrote in other visits
    finished: bool


class Signal(NamedTuple):
    pasted: int  # characters
    seconds: float


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Participants:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._contributions = Contributions(database)

    def visit(self, token: str) -> Visit | None:
        query = (
            "SELECT token, person, trusted, finished_at FROM visits JOIN participants USING (person) WHERE token = ?"
        )
        for visit, person, trusted, finished in self._database.rows(query, _hashed(token)):
            return Visit(visit, person, bool(trusted), finished is not None)
        return None

    def person_of(self, platform_id: str) -> str | None:
        found = self._database.rows("SELECT person FROM platform_ids WHERE platform_id = ?", platform_id)
        return str(found[0][0]) if found else None

    def enrol(self, token: str, consent: str, platform_id: str, submission: str) -> None:
        """A known platform id resumes. It alone is no secret, so only its submission id opens earlier answers."""
        database, secret = self._database, _hashed(submission) if submission else None
        with database.transaction():
            known = database.rows("SELECT person, submission FROM platform_ids WHERE platform_id = ?", platform_id)
            if known:
                person, trusted = known[0][0], secret is not None and secret == known[0][1]
            else:
                person, trusted = f"p{secrets.token_hex(5)}", True
                database.rows("INSERT INTO participants VALUES (?, ?, ?, NULL)", person, consent, now())
                if platform_id:
                    database.rows("INSERT INTO platform_ids VALUES (?, ?, ?)", platform_id, person, secret)
            database.rows("INSERT OR REPLACE INTO visits VALUES (?, ?, ?)", _hashed(token), person, trusted)

    def written(self, visit: Visit) -> dict[str, str | None]:
        """The answer to each task done so far; None for one that this visit may not see."""
        query = "SELECT task, text, visit FROM prompts JOIN signals USING (person, task) WHERE person = ?"
        rows = self._database.rows(query, visit.person)
        return {task: text if visit.trusted or author == visit.id else None for task, text, author in rows}

    def save(self, visit: Visit, task: str, text: str, signal: Signal) -> None:
        with self._database.transaction():
            self._contributions.add([Prompt(visit.person, task, text, SURVEY)], [])
            self._database.rows(
                "INSERT INTO signals VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET visit = excluded.visit, "
                "pasted = pasted + excluded.pasted, seconds = seconds + excluded.seconds",
                *(visit.person, task, visit.id, *signal),
            )

    def finish(self, person: str, labels: dict[str, str]) -> None:
        with self._database.transaction():
            self._contributions.add([], [Membership(person, name, label, SURVEY) for name, label in labels.items()])
            self._database.rows("UPDATE participants SET finished_at = ? WHERE person = ?", now(), person)

    def signals(self) -> dict[tuple[str, str], Signal]:
        rows = self._database.rows("SELECT person, task, pasted, seconds FROM signals")
        return {(person, task): Signal(pasted, seconds) for person, task, pasted, seconds in rows}

    def started_and_finished(self) -> tuple[int, int]:
        started, finished = self._database.rows("SELECT count(*), count(finished_at) FROM participants")[0]
        return started, finished
