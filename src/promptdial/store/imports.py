"""What each import left out, which the stored rows alone cannot show."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from promptdial.core.omissions import InputAccount, Omission
from promptdial.core.records import Membership, Prompt
from promptdial.store.database import Database

_FACT = "accounts of imports"
_TO_CLEAR = "Then import the file again."


class Imports:
    """An account of each imported file. It names nobody, so withdrawals leave it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def remember(
        self,
        source: str,
        account: InputAccount,
        prompts: Iterable[Prompt] = (),
        memberships: Iterable[Membership] = (),
    ) -> None:
        """Keeps the account of a file that gave these rows.

        It replaces that of an earlier import of the file, and of any other file whose
        rows it gives too: a mended file is often saved under a new name.
        """
        rows = {("prompt", row.person, row.task) for row in prompts}
        rows |= {("label", row.person, row.attribute) for row in memberships}
        with self._database.transaction():
            accounts = self._database.fact(_FACT, {})
            for earlier, earlier_rows in self._rows_by_source().items():
                if earlier_rows <= rows:
                    accounts.pop(earlier, None)
            omissions = [omission.as_record() for omission in account.omissions]
            accounts[source] = {"omissions": omissions, "notes": account.notes}
            self._database.set_fact(_FACT, accounts)

    def account(self) -> InputAccount:
        """The account of all the imports together."""
        total = InputAccount()
        for saved in self._database.fact(_FACT, {}).values():
            omissions = [Omission(**fields) for fields in saved["omissions"]]
            total += InputAccount(
                tuple(map(_with_way_to_clear, omissions)), tuple(saved["notes"])
            )
        return total

    def _rows_by_source(self) -> dict[str, set[tuple[str, ...]]]:
        rows = defaultdict(set)
        for source, *row in self._database.rows(
            "SELECT source, 'prompt', person, task FROM prompts "
            "UNION ALL SELECT source, 'label', person, attribute FROM labels"
        ):
            rows[source].add(tuple(row))
        return rows


def _with_way_to_clear(omission: Omission) -> Omission:
    if not omission.could_hide_gap:
        return omission
    return replace(omission, remedy=f"{omission.remedy} {_TO_CLEAR}".strip())
