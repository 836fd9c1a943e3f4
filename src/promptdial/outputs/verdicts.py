"""Writing a verdict, and setting it aside when it may no longer be true."""

import contextlib
import os
from collections.abc import Callable, Iterable, Set
from pathlib import Path

from promptdial.core.errors import PromptDialError, RunStopped
from promptdial.core.machine import explaining_failure
from promptdial.outputs.folder import Files, OutputFolder
from promptdial.outputs.ledger import Ledger
from promptdial.outputs.names import JUNIT, KEPT, VerdictFiles, kept_name
from promptdial.outputs.notices import Notice, is_a_notice
from promptdial.tables.json_files import read_json

Undo = Callable[[], object]
"""Puts a superseded verdict back as it was."""


def write_verdict(
    folder: OutputFolder,
    kind: VerdictFiles,
    files: Files,
    outdated: Iterable[str] = (),
    spared: Set[Path] = frozenset(),
) -> list[Path]:
    """Writes the files, in place of all that is left of an earlier verdict.

    The `outdated` files go too. Those at the `spared` paths stay.
    """
    ledger = folder.read_ledger()
    ledger.subjects[kind.name] = folder.subject
    ledger.superseded.discard(kind.name)

    earlier = kind.files_among(ledger.names)
    to_go = [name for name in [*earlier, *outdated] if name not in files]
    to_go += map(kept_name, earlier)
    # The heads come last, so that the rest is there for whoever reads them.
    in_order = dict(sorted(files.items(), key=lambda file: file[0] in kind.heads))
    folder.write(in_order, _without(spared, folder, to_go), ledger)
    return [folder.path / name for name in files]


def supersede(
    folder: OutputFolder,
    kind: VerdictFiles,
    command: str,
    spared: Set[Path] = frozenset(),
) -> Undo:
    """Moves a verdict to the subfolder for that, and leaves notices in its place.

    Edited files stay, as do those at the `spared` paths. On a full disk the verdict
    still goes, since moving it takes no room.
    """
    ledger = folder.read_ledger()
    was_superseded = kind.name in ledger.superseded
    earlier = _standing_files(folder, kind, ledger, spared)
    if not earlier:
        return lambda: None

    notice = Notice(kind, command)
    ledger.superseded.add(kind.name)
    to_keep = [
        name for name in earlier if _may_keep(name, folder, ledger, was_superseded)
    ]
    for name, content in earlier.items():
        ledger.note_mode(name)
        if name in to_keep:
            ledger.accept_also(kept_name(name), content)
    with contextlib.suppress(RunStopped):
        ledger.save()

    files: dict[str, str | bytes] = {}
    for name, content in earlier.items():
        was_moved = name in to_keep and _move_aside(folder.path, name)
        with explaining_failure(folder.path / name):
            (folder.path / name).unlink(missing_ok=True)
        text = notice.in_place_of(name, content)
        if text:
            files[name] = text
        copy = notice.kept_copy(name, content)
        if name in to_keep and (copy != content or not was_moved):
            files[kept_name(name)] = copy
    with contextlib.suppress(RunStopped):
        folder.write(files, ledger=ledger)

    def undo() -> None:
        ledger = folder.read_ledger()
        if not was_superseded:
            ledger.superseded.discard(kind.name)
        folder.write(earlier, map(kept_name, to_keep), ledger)

    return undo


def record_of_scores(folder: Path) -> Path:
    """The results.json that tells how the folder's scores.csv was made.

    Work that has not finished leaves the scores, but moves their record aside.
    """
    current = folder / "results.json"
    kept = folder / KEPT / "results.json"
    if not kept.is_file():
        return current
    with contextlib.suppress(PromptDialError):
        record = read_json(current)
        if isinstance(record, dict) and record.get("status") == "complete":
            return current
    return kept


def _without(spared: Set[Path], folder: OutputFolder, names: list[str]) -> list[str]:
    return [name for name in names if (folder.path / name).resolve() not in spared]


def _standing_files(
    folder: OutputFolder, kind: VerdictFiles, ledger: Ledger, spared: Set[Path]
) -> dict[str, bytes]:
    """The contents of the verdict's files that are ours, and no notices yet."""
    contents = {}
    for name in _without(spared, folder, kind.files_among(ledger.names)):
        if ledger.vouches_for(name):
            content = (folder.path / name).read_bytes()
            if not is_a_notice(content):
                contents[name] = content
    return contents


def _may_keep(
    name: str, folder: OutputFolder, ledger: Ledger, was_superseded: bool
) -> bool:
    if name == JUNIT:  # CI systems gather these from every subfolder
        return False
    if not os.path.lexists(folder.path / kept_name(name)):
        return True
    # The page of a run that stopped must not push out the last real verdict.
    return ledger.vouches_for(kept_name(name)) and not was_superseded


def _move_aside(folder: Path, name: str) -> bool:
    """False if the file cannot be moved, and has to be copied."""
    file = folder / name
    kept = folder / kept_name(name)
    if file.is_symlink():  # from another folder, it might lead nowhere
        return False
    try:
        # The user may have closed the subfolder of tables to others.
        kept.parent.mkdir(file.parent.stat().st_mode, parents=True, exist_ok=True)
        file.replace(kept)
    except OSError:
        return False
    return True
