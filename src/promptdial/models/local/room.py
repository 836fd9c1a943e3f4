"""Whether a model fits this machine, which is known before its weights are fetched."""

import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from promptdial.core.errors import PromptDialError, joined
from promptdial.core.memory import memory_within_reach
from promptdial.models.local.files import ModelFiles, size_text

# What a model on the CPU may use besides its weights, with no `working_memory`.
SHARE_OF_FREE_MEMORY = 0.25


class DiskNeed(NamedTuple):
    """Files that are yet to be written."""

    purpose: str  # such as "the download"
    folder: Path
    size: int  # in bytes
    variable: str  # of the environment, which moves the folder


def check_disk(name: str, needs: Iterable[DiskNeed]) -> None:
    """Raises if a disk lacks room for all that is to go on it."""
    by_disk = defaultdict(list)
    for need in needs:
        if need.size:
            by_disk[need.folder.stat().st_dev].append(need)
    for on_one_disk in by_disk.values():
        folder = on_one_disk[0].folder
        free = shutil.disk_usage(folder).free
        if sum(need.size for need in on_one_disk) <= free:
            continue
        sizes = [f"{size_text(need.size)} for {need.purpose}" for need in on_one_disk]
        variables = [need.variable for need in on_one_disk]
        raise PromptDialError(
            f"'{name}' needs {joined(sizes, 'and')}, but the disk of {folder} has "
            f"{size_text(free)} free. Free some space, set {joined(variables, 'or')} "
            "to a folder on another disk, or serve the model and give its `url`."
        )


def check_memory(files: ModelFiles, precision: str) -> None:
    """Raises if the weights alone would not fit in memory, even with swap."""
    needed = files.loaded_bytes(precision)
    available = memory_within_reach()
    if needed <= available:
        return
    remedies = []
    halved = files.loaded_bytes("bfloat16")
    if halved < needed:
        remedies.append(f"set `dtype: bfloat16` ({size_text(halved)})")
    remedies += [
        "run it on GPUs with `device: cuda`",
        "serve it and give its `url`",
        "choose a smaller model",
    ]
    raise PromptDialError(
        f"'{files.name}' needs about {size_text(needed)} of memory in {precision}, and "
        f"{size_text(available)} is available. You can {joined(remedies, 'or')}."
    )
