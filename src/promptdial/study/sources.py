"""Joining what the store holds about people with what the study's tables say."""

from collections import defaultdict
from dataclasses import replace

from promptdial.core.ids import IdJoin, lookalikes_in, plain_form
from promptdial.core.records import Membership, Prompt
from promptdial.store import Store
from promptdial.study.joining import account_of_join, ids_in, with_our_ids
from promptdial.study.named_files import NamedFiles
from promptdial.study.returners import returners


class Sources:
    """Every prompt and membership that was given, the stored ones first.

    A table may know someone by their id on a recruitment platform, where the store has
    a pseudonym, or may spell their id in another way. Here everyone goes by the id of
    their prompts, under which their answers are stored.
    """

    def __init__(self, files: NamedFiles, store: Store) -> None:
        self._store = store
        self._stored = store.contributions
        self._pseudonyms = self._stored.pseudonyms()
        self._files = files
        self.account = store.imports.account()

        stored_prompts = self._stored.prompts()
        self.prompts = stored_prompts + self._prompts_in_file()
        self._writers = {prompt.person for prompt in self.prompts}
        self._sources_of_prompts = {prompt.source for prompt in stored_prompts}

        self._stored_rows = self._stored.memberships()
        self._listed_by_source: dict[str, set[str]] = defaultdict(set)
        for row in self._stored_rows:
            self._listed_by_source[row.source].add(row.person)
        # The ids in each table, as it writes them.
        self._tables = [self._writers, *self._listed_by_source.values()]
        self._tables += map(ids_in, files.present)

        if files.people:
            join = self._joined(ids_in(files.people))
            self._files = files._replace(people=with_our_ids(files.people, join))
        self.memberships = self._stored_memberships() + self._memberships_in_file()
        # Those who withdrew, revoked their consent, or never took part after all.
        self.departed = self._all_departed()

    def remaining_prompts(self) -> list[Prompt]:
        """The prompts of those who have not departed."""
        return [prompt for prompt in self.prompts if prompt.person not in self.departed]

    def remaining_memberships(self) -> list[Membership]:
        """The memberships of those who have not departed."""
        remaining = []
        for membership in self.memberships:
            if membership.person not in self.departed:
                remaining.append(membership)
        return remaining

    def notes_on_revoked_consent(self) -> list[str]:
        """Names those who revoked their consent, and who are yet to be erased."""
        revoked: list[str] = []
        for file in self._files.present:
            revoked += file.revoked
        notes = []
        for person in sorted(revoked):
            if self._stored.rows_about(self._stored_name(person)):
                notes.append(
                    f"'{person}' revoked consent but is still in the store. "
                    "Erase them with `promptdial withdraw`."
                )
        return notes

    def other_spellings(self, person: str) -> set[str]:
        """The other ids under which the tables or the store hold this person."""
        plain = plain_form(person)
        known = self._stored.everyone().union(*self._tables, self._pseudonyms)
        spellings = {other for other in known if plain_form(other) == plain}
        if any(spellings & lookalikes_in(table) for table in self._tables):
            return set()  # they are different people
        return set(map(self._stored_name, spellings)) - {person}

    def _stored_name(self, person: str) -> str:
        return self._pseudonyms.get(person, person)

    def _join(self, ids: set[str]) -> IdJoin:
        return IdJoin.of(ids, self._writers | self._pseudonyms.keys())

    def _joined(self, ids: set[str]) -> IdJoin:
        """Joins one table of people to the prompts, and accounts for that."""
        join = self._join(ids)
        # Two waves of a study may each have a table, and their own way with ids.
        listed_elsewhere = [
            listed for listed in self._tables_of_people() if listed != ids
        ]
        join = replace(join, ambiguous=join.ambiguous.difference(*listed_elsewhere))
        self.account += account_of_join(join, "the people", "the prompts")
        return join

    def _tables_of_people(self) -> list[set[str]]:
        in_file = {membership.person for membership in self._files.memberships}
        if self._files.people:
            in_file = ids_in(self._files.people)
        return [in_file, *self._listed_by_source.values()]

    def _prompts_in_file(self) -> list[Prompt]:
        if not self._files.prompts:
            return []
        return [
            replace(prompt, person=self._stored_name(prompt.person))
            for prompt in self._files.prompts.prompts
        ]

    def _stored_memberships(self) -> list[Membership]:
        joins = {}
        for source, ids in self._listed_by_source.items():
            # A file that gave prompts too has their ids already.
            if source not in self._sources_of_prompts:
                joins[source] = self._joined(ids)

        memberships = []
        for row in self._stored_rows:
            if row.source in joins:
                person = self._stored_name(joins[row.source].ours(row.person))
                row = row._replace(person=person)
            memberships.append(row)
        return memberships

    def _memberships_in_file(self) -> list[Membership]:
        return [
            membership._replace(person=self._stored_name(membership.person))
            for membership in self._files.memberships
        ]

    def _all_departed(self) -> set[str]:
        absent = self._stored.absent()
        join = self._join(absent.union(*self._listed_by_source.values()))
        departed = set(map(join.ours, absent))
        for file in self._files.present:
            departed |= file.revoked | file.absent | returners(self._store, file)
        departed |= self._stored.withdrawn_among(*self._tables)
        return departed | set(map(self._stored_name, departed))
