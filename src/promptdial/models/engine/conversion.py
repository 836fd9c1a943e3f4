"""The cache of converted models, with a folder of ONNX graphs and weights for each."""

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
from promptdial.models.local.room import DiskNeed

_GRAPH_VERSION = 1
_DIGEST_DIGITS = 24
# This file is written last and lists the sizes of the others, so it shows that a
# conversion is whole.
_SEAL = "sizes"


def converted_folder(
    files: ModelFiles,
    architecture: Architecture,
    progress: Progress,
) -> Path:
    """Returns the folder of this model's graphs.

    The model is converted first, unless a whole conversion is there already.
    """
    folder = _folder_of(files)
    with FileLock(f"{folder}.lock"):  # other processes may want the same model
        if not _is_whole(folder):
            _convert(files, architecture, folder, progress)
    return folder


def room_to_convert(files: ModelFiles) -> DiskNeed:
    """The disk space that the model's conversion is still to take."""
    folder = _folder_of(files)
    size = 0 if _is_whole(folder) else files.loaded_bytes("float32")
    return DiskNeed("the engine's fp32 copy", folder.parent, size, "PROMPTDIAL_CACHE")


def _folder_of(files: ModelFiles) -> Path:
    short_digest = files.digest[:_DIGEST_DIGITS]
    return cache_folder("engine") / f"{short_digest}-v{_GRAPH_VERSION}"


def _is_whole(folder: Path) -> bool:
    seal = folder / _SEAL
    if not seal.is_file():
        return False
    return seal.read_text() == _file_sizes(folder)


def _file_sizes(folder: Path) -> str:
    sizes = {}
    for path in sorted(folder.iterdir()):
        if path.name != _SEAL:
            sizes[path.name] = path.stat().st_size
    return json.dumps(sizes)


def _convert(
    files: ModelFiles,
    architecture: Architecture,
    folder: Path,
    progress: Progress,
) -> None:
    # Only a conversion needs the onnx package, which is slow to import.
    from promptdial.models.engine.graph import write_graphs

    tensors = Tensors(files.weights)
    progress.note(f"Converting {files.name} for the embedded engine (once).")
    shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir()
        write_graphs(tensors, architecture, folder)
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise PromptDialError(
            f"Cannot write the converted model to {folder}: {error.strerror}. "
            "It takes 4 bytes a parameter; "
            "free some space, or set PROMPTDIAL_CACHE to another folder."
        ) from error
    write_whole(folder / _SEAL, _file_sizes(folder))
