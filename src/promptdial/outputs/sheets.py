"""Spreadsheets that go out to a person and come back."""

from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from promptdial.core.errors import PromptDialError, counted
from promptdial.core.progress import Progress
from promptdial.store import Store
from promptdial.tables import Table
from promptdial.tables.writing import write_table


def write_sheet(
    store: Store, path: Path, columns: list[str], rows: Sequence[Sequence[object]], owners: Iterable[tuple[str, str]]
) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise PromptDialError(f"{path} is no name for a sheet. End it in .xlsx or .csv.")
    if path.exists():
        raise PromptDialError(
            f"{path} exists, and may hold someone's work. Read it in with --read, or name a new file."
        )
    store.outputs.record_sheet(write_table(path, columns, rows, for_excel=True), owners)


def known_rows(table: Table, known: Container[str], progress: Progress) -> list[tuple[int, str]]:
    """Each row's index and id. A row whose prompt has since changed or been withdrawn is passed over."""
    names = table.names(table.need("id"))
    rows = [(index, name) for index, name in enumerate(names) if name in known]
    if not rows:
        raise PromptDialError(f"No id in {table.source} belongs to this study as it now stands. Write a new sheet.")
    if len(rows) < len(names):
        first = next(index for index, name in enumerate(names) if name not in known)
        progress.note(
            f"Passed over {counted(len(names) - len(rows), 'row')} with an unknown id (first: {table.where(first)})."
        )
    return rows
