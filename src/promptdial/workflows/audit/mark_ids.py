"""The ids that people's marks go by, on sheets and in the store.

A mark is about an answer, and holds only on the terms that its marker was shown. It
goes by the answer's id on the terms that the answer first went out with, as release 1's
marks do. On any other terms, the id also names those. So no mark ever replaces one that
was given on other terms.
"""

import contextlib
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

from promptdial.core.errors import PromptDialError
from promptdial.core.records import Item, Task, digest
from promptdial.store import Store
from promptdial.store.outputs import SHEET
from promptdial.tables import Table, read_table
from promptdial.text.placeholders import fill

# The store's fact: by the answer's id, the name or the gist of its first terms.
_FIRST_TERMS = "first terms of marking"
_BEFORE_TERMS = "-"


class Terms(NamedTuple):
    """What a sheet shows beside an answer. The fields are its columns."""

    task: str
    criteria: str
    reference: str

    @classmethod
    def of(cls, task: Task, item: Item) -> Self:
        return cls(
            task=fill(task.description, item.values),
            criteria=task.rubric,
            reference="\n".join(item.references),
        )

    @property
    def name(self) -> str:
        return digest(*self)

    @property
    def gist(self) -> str:
        """A name that survives a spreadsheet's changes to spacing and encoding.

        A reference may be a bare number, which a spreadsheet writes in its own way.
        """
        prose = re.findall("[a-zA-Z0-9]", self.task + self.criteria)
        reference = re.findall("[a-zA-Z]", self.reference)
        return digest("".join(prose), "".join(reference).lower())


def answer_id_in(mark_id: str) -> str:
    return mark_id.partition(_BEFORE_TERMS)[0]


class MarkIds:
    """Gives the id of a mark for each of a run's answers, on the present terms."""

    def __init__(self, store: Store, terms: Mapping[str, Terms]) -> None:
        """`terms` are the present ones, by the answer's id."""
        self._store = store
        self._terms = terms
        self._first_terms: dict[str, str] = store.database.fact(_FIRST_TERMS, {})
        self._recover_release_1_terms()

    def of(self, answer_id: str) -> str:
        terms = self._terms[answer_id]
        first_terms = self._first_terms.get(answer_id)
        if first_terms is None or first_terms == terms.name:
            return answer_id
        if first_terms == terms.gist:
            return answer_id
        return answer_id + _BEFORE_TERMS + terms.name

    def learn_from(self, sheets: Iterable[Table]) -> None:
        """Takes the terms from sheets, for the answers that have none on record.

        A row with a score outweighs a blank one, and then a later row an earlier one.
        """
        blank_rows = {}
        scored_rows = {}
        for sheet in sheets:
            for row_id, terms, score in _rows_of(sheet):
                if score:
                    scored_rows[row_id] = terms
                else:
                    blank_rows[row_id] = terms

        for row_id, shown in (blank_rows | scored_rows).items():
            if row_id in self._terms and row_id not in self._first_terms:
                present = self._terms[row_id]
                is_same = shown.gist == present.gist
                self._first_terms[row_id] = present.name if is_same else shown.gist

    def keep(self, handed_out: Iterable[str] = ()) -> None:
        """Stores the first terms of the marked answers, and of those `handed_out`.

        The fact names nobody, and drops the answers of anyone who has withdrawn.
        """
        marked = set(self._store.decisions.marks())
        for answer_id in self._terms.keys() & marked.union(handed_out):
            self._first_terms.setdefault(answer_id, self._terms[answer_id].name)

        in_use = self._ids_in_use()
        kept = {key: name for key, name in self._first_terms.items() if key in in_use}
        if kept != self._store.database.fact(_FIRST_TERMS, {}):
            self._store.database.set_fact(_FIRST_TERMS, kept)

    def _ids_in_use(self) -> set[str]:
        return self._store.outputs.all_sheet_rows() | set(self._store.decisions.marks())

    def _recover_release_1_terms(self) -> None:
        """Release 1 kept no terms, but its sheets show them, if they are still there.

        Failing that, its marks are taken to be on the terms that they are first met on.
        """
        unrecorded = self._ids_in_use() - self._first_terms.keys()
        if unrecorded.isdisjoint(self._terms):
            return
        paths = self._store.outputs.existing(SHEET)
        sheets = []
        for path in sorted(paths, key=lambda path: path.stat().st_mtime):
            with contextlib.suppress(PromptDialError):
                sheets.append(read_table(path, ["id", *Terms._fields]))
        self.learn_from(sheets)


def _rows_of(sheet: Table) -> list[tuple[str, Terms, str]]:
    """Each row's id, terms and score, if it still shows its criteria."""
    try:
        row_ids = sheet.names(sheet.need("id"))
        scores = sheet.names(sheet.need("score", "human", "human score"))
        columns = [sheet.cells(sheet.need(name)) for name in Terms._fields]
    except PromptDialError:  # it is a reviewer's sheet, or its marker dropped a column
        return []
    rows = zip(row_ids, map(Terms._make, zip(*columns)), scores)
    return [(row_id, terms, score) for row_id, terms, score in rows if terms.criteria]
