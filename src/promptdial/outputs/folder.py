"""A folder of outputs, which knows which of its files PromptDial wrote and whether they were edited since."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from promptdial.core.errors import PromptDialError, listed
from promptdial.core.machine import write_whole
from promptdial.outputs.release_1 import files_written_by_release_1

LEDGER = ".promptdial-files.json"
TABLES = "tables"

Files = Mapping[str, str]
"""The text of some files, by their names inside a folder, such as `scores.csv` or `tables/table_1.tex`."""

# By file name, the checksums that the file may have. There are two only while the file is being replaced.
_Ledger = dict[str, list[str]]


def _checksum(content: bytes) -> str:
    # Git may change line endings when it checks out a saved baseline. That is no edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


class OutputFolder:
    """Replaces and deletes only files that PromptDial wrote and that nobody has edited.

    A hidden ledger in the folder holds their checksums, so the folder can be moved or copied.
    `known` are the files that a study's store lists as its outputs. They help to recognise a folder with no ledger.
    """

    def __init__(self, path: Path, known: Iterable[Path] = ()) -> None:
        self.path = path
        self._known = {file.resolve() for file in known}

    def check_free(self, names: Iterable[str]) -> None:
        """Raises if writing these files would harm one of the user's. Call it before paying for any answer."""
        self._refuse_unless_ours(names, self._read_ledger())

    def edited(self) -> list[str]:
        """The files that PromptDial wrote, and that have been changed since."""
        ledger = self._read_ledger()
        return [name for name in ledger if self._is_in_the_way(name, ledger)]

    def write(self, files: Files) -> list[Path]:
        """Writes all of the files, or none of them if one is in the way. Returns their paths."""
        ledger = self._read_ledger()
        self._refuse_unless_ours(files, ledger)
        contents = {name: text.encode("utf-8", "replace") for name, text in files.items()}
        checksums = {name: [_checksum(content)] for name, content in contents.items()}

        # Until all are written, the old and the new content both count as ours. So a kill midway blocks no rerun.
        old_or_new = {name: ledger.get(name, []) + checksums[name] for name in files}
        self._write_ledger(ledger | old_or_new)
        written = [write_whole(self.path / name, content) for name, content in contents.items()]
        self._write_ledger(ledger | checksums)
        return written

    def delete(self, names: Iterable[str]) -> list[Path]:
        """Deletes those of the files that are ours. Returns the paths of the ones that it had to leave."""
        ledger = self._read_ledger()
        left = [name for name in names if (self.path / name).exists()]
        ours = [name for name in left if self._matches(name, ledger)]
        if ours:
            # A folder with no ledger is recognised by files that are about to go, so write down what was recognised.
            self._write_ledger(ledger)
        for name in ours:
            (self.path / name).unlink()
            left.remove(name)
        return [self.path / name for name in left]

    def _matches(self, name: str, ledger: _Ledger) -> bool:
        file = self.path / name
        return name in ledger and file.is_file() and _checksum(file.read_bytes()) in ledger[name]

    def _is_in_the_way(self, name: str, ledger: _Ledger) -> bool:
        return (self.path / name).exists() and not self._matches(name, ledger)

    def _refuse_unless_ours(self, names: Iterable[str], ledger: _Ledger) -> None:
        in_the_way = [name for name in dict.fromkeys(names) if self._is_in_the_way(name, ledger)]
        if in_the_way:
            raise PromptDialError(
                f"This would replace {listed(in_the_way, 30)} in {self.path}, which PromptDial did not write, or which "
                "was edited since. Nothing was replaced. Move or rename what you want to keep, "
                "or choose another folder with --out."
            )

    def _read_ledger(self) -> _Ledger:
        try:
            return dict(json.loads((self.path / LEDGER).read_bytes())["files"])
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            # Release 1 kept no ledger, and copying a folder's visible files leaves it behind.
            names = files_written_by_release_1(self.path, self._known)
            return {name: [_checksum((self.path / name).read_bytes())] for name in names}

    def _write_ledger(self, ledger: _Ledger) -> None:
        about = "Checksums of the files that PromptDial wrote here. It replaces or deletes no others."
        write_whole(self.path / LEDGER, json.dumps({"about": about, "files": ledger}, indent=1, sort_keys=True) + "\n")


def by_folder(files: Iterable[Path]) -> dict[Path, list[str]]:
    """Sorts the paths of outputs into the folders that they were written to, with their names inside each."""
    names: dict[Path, list[str]] = {}
    for file in files:
        # A folder of outputs may itself be called `tables`, but then it has a ledger of its own.
        is_table = file.parent.name == TABLES and not (file.parent / LEDGER).exists()
        folder = file.parent.parent if is_table else file.parent
        names.setdefault(folder, []).append(file.relative_to(folder).as_posix())
    return names
