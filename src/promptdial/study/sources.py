"""Joining what the store holds about people with what the study's tables say."""

from dataclasses import replace

from promptdial.core.omissions import Account
from promptdial.core.records import Membership, Prompt
from promptdial.store import Store
from promptdial.study.named_files import NamedFiles


class Sources:
    """Every prompt and membership that was given, the stored ones first.

    A table may know someone by their id on a recruitment platform, where the store has
    a pseudonym. Here everyone goes by their name in the store.
    """

    def __init__(self, files: NamedFiles, store: Store) -> None:
        self._files = files
        self._stored = store.contributions
        self._pseudonyms = self._stored.pseudonyms()
        self.prompts = self._all_prompts()
        self.memberships = self._all_memberships()
        # Those who withdrew, revoked their consent, or never took part after all.
        self.departed = self._all_departed()
        self.account: Account = store.imports.account()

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

    def _stored_name(self, person: str) -> str:
        return self._pseudonyms.get(person, person)

    def _all_prompts(self) -> list[Prompt]:
        prompts = self._stored.prompts()
        if self._files.prompts:
            for prompt in self._files.prompts.prompts:
                person = self._stored_name(prompt.person)
                prompts.append(replace(prompt, person=person))
        return prompts

    def _all_memberships(self) -> list[Membership]:
        memberships = self._stored.memberships()
        for membership in self._files.memberships:
            person = self._stored_name(membership.person)
            memberships.append(membership._replace(person=person))
        return memberships

    def _all_departed(self) -> set[str]:
        departed = self._stored.absent()
        for file in self._files.present:
            for person in file.revoked | file.absent:
                departed.add(self._stored_name(person))

        everyone = {prompt.person for prompt in self.prompts}
        everyone |= {membership.person for membership in self.memberships}
        for person in everyone:
            if self._stored.has_withdrawn(person):
                departed.add(person)
        return departed
