"""The tables that a study file names under `people` and `prompts`."""

from typing import NamedTuple

from promptdial.core.errors import shorten
from promptdial.core.omissions import Account
from promptdial.core.records import Membership
from promptdial.importers.contribution import Contribution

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
    def account(self) -> Account:
        return sum((file.account for file in self.present), Account())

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
