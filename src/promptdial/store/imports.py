"""What each import left out, which the stored rows alone cannot show."""

from dataclasses import asdict

from promptdial.core.omissions import Account, Omission
from promptdial.store.database import Database

_FACT = "accounts of imports"


class Imports:
    """An account of each imported file. It names nobody, so withdrawals leave it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def remember(self, source: str, account: Account) -> None:
        """Keeps the account, in place of that of an earlier import of the file."""
        with self._database.transaction():
            accounts = self._database.fact(_FACT, {})
            accounts[source] = asdict(account)
            self._database.set_fact(_FACT, accounts)

    def account(self) -> Account:
        """The account of all the imports together."""
        total = Account()
        for saved in self._database.fact(_FACT, {}).values():
            omissions = [Omission(**fields) for fields in saved["omissions"]]
            total += Account(tuple(omissions), tuple(saved["notes"]))
        return total
