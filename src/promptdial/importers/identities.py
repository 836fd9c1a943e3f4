"""Who wrote each row of a table, under an id that gives no name away."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import NamedTuple, Protocol

from promptdial.core.errors import PromptDialError
from promptdial.core.records import digest
from promptdial.importers import column_kinds
from promptdial.importers.attendance import Attendance
from promptdial.importers.made_up_ids import ids_from_answers
from promptdial.importers.platforms import PERSON_NAMES
from promptdial.importers.screened_columns import ScreenedColumns
from promptdial.tables import Table, fold

_RESPONSE_IDS = ("id", "responseid", "respondentid")  # as `fold` leaves them


class Pseudonyms(Protocol):
    """A study's ids for people whom a table knows by name."""

    def for_name(self, name: str) -> str:
        """The id to keep in place of a name or an e-mail address."""
        ...

    def known_as(self, person: str) -> str:
        """The id under which the study already has someone, or else the one given."""
        ...


class Aliases(NamedTuple):
    """What else tells apart a person whose id is made up, or a response's number."""

    names: list[str]  # their name and their e-mail addresses
    contact: str  # what `writers` knows them by, unless someone else has that too
    # An id made without names and times, which a spreadsheet may write another way.
    steady_id: str


def _name_columns(columns: ScreenedColumns) -> list[str]:
    return list(filter(columns.holds_own_names, columns.holding(column_kinds.NAMES)))


def stand_in_for_ids(table: Table, columns: ScreenedColumns) -> str | None:
    """The column of names or addresses that best tells the people apart."""
    candidates = _name_columns(columns) + columns.holding(column_kinds.E_MAILS)
    complete = [name for name in candidates if all(table.names(name))]
    return max(complete, key=lambda name: len(set(table.names(name))), default=None)


def _stands_in_for_ids(id_column: str, columns: ScreenedColumns) -> bool:
    is_headed_as_ids = fold(id_column) in map(fold, PERSON_NAMES)
    if is_headed_as_ids:
        return False
    return columns.kind(id_column) in (column_kinds.NAMES, column_kinds.E_MAILS)


def _cells_by_row(table: Table, columns: Iterable[str]) -> list[list[str]]:
    """Each row's filled cells in these columns, in lower case."""
    rows: list[list[str]] = [[] for _ in table.rows]
    for column in columns:
        for cells, cell in zip(rows, table.names(column)):
            if cell:
                cells.append(cell.casefold())
    return rows


def _names_by_row(table: Table, columns: ScreenedColumns) -> list[list[str]]:
    """For each row, its writer's whole name, and then their e-mail addresses."""
    parts = _cells_by_row(table, _name_columns(columns))
    addresses = _cells_by_row(table, columns.holding(column_kinds.E_MAILS))
    return [
        [" ".join(name), *(address for address in given if "@" in address)]
        for name, given in zip(parts, addresses)
    ]


def _ids_are_of_people(ids: list[str], header: str, columns: ScreenedColumns) -> bool:
    """Whether they are neither responses' numbers, nor names that people share."""
    if _stands_in_for_ids(header, columns):
        return False
    given_ids = list(filter(None, ids))
    return fold(header) not in _RESPONSE_IDS or len(set(given_ids)) < len(given_ids)


def writers(
    table: Table,
    id_column: str | None,
    columns: ScreenedColumns,
    attribute_columns: Iterable[str],
) -> list[Hashable]:
    """For each row of a form, something that is equal in the same person's rows.

    A form that only numbers its responses knows people by their e-mail address, or by a
    full name together with their groups.
    """
    ids = table.names(id_column) if id_column else [""] * len(table.rows)
    by_id = id_column is not None and _ids_are_of_people(ids, id_column, columns)
    groups = _cells_by_row(table, attribute_columns)

    keys: list[Hashable] = []
    for index, (name, *addresses) in enumerate(_names_by_row(table, columns)):
        if by_id:
            keys.append(ids[index] or index)
        elif addresses:
            keys.append((name, *addresses))
        elif " " in name:
            keys.append((name, *groups[index]))
        else:
            keys.append(index)
    return keys


class People:
    """The ids of the people in the rows that count.

    `for_the_store` is for an import. It hides full names even under a header such as
    `person`, which in a table that the study names are the ids that the user chose.
    """

    def __init__(
        self,
        table: Table,
        id_column: str | None,
        columns: ScreenedColumns,
        present: Attendance,
        pseudonyms: Pseudonyms | None,
        for_the_store: bool,
    ) -> None:
        self._table = table
        self._id_column = id_column
        self._columns = columns
        self._present = present
        self._pseudonyms = pseudonyms
        self._for_the_store = for_the_store
        self._hides_names = self._must_hide_names()
        self._given_ids = self._read_ids()

    def _must_hide_names(self) -> bool:
        if not self._id_column:
            return False
        if _stands_in_for_ids(self._id_column, self._columns):
            return True
        ids = self._table.names(self._id_column)
        return self._for_the_store and column_kinds.are_personal_ids(ids)

    def _made_up_ids(self, without: Collection[str] = ()) -> dict[int, str]:
        present = self._present
        rows = sorted(present.kept_rows + present.repeated_rows) + present.dropout_rows
        return dict(zip(rows, ids_from_answers(self._table.only(rows), without)))

    def _read_ids(self) -> dict[int, str]:
        if not self._id_column:
            return self._made_up_ids()
        ids = dict(enumerate(self._table.names(self._id_column)))
        for row in self._present.kept_rows:
            if not ids[row]:
                raise PromptDialError(
                    f"{self._table.where(row)}: '{self._id_column}' is empty. "
                    "Fill it, or remove the row."
                )
        # A dropout may have left before the question that asks for their id.
        nameless = [row for row in self._present.dropout_rows if not ids[row]]
        return ids | dict(zip(nameless, ids_from_answers(self._table.only(nameless))))

    def _study_id(self, given_id: str) -> str:
        if self._pseudonyms is None:
            return given_id
        if self._hides_names:
            return self._pseudonyms.for_name(given_id)
        if self._for_the_store and not self._id_column:  # the import recognises these
            return given_id
        return self._pseudonyms.known_as(given_id)

    def of_rows(self, rows: Iterable[int]) -> list[str]:
        """The id of the person in each of these rows."""
        given_ids = [self._given_ids[row] for row in rows]
        study_ids = {given: self._study_id(given) for given in set(given_ids)}
        return [study_ids[given] for given in given_ids]

    def called(self, given_ids: Iterable[str]) -> set[str]:
        """The ids of the people whom the table calls so."""
        return set(map(self._study_id, given_ids))

    def set_aside(self) -> set[str]:
        """The ids that stand only in rows that do not count."""
        counting = self._present.kept_rows + self._present.dropout_rows
        given_ids = set(self._given_ids.values()) - {""}
        return self.called(given_ids) - set(self.of_rows(counting))

    def _has_lasting_ids(self) -> bool:
        """Whether a person who answers again, or edits an answer, keeps their id."""
        if not self._id_column:
            return False
        ids = self._table.names(self._id_column)
        return self._hides_names or _ids_are_of_people(
            ids, self._id_column, self._columns
        )

    def aliases(self, writer_of_row: Sequence[Hashable]) -> dict[str, Aliases]:
        """By id, what else tells the person apart. It takes what `writers` gave."""
        if self._has_lasting_ids():
            return {}
        steady_ids = {}
        if self._for_the_store and not self._id_column:
            personal = list(filter(self._columns.is_personal, self._table.columns))
            steady_ids = self._made_up_ids(without=personal)

        rows = self._present.kept_rows + self._present.dropout_rows
        people = dict(zip(rows, self.of_rows(rows)))
        people_by_writer = defaultdict(set)
        for row, person in people.items():
            people_by_writer[writer_of_row[row]].add(person)

        names = _names_by_row(self._table, self._columns)
        aliases = {}
        for row, person in people.items():
            writer = writer_of_row[row]
            is_telling = (
                isinstance(writer, tuple) and len(people_by_writer[writer]) == 1
            )
            aliases[person] = Aliases(
                names=list(filter(None, names[row])),
                contact=digest(writer) if is_telling else "",
                steady_id=steady_ids.get(row, ""),
            )
        return aliases
