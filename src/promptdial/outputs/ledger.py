"""The hidden file that says which of a folder's files PromptDial wrote."""

import hashlib
import json
from collections.abc import Container
from pathlib import Path
from typing import Self

from promptdial.core.machine import write_whole
from promptdial.outputs.release_1 import files_written_by_release_1

LEDGER = ".promptdial-files.json"

_ABOUT = (
    "Checksums of the files that PromptDial wrote here. "
    "It replaces or deletes no others."
)

# What reading a ledger raises if there is none, or if it is damaged.
_UNREADABLE = (
    FileNotFoundError,
    NotADirectoryError,
    ValueError,
    KeyError,
    TypeError,
)


def _checksum(content: bytes) -> str:
    # Git may change line endings when it checks out a saved baseline. That is no edit.
    content = content.replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()


class Ledger:
    """The checksums of the files that PromptDial wrote in one folder, by their names.

    A file has two checksums only while it is being replaced. Changes reach the disk
    with `save`.
    """

    def __init__(self, folder: Path, checksums: dict[str, list[str]]) -> None:
        self._folder = folder
        self._checksums = checksums

    @classmethod
    def read(cls, folder: Path, known: Container[Path]) -> Self:
        """The folder's ledger or, if it has none, one of the outputs it seems to hold.

        Release 1 kept no ledger, and copying a folder's visible files leaves it behind.
        `known` are the files that a study's store lists as its outputs.
        """
        try:
            content = (folder / LEDGER).read_bytes()
            checksums = dict(json.loads(content)["files"])
        except _UNREADABLE:
            checksums = {}
            for name in files_written_by_release_1(folder, known):
                content = (folder / name).read_bytes()
                checksums[name] = [_checksum(content)]
        return cls(folder, checksums)

    @property
    def names(self) -> list[str]:
        return list(self._checksums)

    def vouches_for(self, name: str) -> bool:
        """Whether the file is there, and is as PromptDial wrote it."""
        file = self._folder / name
        if name not in self._checksums or not file.is_file():
            return False
        return _checksum(file.read_bytes()) in self._checksums[name]

    def accept_also(self, name: str, content: bytes) -> None:
        """Lets the file have this content, as well as any that it may have now."""
        checksums = self._checksums.setdefault(name, [])
        checksums.append(_checksum(content))

    def accept_only(self, name: str, content: bytes) -> None:
        """Lets the file have this content, and no other."""
        self._checksums[name] = [_checksum(content)]

    def save(self) -> None:
        document = {"about": _ABOUT, "files": self._checksums}
        text = json.dumps(document, indent=1, sort_keys=True)
        write_whole(self._folder / LEDGER, text + "\n")
