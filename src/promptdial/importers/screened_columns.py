"""The columns of a table that must not be read as groups, and the account of them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from promptdial.core.errors import counted, listed, shorten
from promptdial.core.omissions import Omission
from promptdial.importers import column_kinds, recoding
from promptdial.importers.column_kinds import ColumnAnswers, kind_of
from promptdial.importers.header_words import hint_of
from promptdial.importers.platforms import record_columns
from promptdial.tables import Table, fold

RECORDS = "a tool's own records"

# These may well be shared by whole groups, as a teacher's name or a postcode is.
_SOMETIMES_GROUPS = (column_kinds.ADDRESSES, *column_kinds.UNCERTAIN)
_MOST_LISTED = 20


class ScreenedColumns:
    """What each column of a table holds, if that is not groups.

    `person` is the column of ids, if there is one. `named` are the attributes that the
    user asks for by name: their columns are always groups.
    """

    def __init__(
        self, table: Table, person: str | None, named: Collection[str]
    ) -> None:
        self._table = table
        self._person = person
        self._names = named
        self._answers: dict[str, ColumnAnswers] = {}
        self._kinds: dict[str, str | None] = {}

    @cached_property
    def _records(self) -> set[str]:
        return record_columns(self._table)

    @cached_property
    def _row_owners(self) -> Collection[object]:
        if self._person:
            return self._table.names(self._person)
        return range(len(self._table.rows))

    def answers(self, column: str) -> ColumnAnswers:
        """A column's answers. One that a person repeats in each row counts once."""
        if column not in self._answers:
            pairs = dict.fromkeys(zip(self._row_owners, self._table.names(column)))
            self._answers[column] = ColumnAnswers(answer for _, answer in pairs)
        return self._answers[column]

    def _found_kind(self, column: str) -> str | None:
        if column not in self._kinds:
            kind = kind_of(column, self.answers(column))
            if column in self._records and kind != column_kinds.TIMES:
                is_for_comments = hint_of(column).kind == column_kinds.COMMENTS
                kind = column_kinds.COMMENTS if is_for_comments else RECORDS
            self._kinds[column] = kind
        return self._kinds[column]

    def _column_named(self, name: str) -> str | None:
        """The column that `grouping.resolve` would take for a name."""
        for column in self._table.columns:
            if fold(column) == fold(name):
                return column
        standard = recoding.standard_name(name)
        if standard is None:
            return None
        alike = [
            column
            for column in self._table.columns
            if recoding.standard_name(column) == standard
        ]
        fit = [column for column in alike if not self._found_kind(column)]
        return next(iter(fit or alike), None)

    @cached_property
    def named(self) -> set[str]:
        """The columns that the user asks for by name."""
        return set(filter(None, map(self._column_named, self._names)))

    def kind(self, column: str) -> str | None:
        """What a column holds, such as "names", or None if it may be read as groups."""
        return None if column in self.named else self._found_kind(column)

    def holding(self, *kinds: str) -> list[str]:
        """The columns of these kinds."""
        return [column for column in self._table.columns if self.kind(column) in kinds]

    def is_personal(self, column: str) -> bool:
        """Whether it surely holds names, contact details, times or comments."""
        return self.kind(column) not in (None, RECORDS, *column_kinds.UNCERTAIN)

    def is_used_only_on_request(self, column: str) -> bool:
        """Whether the user names it, and it would be left out otherwise."""
        return column in self.named and self._found_kind(column) is not None

    def could_hold_prompts(self, column: str) -> bool:
        """Whether it is worth guessing a task for.

        A task may well speak of names or comments, so only a plain header rules it out.
        """
        if column in self.named:
            return False
        return not (self.is_personal(column) and hint_of(column).is_plain)

    def strays(self, column: str) -> set[str]:
        """The few answers in a column of groups that could identify their writers."""
        return set() if self._found_kind(column) else self.answers(column).strays()

    def holds_own_names(self, column: str) -> bool:
        """Whether it holds the people's own names, and not, say, their teachers'."""
        if self.kind(column) != column_kinds.NAMES:
            return False
        return hint_of(column).is_plain or not self.answers(column).look_like_groups()

    def holds_groups_like_names(self, column: str) -> bool:
        """Whether it holds a few groups with names, such as tutors or towns."""
        if self.kind(column) != column_kinds.NAMES or hint_of(column).is_plain:
            return False
        return self.answers(column).are_a_few_groups()

    def _could_be_groups(self, column: str) -> bool:
        if self.kind(column) == column_kinds.NAMES:
            return not self.holds_own_names(column)
        if self.kind(column) not in _SOMETIMES_GROUPS:
            return False
        return self.answers(column).look_like_groups()

    def _could_be_prompts(self, column: str) -> bool:
        if self.kind(column) != column_kinds.FREE_TEXT:
            return False
        return self.answers(column).people > len(set(self._row_owners)) / 2

    def omissions(
        self,
        unused: Iterable[str],
        attributes_chosen: bool,
        lacks_prompts: bool,
    ) -> list[Omission]:
        """The account of the unused columns.

        Once the user has chosen the attributes, none of these can block a pass.
        `lacks_prompts` says that some task of the study has no column.
        """
        alike: dict[tuple[str, str], list[str]] = defaultdict(list)
        for column in unused:
            remedy = ""
            if lacks_prompts and self._could_be_prompts(column):
                remedy = _IF_PROMPTS
            elif self._could_be_groups(column):
                remedy = _IF_GROUPS
            alike[self.kind(column) or "", remedy].append(column)

        omissions = []
        for (kind, remedy), columns in alike.items():
            could_hide_gap = bool(remedy) and not attributes_chosen
            if not remedy and kind in _SOMETIMES_GROUPS:
                remedy = _TO_COMPARE
            omission = Omission(
                source=self._table.source,
                what=_these_columns(columns),
                reason=_reason(kind, len(columns)),
                remedy=remedy,
                could_hide_gap=could_hide_gap,
            )
            omissions.append(omission)
        return omissions


_TO_COMPARE = "To compare a column, name it in `attributes`."
_IF_GROUPS = (
    "It may be groups all the same. List the columns to compare in `attributes`, "
    "with or without it, and repeat any import."
)
_IF_PROMPTS = (
    "If that is prompts, head it with its task's name. If not, delete it or list the "
    "columns to compare in `attributes`. Then repeat any import."
)


def _these_columns(columns: list[str]) -> str:
    headers = listed([f"'{shorten(column, 60)}'" for column in columns], _MOST_LISTED)
    return f"{counted(len(columns), 'column')} ({headers})"


def _reason(kind: str, column_count: int) -> str:
    if not kind:
        return "the mapping says so"
    return f"it holds {kind}" if column_count == 1 else f"they hold {kind}"
