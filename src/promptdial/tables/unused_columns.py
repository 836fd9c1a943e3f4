"""The account of a table whose reader has a use for only some columns."""

from collections.abc import Iterable

from promptdial.core.errors import counted, listed
from promptdial.core.omissions import InputAccount, Omission
from promptdial.tables.table import Table, fold


def account_of_table(table: Table, used: Iterable[str], reason: str) -> InputAccount:
    """The table's own account, and the columns besides those with the `used` names."""
    used_names = set(map(fold, used))
    unused = [column for column in table.columns if fold(column) not in used_names]
    if not unused:
        return InputAccount.of(table)
    what = f"{counted(len(unused), 'column')} ({listed(unused)})"
    return InputAccount.of(table) + InputAccount(
        (Omission(table.source, what, reason),)
    )
