"""The cache of converted models."""

import json
import shutil
from pathlib import Path

from filelock import FileLock

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import cache_folder, write_whole
from promptdial.core.progress import Progress
from promptdial.models.engine.architecture import Architecture
from promptdial.models.engine.tensors import Tensors
from promptdial.models.local.files import ModelFiles

_GRAPH_VERSION = 1


def _sizes(folder: Path) -> str:
    return json.dumps({path.name: path.stat().st_size for path in sorted(folder.iterdir()) if path.name != "sizes"})


def converted(files: ModelFiles, shape: Architecture, progress: Progress) -> Path:
    """The folder of this model's graphs. One left half-written or cut short is written again."""
    folder = cache_folder("engine") / f"{files.digest[:24]}-v{_GRAPH_VERSION}"
    seal = folder / "sizes"
    with FileLock(f"{folder}.lock"):
        if seal.is_file() and seal.read_text() == _sizes(folder):
            return folder
        from promptdial.models.engine.graph import write_graphs

        tensors = Tensors(files.weights)
        progress.note(f"Converting {files.name} for the embedded engine (once).")
        shutil.rmtree(folder, ignore_errors=True)
        try:
            folder.mkdir()
            write_graphs(tensors, shape, folder)
        except OSError as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise PromptDialError(
                f"Cannot write the converted model to {folder}: {error.strerror}. It takes 4 bytes a parameter; "
                "free some space, or set PROMPTDIAL_CACHE to another folder."
            ) from error
        write_whole(seal, _sizes(folder))
    return folder
