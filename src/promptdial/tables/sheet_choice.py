"""Which of a file's sheets hold the table, and what became of the others.

The lists of records in a JSON object are chosen among in the same way.
"""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from promptdial.core.errors import PromptDialError, listed
from promptdial.core.omissions import Omission, PassedOver
from promptdial.tables.grid import Grid, count_expected, filled, folded_names, is_figure
from promptdial.tables.headers import header_index
from promptdial.tables.sheet_names import ALL_THAT_FIT, MOST_SHEETS_LISTED, sheets_named
from promptdial.tables.table import Table, fold


class Sheet(NamedTuple):
    """As much of a sheet as it takes to choose one."""

    name: str
    top_rows: Grid  # none of them blank
    is_hidden: bool = False


class _Fit(NamedTuple):
    """How likely a sheet is to hold the table. Fits are compared field by field."""

    expected_headers: int
    has_several_columns: bool
    has_data: bool


def _fit(sheet: Sheet, expected: Set[str]) -> _Fit:
    rows = sheet.top_rows
    return _Fit(
        expected_headers=max(count_expected(cells, expected) for cells in rows),
        has_several_columns=any(len(filled(cells)) > 1 for cells in rows),
        has_data=header_index(rows, expected) + 1 < len(rows),
    )


def _header(sheet: Sheet, expected: Set[str]) -> list[str]:
    cells = sheet.top_rows[header_index(sheet.top_rows, expected)]
    return [fold(name) for name in filled(cells)]


def _describes(sheet: Sheet, other: Sheet, expected: Set[str]) -> bool:
    """Whether a sheet is a codebook, which lists the other's headers down its side."""
    side = folded_names([filled(cells)[0] for cells in sheet.top_rows])
    header = set(_header(other, expected))
    if header == set(_header(sheet, expected)):
        return False
    listed_headers = len(side & header)
    return listed_headers > 1 and listed_headers >= min(len(side), len(header)) / 2


def _is_wide_form(sheet: Sheet) -> bool:
    """Whether a sheet's rows are mostly figures, as with a column for each task."""
    rows = [filled(cells) for cells in sheet.top_rows]
    figures = [sum(map(is_figure, cells)) for cells in rows]
    return max(figures) > 1 and sum(figures) >= sum(map(len, rows)) / 2


def _texts_by_row(sheet: Sheet, expected: Set[str]) -> Counter[tuple[str, ...]]:
    """What each row with figures is about, such as its person and its task."""
    rows = sheet.top_rows[header_index(sheet.top_rows, expected) + 1 :]
    return Counter(
        tuple(sorted(filterfalse(is_figure, cells)))
        for cells in map(filled, rows)
        if any(map(is_figure, cells)) and not all(map(is_figure, cells))
    )


def _has_the_same_rows(sheet: Sheet, best: Sheet, expected: Set[str]) -> bool:
    """Whether it gives figures for the same things, whatever its headers are."""
    rows, best_rows = _texts_by_row(sheet, expected), _texts_by_row(best, expected)
    return (rows & best_rows).total() > max(1, best_rows.total() / 2)


def _fits_as_well(sheet: Sheet, best: Sheet, expected: Set[str]) -> bool:
    """Whether a sheet has as many expected headers, or is the best in another form."""
    fit = _fit(sheet, expected)
    if not fit.has_data:
        return False
    if fit >= _fit(best, expected) or _has_the_same_rows(sheet, best, expected):
        return True
    header, best_header = _header(sheet, expected), _header(best, expected)
    has_the_ids = best_header[0] in header
    if has_the_ids and _is_wide_form(sheet):
        return True
    has_most_columns = len(set(header) & set(best_header)) > len(best_header) / 2
    is_summary = len(header) < len(best_header) and not has_the_ids
    return has_most_columns and not is_summary


def _that_fit(sheets: Sequence[Sheet], expected: Set[str]) -> list[Sheet]:
    """The best sheet that shows, and every other that might be meant in its place."""
    tables = [
        sheet
        for sheet in sheets
        if not any(_describes(sheet, other, expected) for other in sheets)
    ]
    tables = tables or list(sheets)
    showing = [sheet for sheet in tables if not sheet.is_hidden] or tables
    best = max(showing, key=lambda sheet: _fit(sheet, expected))
    fitting = [s for s in tables if s is best or _fits_as_well(s, best, expected)]
    # A template that was never filled in is no rival to a sheet with rows.
    return [sheet for sheet in fitting if _fit(sheet, expected).has_data] or [best]


def _example(source: str, names: str) -> str:
    return shlex.quote(f"{Path(source).name}#{names}")


def _ambiguous(source: str, sheets: Sequence[Sheet], noun: str) -> PromptDialError:
    names = [sheet.name for sheet in sheets]
    return PromptDialError(
        f"{source} has {len(names)} {noun}s that could be the table: "
        f"{listed(names, MOST_SHEETS_LISTED)}. "
        f"Name one after the file, as in {_example(source, names[-1])}. "
        "Those with the same header can be read together: "
        f"{_example(source, ','.join(names[:2]))}, "
        f"or {_example(source, ALL_THAT_FIT)} for all of them."
    )


def _called(name: str, noun: str) -> str:
    return f"the {noun} '{name}'"


def _passed_over(source: str, sheet: Sheet, noun: str, fits: bool) -> Omission:
    """A sheet that the user did not rule out by naming others."""
    what = _called(sheet.name, noun)
    example = _example(source, sheet.name)
    if not fits:
        reason = "its columns are not the table's"
        return Omission(source, what, reason, f"To read it instead, name {example}.")
    remedy = f"Say which sheets to read, as in {example}, or delete it."
    reason = "it is hidden, though it has the table's columns"
    return Omission(source, what, reason, remedy, could_hide_gap=True)


def _rows_in_order_of(first: Table, table: Table) -> Grid:
    """A sheet's rows, with their cells in the order of the first sheet's columns."""
    wanted = [fold(column) for column in first.columns]
    given = [fold(column) for column in table.columns]
    if given == wanted:
        return list(table.rows)
    if sorted(given) != sorted(wanted):
        raise PromptDialError(
            f"{first.source} and {table.source} have different headers: "
            f"{listed(first.columns)} against {listed(table.columns)}. "
            "Make them the same, or name only one."
        )
    places = [given.index(name) for name in wanted]
    return [[cells[place] for place in places] for cells in table.rows]


def _one_under_another(source: str, tables: dict[str, Table]) -> Table:
    first = next(iter(tables.values()))
    if len(tables) == 1:
        return first
    rows: Grid = []
    row_numbers: list[int] = []
    row_sheets: list[str] = []
    omissions: list[Omission] = []
    notes: list[str] = []
    for name, table in tables.items():
        rows += _rows_in_order_of(first, table)
        row_numbers += table.row_numbers
        row_sheets += [name] * len(table.rows)
        omissions += table.omissions
        notes += table.notes
    return replace(
        first,
        source=source,
        rows=rows,
        row_numbers=row_numbers,
        row_sheets=row_sheets,
        omissions=tuple(omissions),
        notes=tuple(notes),
    )


def table_of_sheets(
    source: str,
    sheets: Sequence[Sheet],
    names: str,
    expected: Set[str],
    read: Callable[[str, str], Table],
    noun: str = "sheet",
) -> Table:
    """The table in the sheets that `names` lists, or else in the only one that fits.

    `read` takes a sheet's name, and what messages call that sheet.
    """
    in_use = [sheet for sheet in sheets if sheet.top_rows]
    if not in_use:
        raise PromptDialError(
            f"{source} is empty. It needs a header row and some data."
        )

    if names and names != ALL_THAT_FIT:
        chosen = sheets_named(names, [sheet.name for sheet in sheets], source)
        others = [
            Omission(source, _called(sheet.name, noun), "it was not named")
            for sheet in in_use
            if sheet.name not in chosen
        ]
    else:
        fitting = _that_fit(in_use, expected)
        showing = [sheet for sheet in fitting if not sheet.is_hidden] or fitting
        if len(showing) > 1 and not names:
            raise _ambiguous(source, showing, noun)
        chosen = [sheet.name for sheet in showing]
        others = [
            _passed_over(source, sheet, noun, fits=sheet in fitting)
            for sheet in in_use
            if sheet.name not in chosen
        ]

    tables = {}
    for name in chosen:
        # With several sheets in the file, a row's number alone would not find it.
        tables[name] = read(name, f"{source}#{name}" if len(in_use) > 1 else source)
    table = _one_under_another(source, tables)
    read_instead = frozenset(_called(name, noun) for name in chosen)
    passed_over = [
        PassedOver(**part.as_record(), instead=read_instead) for part in others
    ]
    return replace(table, omissions=(*passed_over, *table.omissions))
