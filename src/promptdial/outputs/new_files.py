"""Files that are the user's from the moment they are written, such as a study file."""

import os
from collections.abc import Mapping
from pathlib import Path

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import as_bytes, delete_partial_files, write_whole


def require_unused(path: Path) -> None:
    if os.path.lexists(path):
        raise PromptDialError(
            f"{path} already exists. Name another place, or remove it first."
        )


def create(files: Mapping[Path, str | bytes]) -> None:
    """Writes new files, and never over another.

    The last one shows that all are there. So any before it that already have their
    content are taken for the work of the same command, which was cut short.
    """
    *leading, last = files
    require_unused(last)
    for path in leading:
        if not (path.is_file() and path.read_bytes() == as_bytes(files[path])):
            require_unused(path)
    for path, content in files.items():
        delete_partial_files(path.parent, of=path.name)
        write_whole(path, content)
