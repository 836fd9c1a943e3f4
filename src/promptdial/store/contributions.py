"""Collected and imported prompts, labels and scores, and who has withdrawn."""

import hashlib
from collections.abc import Iterable
from functools import cached_property

from promptdial.core.errors import PromptDialError
from promptdial.core.records import Membership, Prompt
from promptdial.store.database import Database

SURVEY = "the survey"
_FINISHED = "(source != ? OR person IN (SELECT person FROM participants WHERE finished_at IS NOT NULL))"


class Contributions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def prompts(self) -> list[Prompt]:
        """A participant's prompts count once they have finished the survey."""
        query = f"SELECT person, task, text, source FROM prompts WHERE {_FINISHED} ORDER BY person, task"
        return [Prompt(*row) for row in self._database.rows(query, SURVEY)]

    def memberships(self) -> list[Membership]:
        return [Membership(*row) for row in self._database.rows("SELECT * FROM labels ORDER BY rowid")]

    def scores(self) -> list[tuple[str, str, str, str, str, float]]:
        return self._database.rows("SELECT * FROM imported_scores ORDER BY 1, 2, 3, 4, 5")

    def add(
        self, prompts: Iterable[Prompt], labels: Iterable[Membership], scores: Iterable[tuple[object, ...]] = ()
    ) -> None:
        with self._database.transaction():
            rows = ((prompt.person, prompt.task, prompt.text, prompt.source) for prompt in prompts)
            self._database.each("INSERT OR REPLACE INTO prompts VALUES (?, ?, ?, ?)", rows)
            self._database.each("INSERT OR REPLACE INTO labels VALUES (?, ?, ?, ?)", labels)
            self._database.each("INSERT OR REPLACE INTO imported_scores VALUES (?, ?, ?, ?, ?, ?)", scores)

    def replace_source(
        self,
        source: str,
        people: set[str],
        prompts: list[Prompt],
        labels: list[Membership],
        scores: Iterable[tuple[object, ...]],
    ) -> bool:
        """Replaces what one file said of these people. False if that changed nothing."""

        def everything() -> tuple[set[Prompt], set[Membership], list[tuple[str, str, str, str, str, float]]]:
            return set(self.prompts()), set(self.memberships()), self.scores()

        with self._database.transaction():
            before = everything()
            for table in ("prompts", "labels"):
                self._database.each(
                    f"DELETE FROM {table} WHERE source = ? AND person = ?", [(source, one) for one in people]
                )
            # What another source already says stays that source's.
            written = {(one.person, one.task) for one in self.prompts()}
            labelled = {(one.person, one.attribute) for one in self.memberships() if one.value}
            new_prompts = [one for one in prompts if (one.person, one.task) not in written]
            self.add(new_prompts, [one for one in labels if (one.person, one.attribute) not in labelled], scores)
            return everything() != before

    def set_aside(self, absent: set[str], present: set[str]) -> None:
        """People whom the recruitment platform says did not take part, until a later export says that they did."""
        self._database.each("DELETE FROM absent WHERE person = ?", [(person,) for person in present])
        self._database.each("INSERT OR IGNORE INTO absent VALUES (?)", [(person,) for person in absent])

    def absent(self) -> set[str]:
        return {person for (person,) in self._database.rows("SELECT person FROM absent")}

    def pseudonyms(self) -> dict[str, str]:
        """The person behind each recruitment platform's id."""
        return dict(self._database.rows("SELECT platform_id, person FROM platform_ids"))

    @cached_property
    def _salt(self) -> str:
        return str(self._database.fact("salt"))

    def disguise(self, name: str, purpose: str) -> str:
        """A name that cannot be worked out from an id without this store."""
        return hashlib.sha256(f"{self._salt}\0{purpose}\0{name}".encode()).hexdigest()

    def has_withdrawn(self, person: str) -> bool:
        return bool(self._database.rows("SELECT 1 FROM withdrawn WHERE person_hash = ?", self.disguise(person, "gone")))

    def withdrawn_count(self) -> int:
        return int(self._database.fact("withdrawals", 0))

    def _tables_about_people(self) -> list[str]:
        query = "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE c.name = 'person'"
        return [name for (name,) in self._database.rows(query)]

    def rows_about(self, person: str) -> dict[str, int]:
        counts = {
            table: self._database.rows(f"SELECT count(*) FROM {table} WHERE person = ?", person)[0][0]
            for table in self._tables_about_people()
        }
        return {table: count for table, count in counts.items() if count}

    def withdraw(self, person: str) -> None:
        """Only a salted hash of the id stays, so that the person is not imported or run again."""
        database = self._database
        with database.transaction():
            if not self.has_withdrawn(person):
                database.set_fact("withdrawals", self.withdrawn_count() + 1)
            names = [person, *(platform_id for platform_id, own in self.pseudonyms().items() if own == person)]
            database.each(
                "INSERT OR IGNORE INTO withdrawn VALUES (?)", [(self.disguise(one, "gone"),) for one in names]
            )
            for table in self._tables_about_people():
                database.rows(f"DELETE FROM {table} WHERE person = ?", person)
        database.rows("VACUUM")
        if database.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise PromptDialError(
                f"The rows are deleted, but another program is reading {database.path}, so old bytes may remain. "
                "Close it and run the same command again."
            )
