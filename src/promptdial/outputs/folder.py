"""A folder of outputs, in which the user's files and edits are safe."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from promptdial.core.errors import PromptDialError, listed
from promptdial.core.machine import write_whole
from promptdial.outputs.ledger import LEDGER, Ledger

# The subfolder that holds tables.
TABLES = "tables"

_MOST_FILES_LISTED = 30

Files = Mapping[str, str]
"""The texts of files, by names such as `scores.csv` or `tables/table_1.tex`."""


class FileInTheWay(PromptDialError):
    """Writing an output would replace one of the user's files, or their edit."""


class OutputFolder:
    """Replaces and deletes only files that PromptDial wrote and that nobody has edited.

    A hidden ledger in the folder holds their checksums, so the folder can be moved or
    copied. `known` are the files that a study's store lists as its outputs. They help
    to recognise the outputs in a folder that has no ledger.
    """

    def __init__(self, path: Path, known: Iterable[Path] = ()) -> None:
        self.path = path
        self._known = {file.resolve() for file in known}

    def check_free(self, names: Iterable[str]) -> None:
        """Raises if writing these files would harm one of the user's.

        Call it before paying for any answer.
        """
        self._refuse_unless_ours(names, self._read_ledger())

    def edited(self) -> list[str]:
        """The files that PromptDial wrote, and that have been changed since."""
        ledger = self._read_ledger()
        return self._in_the_way(ledger.names, ledger)

    def write(self, files: Files) -> list[Path]:
        """Writes all the files, or none if one is in the way. Returns their paths."""
        ledger = self._read_ledger()
        self._refuse_unless_ours(files, ledger)

        # Until all are written, the old and the new content both count as ours. So a
        # kill midway blocks no rerun.
        contents = {}
        for name, text in files.items():
            contents[name] = text.encode("utf-8", "replace")
            ledger.accept_also(name, contents[name])
        ledger.save()

        written = []
        for name, content in contents.items():
            written.append(write_whole(self.path / name, content))
            ledger.accept_only(name, content)
        ledger.save()
        return written

    def delete(self, names: Iterable[str]) -> list[Path]:
        """Deletes those of the files that are ours, and returns those that it left."""
        ledger = self._read_ledger()
        ours = []
        left = []
        for name in names:
            file = self.path / name
            if ledger.vouches_for(name):
                ours.append(file)
            elif file.exists():
                left.append(file)
        if ours:
            # With no ledger, outputs are recognised by files that may be about to go.
            # So what was recognised is written down first.
            ledger.save()
        for file in ours:
            file.unlink()
        return left

    def _read_ledger(self) -> Ledger:
        return Ledger.read(self.path, self._known)

    def _in_the_way(self, names: Iterable[str], ledger: Ledger) -> list[str]:
        """Those of the files that exist, and that are not as PromptDial wrote them."""
        in_the_way = []
        for name in dict.fromkeys(names):
            file = self.path / name
            if file.exists() and not ledger.vouches_for(name):
                in_the_way.append(name)
        return in_the_way

    def _refuse_unless_ours(self, names: Iterable[str], ledger: Ledger) -> None:
        in_the_way = self._in_the_way(names, ledger)
        if not in_the_way:
            return
        files = listed(in_the_way, _MOST_FILES_LISTED)
        raise FileInTheWay(
            f"This would replace {files} in {self.path}, which PromptDial did not "
            "write, or which was edited since. Move, rename or delete what is in the "
            "way, or choose another folder with --out."
        )


def by_folder(files: Iterable[Path]) -> dict[Path, list[str]]:
    """Sorts outputs by the folder they were written to, with their names inside it."""
    names = defaultdict(list)
    for file in files:
        folder = _output_folder_of(file)
        name = file.relative_to(folder).as_posix()
        names[folder].append(name)
    return dict(names)


def _output_folder_of(file: Path) -> Path:
    folder = file.parent
    # A folder of outputs may itself be called `tables`, but then it has its own ledger.
    if folder.name == TABLES and not (folder / LEDGER).exists():
        return folder.parent
    return folder
