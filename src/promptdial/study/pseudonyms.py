"""The ids that a study keeps in place of people's names."""

from functools import cached_property

from promptdial.store import Store
from promptdial.tables.table import tidy

_PURPOSE = "name"  # stored ids depend on this word
_DIGITS = 12


class StudyPseudonyms:
    """Finds people by names that the store does not hold.

    It reads the store once, so make a new one after any change.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored = store.contributions

    @cached_property
    def _everyone(self) -> set[str]:
        return self._stored.everyone()

    @cached_property
    def _owners(self) -> dict[str, list[str]]:
        return self._store.aliases.owners()

    def hashed(self, name: str) -> str:
        """A salted hash of a name, in the form of an id. Case does not count."""
        return "n" + self._stored.disguise(tidy(name).casefold(), _PURPOSE)[:_DIGITS]

    def is_known(self, person: str) -> bool:
        """Whether the store holds anything under this id, or once did."""
        return person in self._everyone or self._stored.has_withdrawn(person)

    def people_called(self, name: str) -> list[str]:
        """The ids of those who go by a name, an e-mail address or an earlier id."""
        if self.is_known(name):  # paid answers may be stored under it
            return [name]
        hashed = self.hashed(name)
        if hashed in self._owners:
            return self._owners[hashed]
        return [hashed] if self.is_known(hashed) else []

    def _only_one_called(self, name: str) -> str | None:
        people = self.people_called(name)
        return people[0] if len(people) == 1 else None

    def for_name(self, name: str) -> str:
        """The id to keep in place of a name or an e-mail address."""
        return self._only_one_called(name) or self.hashed(name)

    def known_as(self, person: str) -> str:
        """The id under which the study already has someone, or else the one given."""
        return self._only_one_called(person) or person
