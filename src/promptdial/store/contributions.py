"""What people gave to the study, and how it is taken back when they withdraw."""

import hashlib
from collections.abc import Iterable, Set
from functools import cached_property
from typing import NamedTuple

from promptdial.core.errors import PromptDialError
from promptdial.core.ids import lookalikes_in, plain_form, usual_spellings
from promptdial.core.records import Membership, Prompt
from promptdial.core.scores import AuthorsScore
from promptdial.store.database import Database
from promptdial.store.view_cache import ViewCache

# The `source` of what PromptDial's survey collected. Other sources are imported files.
SURVEY = "the survey"

_WITHDRAWALS_FACT = "withdrawals"
_WITHDRAWAL_PURPOSE = "gone"  # stored hashes depend on this word
_ANY_SPELLING_PURPOSE = "gone in any spelling"  # and on these


class _Snapshot(NamedTuple):
    """All contributions at one moment, to tell whether an import changed anything."""

    prompts: set[Prompt]
    memberships: set[Membership]
    scores: list[AuthorsScore]


class Contributions:
    """People's prompts, groups and imported scores, and who is absent or withdrew."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def prompts(self) -> list[Prompt]:
        """The prompts that count, sorted by person and task.

        Those from the survey count only once their writer has finished it.
        """
        rows = self._database.rows(
            "SELECT person, task, text, source FROM prompts "
            "WHERE source != ? OR person IN "
            "(SELECT person FROM participants WHERE finished_at IS NOT NULL) "
            "ORDER BY person, task",
            SURVEY,
        )
        return [Prompt(*row) for row in rows]

    def memberships(self) -> list[Membership]:
        """Each person's group for each attribute, in the order they were stored."""
        rows = self._database.rows(
            "SELECT person, attribute, label, source FROM labels ORDER BY rowid"
        )
        return [Membership._make(row) for row in rows]

    def scores(self) -> list[AuthorsScore]:
        """The imported scores, sorted."""
        rows = self._database.rows(
            "SELECT person, model, task, dataset, metric, score FROM imported_scores "
            "ORDER BY person, model, task, dataset, metric"
        )
        return [AuthorsScore._make(row) for row in rows]

    def add(
        self,
        prompts: Iterable[Prompt],
        memberships: Iterable[Membership],
        scores: Iterable[AuthorsScore] = (),
    ) -> None:
        """Stores all of these or none, each in place of any earlier one."""
        with self._database.transaction():
            for prompt in prompts:
                self._database.rows(
                    "INSERT OR REPLACE INTO prompts VALUES (?, ?, ?, ?)",
                    prompt.person,
                    prompt.task,
                    prompt.text,
                    prompt.source,
                )
            self._database.each(
                "INSERT OR REPLACE INTO labels VALUES (?, ?, ?, ?)",
                memberships,
            )
            self._database.each(
                "INSERT OR REPLACE INTO imported_scores VALUES (?, ?, ?, ?, ?, ?)",
                scores,
            )

    def replace_source(
        self,
        source: str,
        people: set[str],
        prompts: list[Prompt],
        memberships: list[Membership],
        scores: Iterable[AuthorsScore],
    ) -> bool:
        """Replaces what one imported file says of these people.

        It returns whether that changed anything. A prompt or a group that another
        source has already given stays as that source gave it.
        """
        with self._database.transaction():
            before = self._snapshot()
            for person in people:
                self._database.rows(
                    "DELETE FROM prompts WHERE source = ? AND person = ?",
                    source,
                    person,
                )
                self._database.rows(
                    "DELETE FROM labels WHERE source = ? AND person = ?",
                    source,
                    person,
                )
            self.add(
                self._new_prompts(prompts),
                self._new_memberships(memberships),
                scores,
            )
            return self._snapshot() != before

    def _snapshot(self) -> _Snapshot:
        return _Snapshot(
            prompts=set(self.prompts()),
            memberships=set(self.memberships()),
            scores=self.scores(),
        )

    def _new_prompts(self, prompts: list[Prompt]) -> list[Prompt]:
        """Those whose person has no stored prompt for the task."""
        taken = {(stored.person, stored.task) for stored in self.prompts()}
        new = []
        for prompt in prompts:
            if (prompt.person, prompt.task) not in taken:
                new.append(prompt)
        return new

    def _new_memberships(self, memberships: list[Membership]) -> list[Membership]:
        """Those whose person has no stored group for the attribute."""
        taken = set()
        for stored in self.memberships():
            if stored.value:
                taken.add((stored.person, stored.attribute))
        new = []
        for membership in memberships:
            if (membership.person, membership.attribute) not in taken:
                new.append(membership)
        return new

    def set_aside(self, absent: set[str], present: set[str]) -> None:
        """Records who did not take part, by a recruitment platform's export.

        Those who are `present` in it are no longer set aside.
        """
        self._database.each(
            "DELETE FROM absent WHERE person = ?",
            [(person,) for person in present],
        )
        self._database.each(
            "INSERT OR IGNORE INTO absent VALUES (?)",
            [(person,) for person in absent],
        )

    def absent(self) -> set[str]:
        """The people who are set aside. What they gave is still stored."""
        people = self._database.column("SELECT person FROM absent")
        return set(people)

    def note_logged(self, people: Iterable[str]) -> None:
        """Records whose messages were drawn from a log, for a withdrawal to find."""
        self._database.each(
            "INSERT OR IGNORE INTO logged VALUES (?)",
            [(person,) for person in people],
        )

    def pseudonyms(self) -> dict[str, str]:
        """The person behind each id from a recruitment platform."""
        rows = self._database.rows("SELECT platform_id, person FROM platform_ids")
        return dict(rows)

    def disguise(self, name: str, purpose: str) -> str:
        """A stand-in for a name, which nobody can link to it without this store.

        Each purpose gets a different one.
        """
        salted = f"{self._salt}\0{purpose}\0{name}"
        return hashlib.sha256(salted.encode()).hexdigest()

    @cached_property
    def _salt(self) -> str:
        return str(self._database.fact("salt"))

    def has_withdrawn(self, person: str) -> bool:
        """Whether the person with this id, in the study or on a platform, withdrew."""
        rows = self._database.rows(
            "SELECT 1 FROM withdrawn WHERE person_hash = ?",
            self.disguise(person, _WITHDRAWAL_PURPOSE),
        )
        return bool(rows)

    def withdrawn_among(self, *tables: Set[str]) -> set[str]:
        """Those of the ids in some tables who withdrew, however they are spelt now.

        If `007` withdrew, then so did `7`, unless that is known to be someone else: a
        table lists both, or the withdrawal left their rows in the store.
        """
        hashes = set(self._database.column("SELECT person_hash FROM withdrawn"))
        if not hashes:
            return set()
        lookalikes = set[str]().union(*map(lookalikes_in, tables))

        withdrawn = set()
        for person in set[str]().union(*tables):
            if self.disguise(person, _WITHDRAWAL_PURPOSE) in hashes:
                withdrawn.add(person)
            elif hashes & self._hashes_of_spellings(person):
                is_someone_else = person in lookalikes or self.rows_about(person)
                if not is_someone_else:
                    withdrawn.add(person)
        return withdrawn

    def _hashes_of_spellings(self, person: str) -> set[str]:
        hashes = {self.disguise(plain_form(person), _ANY_SPELLING_PURPOSE)}
        # Release 1 kept a hash of the exact id alone.
        for spelling in usual_spellings(person):
            hashes.add(self.disguise(spelling, _WITHDRAWAL_PURPOSE))
        return hashes

    def everyone(self) -> set[str]:
        """Every id under which anything is stored."""
        people = set()
        for table in self._tables_about_people():
            people.update(self._database.column(f"SELECT DISTINCT person FROM {table}"))
        return people

    def withdrawn_count(self) -> int:
        """How many people have withdrawn.

        The stored hashes cannot say, since one person may have several ids.
        """
        return int(self._database.fact(_WITHDRAWALS_FACT, 0))

    def forget_attributes(self, people: set[str], attributes: list[str]) -> bool:
        """Erases these people's groups for these attributes, and says if any were."""
        unwanted = []
        for person, attribute, _, source in self.memberships():
            if person in people and attribute in attributes and source != SURVEY:
                unwanted.append((person, attribute))
        if not unwanted:
            return False
        query = "DELETE FROM labels WHERE person = ? AND attribute = ?"
        self._database.each(query, unwanted)
        self._erase_deleted_bytes()
        return True

    def rows_about(self, person: str) -> dict[str, int]:
        """How many rows a withdrawal would delete from each table that has any."""
        counts = {}
        for table in self._tables_about_people():
            count = self._database.value(
                f"SELECT count(*) FROM {table} WHERE person = ?",
                person,
            )
            if count:
                counts[table] = count
        return counts

    def withdraw(self, person: str, other_spellings: Iterable[str] = ()) -> None:
        """Deletes everything about a person, down to the bytes in the file.

        Only salted hashes of their ids stay, so that they are not imported or run
        again.
        """
        with self._database.transaction():
            if not self.has_withdrawn(person):
                withdrawals = self.withdrawn_count() + 1
                self._database.set_fact(_WITHDRAWALS_FACT, withdrawals)
            for spelling in (person, *other_spellings):
                self._delete(spelling)
        ViewCache(self._database).delete()
        self._erase_deleted_bytes()

    def keep_out(self, ids: Iterable[str]) -> None:
        """Counts these among the ids of people who withdrew."""
        for name in ids:
            self._database.rows(
                "INSERT OR IGNORE INTO withdrawn VALUES (?), (?)",
                self.disguise(name, _WITHDRAWAL_PURPOSE),
                self.disguise(plain_form(name), _ANY_SPELLING_PURPOSE),
            )

    def _delete(self, person: str) -> None:
        self.keep_out(self._ids_of(person))
        for table in self._tables_about_people():
            self._database.rows(f"DELETE FROM {table} WHERE person = ?", person)

    def _ids_of(self, person: str) -> list[str]:
        """The person's id in the study, any on recruitment platforms, and aliases."""
        query = "SELECT alias FROM aliases WHERE person = ?"
        ids = [person, *self._database.column(query, person)]
        for platform_id, pseudonym in self.pseudonyms().items():
            if pseudonym == person:
                ids.append(platform_id)
        return ids

    def _tables_about_people(self) -> list[str]:
        """Every table with a `person` column.

        Asking the schema means that no new table can be overlooked.
        """
        return self._database.column(
            "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE c.name = 'person'"
        )

    def _erase_deleted_bytes(self) -> None:
        """Rewrites the file and empties its write-ahead log, where old rows linger."""
        self._database.rows("VACUUM")
        blocked_by_reader = self._database.value("PRAGMA wal_checkpoint(TRUNCATE)")
        if blocked_by_reader:
            raise PromptDialError(
                "The rows are deleted, but another program is reading "
                f"{self._database.path}, so old bytes may remain. "
                "Close it and run the same command again."
            )
