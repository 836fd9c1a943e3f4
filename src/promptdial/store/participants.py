"""The survey's records of its participants.

It keeps their consent, their places in the study, and how they wrote each prompt.
"""

import secrets
import time
from collections.abc import Mapping
from typing import NamedTuple

from promptdial.core.records import Membership, Prompt
from promptdial.store.contributions import SURVEY, Contributions
from promptdial.store.database import Database, timestamp
from promptdial.store.visits import Visit, Visits, hashed

RETURN_CODE_DIGITS = 12

_PERSON_ID_BYTES = 5
_SECONDS_TO_DROP_OUT = 30 * 60
_AT_WORK = "SELECT person FROM visits WHERE seen_at > ?"


class Signal(NamedTuple):
    """How a prompt was entered.

    Much pasting or little time suggests that the person did not write it.
    """

    pasted: int  # characters
    seconds: float


class Turnout(NamedTuple):
    """How many people have consented to the survey, and how many reached its end."""

    started: int
    finished: int

    @property
    def unfinished(self) -> int:
        return self.started - self.finished


class Participants:
    """The people who came to the survey, and how far each has got."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._contributions = Contributions(database)
        self._visits = Visits(database)

    def person_of(self, platform_id: str) -> str | None:
        """The participant with this id on a recruitment platform, or None."""
        return self._database.value(
            "SELECT person FROM platform_ids WHERE platform_id = ?",
            platform_id,
        )

    def return_code(self, person: str) -> str:
        """The digits by which a person comes back. Unlike their id, it is a secret."""
        stand_in = self._contributions.disguise(person, "return code")
        return str(int(stand_in, 16))[-RETURN_CODE_DIGITS:]

    def person_with_code(self, code: str) -> str | None:
        for person in self._database.column("SELECT person FROM participants"):
            if secrets.compare_digest(self.return_code(person), code):
                return str(person)
        return None

    def enrol(
        self,
        token: str,
        consent: str,
        platform_id: str,
        submission: str,
    ) -> None:
        """Starts a visit in the browser with this token, once someone has consented.

        `consent` is the text that they agreed to. Someone whose platform id is known
        resumes their survey. That id is no secret, so the visit may see their earlier
        answers only if it also brings the id of their submission. Either id may be
        empty. Doing it again with the same token changes nothing.
        """
        submission_hash = hashed(submission) if submission else None
        with self._database.transaction():
            if self._visits.find(token):
                return
            person = self.person_of(platform_id)
            if person is None:
                person = self._add_participant(consent, platform_id, submission_hash)
                trusted = True
            else:
                trusted = self._enrolled_with(platform_id, submission_hash)
            self._visits.start(token, person, trusted)

    def _add_participant(
        self,
        consent: str,
        platform_id: str,
        submission_hash: str | None,
    ) -> str:
        """Stores a new participant under a random id, and returns that id."""
        person = f"p{secrets.token_hex(_PERSON_ID_BYTES)}"
        self._database.rows(
            "INSERT INTO participants VALUES (?, ?, ?, NULL)",
            person,
            consent,
            timestamp(),
        )
        if platform_id:
            self._database.rows(
                "INSERT INTO platform_ids VALUES (?, ?, ?)",
                platform_id,
                person,
                submission_hash,
            )
        return person

    def _enrolled_with(self, platform_id: str, submission_hash: str | None) -> bool:
        """Whether this is the submission that the platform id first came with."""
        if submission_hash is None:  # having none proves nothing
            return False
        first_hash = self._database.value(
            "SELECT submission FROM platform_ids WHERE platform_id = ?",
            platform_id,
        )
        return bool(submission_hash == first_hash)

    def written(self, visit: Visit) -> dict[str, str | None]:
        """The person's prompt for each task that they have done.

        It is None where this visit may not see it.
        """
        rows = self._database.rows(
            "SELECT task, text, visit "
            "FROM prompts JOIN signals USING (person, task) WHERE person = ?",
            visit.person,
        )
        texts: dict[str, str | None] = {}
        for task, text, written_in in rows:
            may_see = visit.trusted or written_in == visit.id
            texts[task] = text if may_see else None
        return texts

    def save(self, visit: Visit, task: str, text: str, signal: Signal) -> None:
        """Stores a prompt in place of any earlier one for the task.

        The signals of all its versions add up.
        """
        prompt = Prompt(person=visit.person, task=task, text=text, source=SURVEY)
        with self._database.transaction():
            if self._contributions.has_withdrawn(visit.person):  # a moment ago
                return
            self._contributions.add(prompts=[prompt], memberships=[])
            self._database.rows(
                "INSERT INTO signals VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET visit = excluded.visit, "
                "pasted = pasted + excluded.pasted, "
                "seconds = seconds + excluded.seconds",
                visit.person,
                task,
                visit.id,
                signal.pasted,
                signal.seconds,
            )

    def finish(self, person: str, groups: Mapping[str, str]) -> None:
        """Ends a person's survey, and stores their group for each attribute.

        From now on their prompts count, and their drafts are of no use.
        """
        memberships = []
        for attribute, group in groups.items():
            membership = Membership(
                person=person,
                attribute=attribute,
                value=group,
                source=SURVEY,
            )
            memberships.append(membership)
        with self._database.transaction():
            if self._contributions.has_withdrawn(person):  # a moment ago
                return
            self._contributions.add(prompts=[], memberships=memberships)
            self._database.rows("DELETE FROM drafts WHERE person = ?", person)
            self._database.rows(
                "UPDATE participants SET finished_at = ? WHERE person = ?",
                timestamp(),
                person,
            )

    def signals(self) -> dict[tuple[str, str], Signal]:
        """How each prompt of the survey was entered, by person and task."""
        rows = self._database.rows("SELECT person, task, pasted, seconds FROM signals")
        signals = {}
        for person, task, pasted, seconds in rows:
            signals[person, task] = Signal(pasted=pasted, seconds=seconds)
        return signals

    def started_and_finished(self) -> Turnout:
        rows = self._database.rows(
            "SELECT count(*), count(finished_at) FROM participants"
        )
        return Turnout._make(rows[0])

    def places_taken(self) -> int:
        """How many people have finished, or have saved a prompt and are still at it."""
        count = self._database.value(
            "SELECT count(*) FROM participants WHERE finished_at IS NOT NULL "
            f"OR (person IN (SELECT person FROM signals) AND person IN ({_AT_WORK}))",
            time.time() - _SECONDS_TO_DROP_OUT,
        )
        return int(count)

    def forget_empty_dropouts(self) -> None:
        """Deletes those who left after consenting, and of whom nothing else is held."""
        with self._database.transaction():
            people = self._database.rows(
                "SELECT person FROM participants WHERE finished_at IS NULL "
                "EXCEPT SELECT person FROM prompts "
                "EXCEPT SELECT person FROM labels "
                "EXCEPT SELECT person FROM drafts WHERE text != '' "
                f"EXCEPT {_AT_WORK}",
                time.time() - _SECONDS_TO_DROP_OUT,
            )
            for table in ("participants", "platform_ids", "drafts"):
                self._database.each(f"DELETE FROM {table} WHERE person = ?", people)
            self._database.rows(
                "DELETE FROM visits "
                "WHERE person NOT IN (SELECT person FROM participants)"
            )
