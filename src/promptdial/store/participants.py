"""The survey's records of its participants.

It keeps their consent, their browsers' visits, and how they wrote each prompt.
"""

import hashlib
import secrets
from collections.abc import Mapping
from typing import NamedTuple

from promptdial.core.records import Membership, Prompt
from promptdial.store.contributions import SURVEY, Contributions
from promptdial.store.database import Database, timestamp

_PERSON_ID_BYTES = 5


class Visit(NamedTuple):
    """One browser in which a participant has consented."""

    id: str  # the hash of the browser's token
    person: str
    trusted: bool  # whether it may see what the person wrote in other visits
    finished: bool  # whether the person has finished the survey, in any visit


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


def _hashed(secret: str) -> str:
    """Hashes a secret for storing, so that a copy of the store opens no survey."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Participants:
    """The people who came to the survey, and how far each has got."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._contributions = Contributions(database)

    def visit(self, token: str) -> Visit | None:
        """The visit of the browser with this token, or None if nobody consented."""
        visit_id = _hashed(token)
        rows = self._database.rows(
            "SELECT person, trusted, finished_at "
            "FROM visits JOIN participants USING (person) WHERE token = ?",
            visit_id,
        )
        if not rows:
            return None
        person, trusted, finished_at = rows[0]
        return Visit(
            id=visit_id,
            person=person,
            trusted=bool(trusted),
            finished=finished_at is not None,
        )

    def person_of(self, platform_id: str) -> str | None:
        """The participant with this id on a recruitment platform, or None."""
        return self._database.value(
            "SELECT person FROM platform_ids WHERE platform_id = ?",
            platform_id,
        )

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
        empty.
        """
        submission_hash = _hashed(submission) if submission else None
        with self._database.transaction():
            person = self.person_of(platform_id)
            if person is None:
                person = self._add_participant(consent, platform_id, submission_hash)
                trusted = True
            else:
                trusted = self._enrolled_with(platform_id, submission_hash)
            self._database.rows(
                "INSERT OR REPLACE INTO visits VALUES (?, ?, ?)",
                _hashed(token),
                person,
                trusted,
            )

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

        From now on their prompts count.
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
            self._contributions.add(prompts=[], memberships=memberships)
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
