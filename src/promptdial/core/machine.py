"""Facts about the machine, and writing to its disk safely."""

import contextlib
import math
import os
import shutil
from pathlib import Path

from promptdial.core.errors import PromptDialError


def cache_folder(name: str) -> Path:
    import platformdirs

    folder = Path(os.environ.get("PROMPTDIAL_CACHE") or platformdirs.user_cache_dir("promptdial")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores this process may use: its affinity mask, capped by a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroup / name).read_text() for name in files).split())
        except (OSError, ValueError):  # no such controller, or the quota is "max"
            continue
        if quota > 0:
            cores = min(cores, math.ceil(quota / period))
    return cores


def return_freed_memory() -> None:
    """glibc keeps what other threads have freed, where a model loaded afterwards cannot use it."""
    import ctypes

    with contextlib.suppress(AttributeError, OSError, TypeError):  # another C library
        ctypes.CDLL(None).malloc_trim(0)


def _replace(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with partial.open("wb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.write(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes) -> Path:
    """Replace a file in one step, so that a full disk or a kill leaves the old one intact. It keeps its permissions."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    try:
        if path.is_char_device() or path.is_fifo():  # such as /dev/stdout
            path.write_bytes(data)
        else:
            _replace(path.resolve(), data)
    except OSError as error:
        raise PromptDialError(
            f"Cannot write {path}: {error.strerror}. Free some space, close any program that has it open, "
            "or choose another place. Stored answers are safe."
        ) from error
    return path
