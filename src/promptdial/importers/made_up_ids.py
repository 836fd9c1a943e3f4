"""Ids for a table that has none, as from Google Forms.

They are made from the answers, so they stay the same in a later download. Paid answers
are stored under them, so which columns count is part of the store's format.
"""

import re
from collections import Counter
from collections.abc import Collection

from promptdial.core.records import digest
from promptdial.importers.platforms import bookkeeping_columns
from promptdial.tables import Table
from promptdial.tables.table import tidy

_DIGITS = 10
_MADE_UP_ID = re.compile(rf"f[0-9a-f]{{{_DIGITS}}}")

_IDENTIFYING_HEADER = re.compile(
    r"""
    (?<![a-z]) (e\ ?-?mail | ip\ ?address | (tele|cell)?phone)
    | ^ location\ ?(lat|long)
    | ^ recipient\ ?(first|last|email)
    | ^ (your\ |full\ |first\ |last\ |user)? name $
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A longer header is a question that merely mentions e-mail or phones.
_LONGEST_IDENTIFYING_HEADER = 39


def _is_identifying(header: str) -> bool:
    if len(header) > _LONGEST_IDENTIFYING_HEADER:
        return False
    return _IDENTIFYING_HEADER.search(header) is not None


def ids_from_answers(table: Table, without: Collection[str] = ()) -> list[str]:
    """An id for each row. The columns `without` have no part in it."""
    skipped = {*without, *bookkeeping_columns(table)}
    positions = []
    for position, column in enumerate(table.columns):
        if column not in skipped and not _is_identifying(column):
            positions.append(position)

    rows_seen: Counter[str] = Counter()
    ids = []
    for row in table.rows:
        answers = [tidy(row[position]) for position in positions]
        content = digest(*filter(None, answers))
        rows_seen[content] += 1  # two people may answer exactly alike
        unique = digest(content, rows_seen[content])
        ids.append("f" + unique[:_DIGITS])
    return ids


def is_made_up(person: str) -> bool:
    """Whether an id has the form that `ids_from_answers` gives."""
    return _MADE_UP_ID.fullmatch(person) is not None
