"""What participants have entered on a page of the survey, and not yet handed in.

Only the survey reads these rows, so a draft is never run or exported.
"""

from typing import NamedTuple

from promptdial.store.database import Database
from promptdial.store.visits import Visit


class Draft(NamedTuple):
    """The state of one page's form."""

    text: str | None = None  # None if nothing has been entered since it was handed in
    revision: int = 0  # rises with each change
    pasted: int = 0  # characters, so far
    seconds: float = 0.0  # on the page, so far


class Drafts:
    """One draft for each participant and page."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, visit: Visit, page: str) -> Draft:
        rows = self._database.rows(
            "SELECT text, revision, pasted, seconds FROM drafts "
            "WHERE person = ? AND page = ? AND visit = ?",
            visit.person,
            page,
            _owner(visit),
        )
        return Draft._make(rows[0]) if rows else Draft()

    def keep_if_newest(self, visit: Visit, page: str, draft: Draft) -> bool:
        """Stores a draft that was sent in the background, unless it was overtaken."""
        with self._database.transaction():
            if draft.revision < self.of(visit, page).revision:
                return False
            self._put(visit, page, draft)
            return True

    def keep(self, visit: Visit, page: str, draft: Draft) -> None:
        """Stores what a button sent. That overtakes all that is still on its way."""
        with self._database.transaction():
            newest = max(draft.revision, self.of(visit, page).revision)
            self._put(visit, page, draft._replace(revision=newest + 1))

    def _put(self, visit: Visit, page: str, draft: Draft) -> None:
        # The person may have withdrawn, or finished, since the request began.
        self._database.rows(
            "INSERT OR REPLACE INTO drafts SELECT person, ?, ?, ?, ?, ?, ? "
            "FROM participants WHERE person = ? AND finished_at IS NULL",
            page,
            _owner(visit),
            *draft,
            visit.person,
        )


def _owner(visit: Visit) -> str:
    """Trusted visits share their drafts. Any other has drafts of its own."""
    return "" if visit.trusted else visit.id
