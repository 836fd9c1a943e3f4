"""Which files were written from the store, so that a withdrawal can reach them."""

import os
from collections.abc import Iterable
from pathlib import Path

from promptdial.store.database import Database


class Outputs:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._folder = database.path.parent.resolve()

    def record(self, paths: Iterable[Path], kind: str) -> None:
        """Paths inside the study's folder are kept relative, so that the folder can be moved or copied."""
        places = [path.resolve() for path in paths]
        names = [os.path.relpath(one, self._folder) if one.is_relative_to(self._folder) else str(one) for one in places]
        self._database.each("INSERT OR REPLACE INTO outputs VALUES (?, ?)", [(name, kind) for name in names])

    def existing(self, kind: str) -> list[Path]:
        rows = self._database.rows("SELECT path FROM outputs WHERE kind = ? ORDER BY path", kind)
        return [path for (name,) in rows if (path := self._folder / name).is_file()]

    def written(self) -> list[Path]:
        """Result and export files, with saved scores."""
        return self.existing("results") + self.existing("scores")

    def record_sheet(self, path: Path, owners: Iterable[tuple[str, str]]) -> None:
        """A sheet holds someone's work, so only the rows of a person who withdraws are taken out of it."""
        self.record([path], "sheet")
        self._database.each("INSERT OR IGNORE INTO sheet_rows VALUES (?, ?)", owners)

    def sheet_rows(self, person: str) -> set[str]:
        return {row for (row,) in self._database.rows("SELECT row FROM sheet_rows WHERE person = ?", person)}
