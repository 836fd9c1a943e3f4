"""The tables that a study file names under `people` and `prompts`."""

from typing import NamedTuple

from promptdial.core.errors import listed, shorten
from promptdial.core.omissions import InputAccount, Omission
from promptdial.core.records import Membership
from promptdial.importers.contribution import Contribution
from promptdial.tables import fold

_MOST_CHARACTERS_OF_A_COLUMN = 40


class NamedFiles(NamedTuple):
    """What the two tables hold. A study may name both, either or neither."""

    people: Contribution | None
    prompts: Contribution | None

    @property
    def present(self) -> list[Contribution]:
        """Those of the two that the study names."""
        return [file for file in self if file]

    @property
    def memberships(self) -> list[Membership]:
        """People's groups. With no table of people, that of prompts may give them."""
        if self.people:
            return self.people.memberships
        if self.prompts:
            return self.prompts.memberships
        return []

    @property
    def account(self) -> InputAccount:
        accounts = [file.account for file in self.present]
        return sum(accounts, InputAccount()) + self._of_groups_among_prompts()

    def _of_groups_among_prompts(self) -> InputAccount:
        """With a table of people, that of prompts gives no groups."""
        if not (self.people and self.prompts):
            return InputAccount()
        given = {
            fold(attribute) for attribute in self.people.mapping.attributes.values()
        }
        unused = [
            header
            for header, attribute in self.prompts.mapping.attributes.items()
            if fold(attribute) not in given
        ]
        if not unused:
            return InputAccount()
        omission = Omission(
            source="The prompts",
            what=f"the groups under {listed(unused)}",
            reason="groups come from the table of `people`",
            remedy="To compare by them, move them there.",
        )
        return InputAccount((omission,))

    def reading_notes(self) -> list[str]:
        """What else the tables' readers had to say. It may name people."""
        notes = []
        for file in self.present:
            notes += [note for note in file.notes if note not in file.table_notes]
        return list(dict.fromkeys(notes))

    def column_notes(self) -> list[str]:
        """Says which task each column was taken for, if the prompts have one a task."""
        if not self.prompts or self.prompts.mapping.prompt:
            return []
        notes = []
        for column, task in self.prompts.mapping.tasks.items():
            if column != task:
                header = shorten(column, _MOST_CHARACTERS_OF_A_COLUMN)
                notes.append(f"Read the column '{header}' as {task}.")
        return notes
