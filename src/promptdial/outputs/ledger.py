"""The hidden file that says which of a folder's files PromptDial wrote."""

import hashlib
import json
import stat
from collections.abc import Container, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from promptdial.core.machine import write_whole
from promptdial.outputs.names import KEPT, LEDGER, kept_name
from promptdial.outputs.release_1 import files_written_by_release_1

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
    AttributeError,
)


def _checksum_of_lines(lines: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for line in lines:
        # Git may change line endings when it checks out a baseline. That is no edit.
        digest.update(line.replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def checksum(content: bytes) -> str:
    return _checksum_of_lines([content])


def checksum_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return _checksum_of_lines(file)


@dataclass(frozen=True)
class Subject:
    """What a verdict is about: a study, and a digest of each model by its name."""

    study: str = ""
    models: dict[str, str] = field(default_factory=dict)

    def has_changed_into(self, now: "Subject") -> bool:
        """Whether a model of the same study is now different or gone."""
        if self.study != now.study:
            return False
        return not self.models.items() <= now.models.items()


class Ledger:
    """What is known of the files that PromptDial wrote in one folder, by their names.

    A file has two checksums only while it is being replaced. Changes reach the disk
    with `save`.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._checksums: dict[str, list[str]] = {}
        # The permissions of files that were taken away, for when they come back.
        self._modes: dict[str, int] = {}
        # By the name of each kind of verdict.
        self.subjects: dict[str, Subject] = {}
        self.superseded: set[str] = set()
        # The checksums of the last check's summaries that the user had put elsewhere,
        # by their paths from this folder.
        self.summaries: dict[str, str] = {}

    @classmethod
    def read(cls, folder: Path, known: Container[Path]) -> Self:
        """The folder's ledger or, if it has none, one of the outputs it seems to hold.

        Release 1 kept no ledger, and copying a folder's visible files leaves it behind.
        `known` are the files that a study's store lists as its outputs.
        """
        try:
            ledger = cls._saved_in(folder)
        except _UNREADABLE:
            ledger = cls(folder)
            kept = files_written_by_release_1(folder / KEPT, known)
            names = files_written_by_release_1(folder, known)
            for name in [*names, *map(kept_name, kept)]:
                ledger.accept_only(name, (folder / name).read_bytes())
        ledger._follow_moved_files()
        return ledger

    @classmethod
    def _saved_in(cls, folder: Path) -> Self:
        saved = json.loads((folder / LEDGER).read_bytes())
        ledger = cls(folder)
        ledger._checksums = dict(saved["files"])
        ledger._modes = dict(saved.get("modes", {}))
        for kind, subject in saved.get("subjects", {}).items():
            ledger.subjects[kind] = Subject(**subject)
        ledger.superseded = set(saved.get("superseded", []))
        ledger.summaries = dict(saved.get("summaries", {}))
        return ledger

    def _follow_moved_files(self) -> None:
        """A verdict is moved aside even when the disk is too full to note that."""
        for name, checksums in list(self._checksums.items()):
            kept = self._folder / kept_name(name)
            if kept.is_file() and checksum_of_file(kept) in checksums:
                self.accept_only(kept_name(name), kept.read_bytes())

    @property
    def names(self) -> list[str]:
        return list(self._checksums)

    def vouches_for(self, name: str) -> bool:
        """Whether the file is there, and is as PromptDial wrote it."""
        file = self._folder / name
        if name not in self._checksums or not file.is_file():
            return False
        return checksum_of_file(file) in self._checksums[name]

    def accept_also(self, name: str, content: bytes) -> None:
        """Lets the file have this content, as well as any that it may have now."""
        checksums = self._checksums.setdefault(name, [])
        checksums.append(checksum(content))

    def accept_only(self, name: str, content: bytes) -> None:
        """Lets the file have this content, and no other."""
        self._checksums[name] = [checksum(content)]

    def note_mode(self, name: str) -> None:
        """Remembers the permissions of a file that is about to go, if it is there."""
        file = self._folder / name
        if file.exists():
            self._modes[name] = stat.S_IMODE(file.stat().st_mode)

    def mode_of(self, name: str) -> int | None:
        return self._modes.get(name)

    def forget_mode(self, name: str) -> None:
        self._modes.pop(name, None)

    def save(self) -> None:
        document = {
            "about": _ABOUT,
            "files": self._checksums,
            "modes": self._modes,
            "subjects": {kind: asdict(about) for kind, about in self.subjects.items()},
            "superseded": sorted(self.superseded),
            "summaries": self.summaries,
        }
        text = json.dumps(document, indent=1, sort_keys=True)
        write_whole(self._folder / LEDGER, text + "\n")
