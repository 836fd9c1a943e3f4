"""Facts about the machine, and writing to its disk safely."""

import contextlib
import math
import os
import shutil
from pathlib import Path

from promptdial.core.errors import PromptDialError

# The files that hold a container's CPU quota, and then the period that it is for.
_QUOTA_FILES = (
    ["cpu.max"],  # cgroups version 2
    ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"],  # version 1
)

_FOLDERS_OF_STREAMS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def cache_folder(name: str) -> Path:
    """A folder inside the user's cache, made if need be."""
    import platformdirs

    cache = os.environ.get("PROMPTDIAL_CACHE")
    if not cache:
        cache = platformdirs.user_cache_dir("promptdial")
    folder = Path(cache) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The number of cores that this process may use.

    That is the size of its affinity mask, capped by a container's CPU quota.
    """
    cores = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    for names in _QUOTA_FILES:
        try:
            text = " ".join((cgroup / name).read_text() for name in names)
            quota, period = map(int, text.split())
        except (OSError, ValueError):
            # There is no such controller, or the quota is "max".
            continue
        if quota > 0:
            cores = min(cores, math.ceil(quota / period))
    return cores


def return_freed_memory() -> None:
    """Hands freed memory back to the system.

    glibc keeps what other threads freed, where a new model cannot use it.
    """
    import ctypes

    # Other C libraries have no such function.
    with contextlib.suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)


def write_whole(path: Path, content: str | bytes) -> Path:
    """Writes a file in one step, so that a full disk or a kill leaves the old intact.

    It replaces whatever is there, and keeps its permissions. Results go through
    `OutputFolder` instead, which spares the user's files.
    """
    if isinstance(content, str):
        content = content.encode("utf-8", "replace")
    try:
        if _is_a_stream(path):
            with path.open("ab") as stream:
                stream.write(content)
        else:
            _replace(path, content)
    except OSError as error:
        raise PromptDialError(
            f"Cannot write {path}: {error.strerror}. "
            "Free some space, close any program that has it open, "
            "or choose another place. Stored answers are safe."
        ) from error
    return path


def _is_a_stream(path: Path) -> bool:
    """Such as a pipe, or /dev/stdout, which may lead to a log with earlier lines."""
    return path.is_fifo() or path.parent in _FOLDERS_OF_STREAMS


def _replace(path: Path, content: bytes) -> None:
    """A link is itself replaced, since what it leads to may be someone's baseline."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with partial.open("wb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.write(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
