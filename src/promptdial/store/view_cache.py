"""The file beside a store that keeps answers' scores, so that `view` opens quickly."""

from pathlib import Path

from promptdial.core.machine import delete_partial_files, write_whole
from promptdial.store.database import Database


class ViewCache:
    """It holds no words and no ids, but it does hold people's scores.

    So every withdrawal deletes it. It is not in the store, so that looking at a study
    never holds up a command that writes to it.
    """

    def __init__(self, database: Database) -> None:
        self.path = Path(f"{database.path}-view")

    def write(self, content: bytes) -> None:
        write_whole(self.path, content)

    def delete(self) -> None:
        delete_partial_files(self.path.parent, of=self.path.name)
        self.path.unlink(missing_ok=True)
