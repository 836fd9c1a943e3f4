"""A table whose cells are all text, so that `007`, `NA` and `no` stay as they were written."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from promptdial.core.errors import PromptDialError, listed, shorten

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_NO_NUMBER = {"", "na", "n/a", "nan", "null", "none", "-", "–", "—", "#n/a", "<na>", "."}
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)
_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'\s]\d{3})+")
_COMMA_DECIMAL = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?", re.ASCII)


def tidy(text: str) -> str:
    """A name, id or label without stray spaces or invisible marks."""
    return " ".join((text if text.isascii() else unicodedata.normalize("NFC", text.translate(_INVISIBLE))).split())


def fold(name: str) -> str:
    """What is left of a header when case, spacing and punctuation are set aside."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name.strip()


def parse_number(cell: str) -> float | None:
    """NaN for a cell that marks a missing value; None for one that is not a number."""
    text = (
        unicodedata.normalize("NFKC", cell).strip().casefold().replace("−", "-").lstrip("'").removesuffix("%").strip()
    )
    if text in _NO_NUMBER:
        return math.nan
    if _COMMA_DECIMAL.fullmatch(text):
        text = text.replace(",", ".")
    return float(text) if _PLAIN_NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


@dataclass(frozen=True)
class Table:
    source: str
    columns: list[str]
    rows: list[list[str]]
    row_numbers: list[int]

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {fold(column): column for column in reversed(self.columns)}

    def find(self, *names: str) -> str | None:
        """The column that goes by the earliest of these names."""
        for name in names:
            column = name if name in self.columns else self._by_folded.get(fold(name))
            if column is None:
                continue
            twin = f"{column} (2)"
            if twin in self.columns and self.cells(twin) != self.cells(column) and any(self.cells(twin)):
                raise PromptDialError(
                    f"{self.source} has two different columns named '{column}'. Rename or remove one."
                )
            return column
        return None

    def need(self, *names: str, purpose: str = "") -> str:
        column = self.find(*names)
        if column is None:
            raise PromptDialError(
                f"{self.source} has no '{names[0]}' column{' ' + purpose if purpose else ''}. "
                f"Its columns are: {listed(self.columns, 12)}. Add one, or rename one to '{names[0]}'."
            )
        return column

    def cells(self, column: str) -> list[str]:
        index = self.columns.index(column)
        return [row[index] for row in self.rows]

    def names(self, column: str) -> list[str]:
        cells = self.cells(column)
        tidied = {cell: tidy(cell) for cell in set(cells)}
        return [tidied[cell] for cell in cells]

    def numbers(self, column: str, whole: bool = False) -> list[float]:
        """In a column of `whole` numbers, 1,200 and 1.200 can only be twelve hundred."""
        cells = self.cells(column)
        if whole:
            cells = [re.sub(r"\D", "", cell) if _IN_THOUSANDS.fullmatch(cell.strip()) else cell for cell in cells]
        parsed = {cell: parse_number(cell) for cell in set(cells)}
        numbers = []
        for index, cell in enumerate(cells):
            number = parsed[cell]
            if number is None:
                raise PromptDialError(
                    f"{self.where(index)}: '{shorten(cell)}' in column '{column}' is not a number. "
                    "Correct it, or leave the cell empty."
                )
            numbers.append(number)
        return numbers

    def where(self, index: int) -> str:
        return f"{self.source}, row {self.row_numbers[index]}"

    def only(self, indices: Iterable[int]) -> "Table":
        kept = list(indices)
        return Table(self.source, self.columns, [self.rows[i] for i in kept], [self.row_numbers[i] for i in kept])
