"""What was decided about prompts and answers.

That is screening flags, reviews, and people's marks for checking the judge.
"""

from collections.abc import Iterable
from typing import NamedTuple

from promptdial.core.records import Prompt
from promptdial.store.database import Database, timestamp


class ScreeningFlag(NamedTuple):
    """One reason for a reviewer to look at a prompt."""

    prompt: Prompt
    reason: str


class Review(NamedTuple):
    """One reviewer's decision on one prompt."""

    reviewer: str
    accepted: bool
    reason: str


class HumanMark(NamedTuple):
    """The mark that a person gave to an answer which the judge also marked."""

    answer: str  # its id on the marking sheet
    # Who wrote the prompt, and not who marked. The mark is deleted if they withdraw.
    person: str
    mark: float  # from 0 to 1


class Decisions:
    """Flags and reviews of prompts, and people's marks for answers.

    Flags and reviews go by the id of their prompt, so an edited prompt starts with
    none.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def flags(self) -> dict[str, list[str]]:
        """The reasons why the latest screening flagged each prompt."""
        rows = self._database.rows("SELECT prompt, reason FROM flags ORDER BY rowid")
        reasons: dict[str, list[str]] = {}
        for prompt_id, reason in rows:
            reasons.setdefault(prompt_id, []).append(reason)
        return reasons

    def replace_flags(self, flags: Iterable[ScreeningFlag]) -> None:
        """Stores a screening's flags in place of all earlier ones.

        Each has the fields of `ScreeningFlag`.
        """
        with self._database.transaction():
            self._database.rows("DELETE FROM flags")
            for flag in flags:
                self._database.rows(
                    "INSERT OR IGNORE INTO flags VALUES (?, ?, ?)",
                    flag.prompt.id,
                    flag.prompt.person,
                    flag.reason,
                )

    def reviews(self) -> dict[str, list[Review]]:
        """Each reviewed prompt's reviews, oldest first."""
        rows = self._database.rows(
            "SELECT prompt, reviewer, accepted, reason FROM reviews ORDER BY rowid"
        )
        reviews: dict[str, list[Review]] = {}
        for prompt_id, reviewer, accepted, reason in rows:
            review = Review(reviewer=reviewer, accepted=bool(accepted), reason=reason)
            reviews.setdefault(prompt_id, []).append(review)
        return reviews

    def review(self, prompt: Prompt, review: Review) -> None:
        """Stores a review, in place of its reviewer's earlier one of this prompt."""
        self._database.rows(
            "INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?, ?, ?)",
            prompt.id,
            review.reviewer,
            prompt.person,
            review.accepted,
            review.reason,
            timestamp(),
        )

    def reviews_by(self, reviewer: str) -> dict[str, Review]:
        """One reviewer's reviews, by the id of the prompt, oldest first."""
        rows = self._database.rows(
            "SELECT prompt, accepted, reason FROM reviews "
            "WHERE reviewer = ? ORDER BY rowid",
            reviewer,
        )
        reviews = {}
        for prompt_id, accepted, reason in rows:
            reviews[prompt_id] = Review(reviewer, bool(accepted), reason)
        return reviews

    def undo(self, prompt: Prompt, reviewer: str) -> None:
        """Takes back the reviewer's review of this prompt."""
        self._database.rows(
            "DELETE FROM reviews WHERE prompt = ? AND reviewer = ?",
            prompt.id,
            reviewer,
        )

    def marks(self) -> dict[str, float]:
        """People's marks, by the id of the answer."""
        rows = self._database.rows("SELECT answer, mark FROM marks")
        return dict(rows)

    def writers_of_marked(self) -> dict[str, str]:
        """Who wrote the prompt behind each marked answer, by the id of the answer."""
        rows = self._database.rows("SELECT answer, person FROM marks")
        return dict(rows)

    def add_marks(self, marks: Iterable[HumanMark]) -> None:
        """Stores marks, in place of any earlier ones for the same answers.

        Each has the fields of `HumanMark`.
        """
        self._database.each(
            "INSERT OR REPLACE INTO marks VALUES (?, ?, ?)",
            marks,
        )
