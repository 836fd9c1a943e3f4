"""Salted hashes of the other things that a person goes by, such as their name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from promptdial.store.database import Database


class Aliases:
    """They let a later import or a withdrawal find someone whose id was made up."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def owners(self) -> dict[str, list[str]]:
        """The people who go by each alias. Several may share a name."""
        owners = defaultdict(list)
        rows = self._database.rows("SELECT alias, person FROM aliases ORDER BY person")
        for alias, person in rows:
            owners[alias].append(person)
        return dict(owners)

    def replace(self, people: set[str], aliases: Mapping[str, Iterable[str]]) -> None:
        """Forgets the aliases of these people, and keeps the new ones, by person."""
        with self._database.transaction():
            self._database.each(
                "DELETE FROM aliases WHERE person = ?",
                [(person,) for person in people],
            )
            self._database.each(
                "INSERT OR IGNORE INTO aliases VALUES (?, ?)",
                [(alias, person) for person in aliases for alias in aliases[person]],
            )
