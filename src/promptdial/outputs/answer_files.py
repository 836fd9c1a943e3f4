"""A file of answers, which may lie anywhere. The study's store keeps track of it."""

import os
from collections.abc import Iterator, Set
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from promptdial.core.errors import PromptDialError
from promptdial.core.ids import LOST_DIGITS, has_lost_digits
from promptdial.core.machine import (
    delete_partial_files,
    explaining_failure,
    written_beside,
)
from promptdial.outputs.folder import FileInTheWay
from promptdial.outputs.ledger import checksum_of_file
from promptdial.outputs.new_files import require_unused
from promptdial.store import Store
from promptdial.store.outputs import ANSWERS
from promptdial.tables.sifting import sieve_of

_OWNER_ONLY = 0o600


@contextmanager
def new_answer_file(path: Path) -> Iterator[BinaryIO]:
    """For answers that no study keeps track of. Only its owner can read the file."""
    with explaining_failure(path):
        delete_partial_files(path.parent, of=path.name)
        with written_beside(path, b"", _OWNER_ONLY) as partial:
            with partial.open("wb") as file:
                yield file
            require_unused(path)
            partial.replace(path)


class AnswerFile:
    """It is replaced only while it is as this study wrote it."""

    def __init__(self, path: Path, store: Store) -> None:
        self._path = path
        self._store = store
        self._outputs = store.outputs

    def check_free(self, inputs: Set[Path]) -> None:
        """Raises if writing it would harm one of the user's files."""
        if not os.path.lexists(self._path):
            return
        if Path(os.path.realpath(self._path)) in inputs:
            problem = "which the study reads"
        elif not self._is_unedited():
            problem = "which is not this study's table of answers, or was edited since"
        else:
            return
        raise FileInTheWay(
            f"This would replace {self._path}, {problem}. Name another file with --out."
        )

    @contextmanager
    def writing(self) -> Iterator[BinaryIO]:
        """Gives a new file that only its owner can read. Call `check_free` first."""
        withdrawals = self._store.contributions.withdrawn_count()
        self._outputs.record([self._path], ANSWERS)
        with self._replacing(_OWNER_ONLY, as_ours=True) as file:
            yield file
        if self._store.contributions.withdrawn_count() != withdrawals:
            self.remove_withdrawn()  # the withdrawal came too early to find this file

    def remove_withdrawn(self) -> None:
        """Takes out the rows of whoever has withdrawn, and keeps the user's edits.

        Raises `PromptDialError` if some of their rows may be left.
        """
        is_unedited = self._is_unedited()
        sieve = sieve_of(self._path, is_unedited)
        contributions = self._store.contributions
        withdrawn = contributions.withdrawn_among(sieve.people - {""})
        if withdrawn:
            mode = self._path.stat().st_mode
            with self._replacing(mode, as_ours=is_unedited) as file:
                sieve.copy_without(withdrawn, file)
        rounded = filter(has_lost_digits, sieve.people - withdrawn)
        if not is_unedited and not all(map(contributions.rows_about, rounded)):
            raise PromptDialError(f"{self._path}: {LOST_DIGITS}")

    def _is_unedited(self) -> bool:
        checksums = self._outputs.checksums(self._path)
        if not checksums or not self._path.is_file():
            return False
        try:
            return checksum_of_file(self._path) in checksums
        except OSError as error:
            raise PromptDialError(
                f"Cannot read {self._path}: {error.strerror}. Check its permissions."
            ) from error

    @contextmanager
    def _replacing(self, mode: int, as_ours: bool) -> Iterator[BinaryIO]:
        """The old file stays until the new one is whole."""
        target = self._path.resolve()  # behind a link, the old rows would stay
        with explaining_failure(self._path):
            delete_partial_files(target.parent, of=target.name)
            with written_beside(target, b"", mode | _OWNER_ONLY) as partial:
                with partial.open("wb") as file:
                    yield file
                partial.chmod(mode)
                # For a moment both contents count as ours, so a kill blocks no rerun.
                new = [checksum_of_file(partial)] if as_ours else []
                old = self._outputs.checksums(self._path)
                self._outputs.note_checksums(self._path, old + new)
                partial.replace(target)
        self._outputs.note_checksums(self._path, new)
