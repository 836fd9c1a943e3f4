"""Screening flags, reviewers' decisions, and people's marks for checking the judge."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from promptdial.core.records import Prompt
from promptdial.store.database import Database


class Review(NamedTuple):
    reviewer: str
    accepted: bool
    reason: str


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Decisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def flags(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for prompt, reason in self._database.rows("SELECT prompt, reason FROM flags ORDER BY rowid"):
            found[prompt].append(reason)
        return dict(found)

    def replace_flags(self, flags: Iterable[tuple[Prompt, str]]) -> None:
        with self._database.transaction():
            self._database.rows("DELETE FROM flags")
            rows = ((prompt.id, prompt.person, reason) for prompt, reason in flags)
            self._database.each("INSERT OR IGNORE INTO flags VALUES (?, ?, ?)", rows)

    def reviews(self) -> dict[str, list[Review]]:
        found = defaultdict(list)
        for prompt, reviewer, accepted, reason in self._database.rows(
            "SELECT prompt, reviewer, accepted, reason FROM reviews ORDER BY rowid"
        ):
            found[prompt].append(Review(reviewer, bool(accepted), reason))
        return dict(found)

    def review(self, prompt: Prompt, review: Review) -> None:
        values = (prompt.id, review.reviewer, prompt.person, review.accepted, review.reason, now())
        self._database.rows("INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?, ?, ?)", *values)

    def undo(self, reviewer: str) -> str | None:
        """Takes back the reviewer's latest decision, and returns its prompt's id."""
        latest = "SELECT max(rowid) FROM reviews WHERE reviewer = ?"
        undone = self._database.rows(f"DELETE FROM reviews WHERE rowid = ({latest}) RETURNING prompt", reviewer)
        return str(undone[0][0]) if undone else None

    def marks(self) -> dict[str, float]:
        return dict(self._database.rows("SELECT answer, mark FROM marks"))

    def add_marks(self, marks: Iterable[tuple[str, str, float]]) -> None:
        self._database.each("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", marks)
