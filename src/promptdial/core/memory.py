"""How much more memory this process can take."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class _Controller(NamedTuple):
    """Where one version of Linux's control groups keeps its account of memory."""

    name: str  # in /proc/self/cgroup, and of its folder
    limit_file: str
    usage_file: str
    # The lines of memory.stat that count cached files, which can simply be dropped. A
    # file is "active" once it has been read twice, as a model's weights soon are.
    reclaimable: tuple[str, ...]


_CONTROLLERS = (
    _Controller("", "memory.max", "memory.current", ("inactive_file", "active_file")),
    _Controller(
        "memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_inactive_file", "total_active_file"),
    ),
)


def free_memory(root: Path = Path("/")) -> int:
    """Returns the bytes that are free, which in a container is often far less.

    A container sees its host's memory, but is killed at its own limit.
    """
    import psutil

    free_on_the_host = psutil.virtual_memory().available
    return min([free_on_the_host, *_room_under_limits(root)])


def memory_within_reach(root: Path = Path("/")) -> int:
    """Returns what would be free if other programs were moved out to swap."""
    import psutil

    memory = psutil.virtual_memory()
    if sys.platform == "darwin":  # it compresses memory, and adds swap as it needs
        on_the_host = memory.total
    else:
        on_the_host = memory.available + psutil.swap_memory().free
    return min([on_the_host, *_room_under_limits(root)])


def _room_under_limits(root: Path) -> Iterator[int]:
    for controller in _CONTROLLERS:
        for group in _own_groups(root, controller):
            try:
                limit = int((group / controller.limit_file).read_text())
                usage = int((group / controller.usage_file).read_text())
                statistics = (group / "memory.stat").read_text().splitlines()
            except (OSError, ValueError):
                continue  # there is no such group here, or its limit is "max"
            counts = dict(line.split() for line in statistics)
            cached = sum(int(counts.get(line, 0)) for line in controller.reclaimable)
            held = usage - cached
            yield max(0, limit - held)


def _own_groups(root: Path, controller: _Controller) -> Iterator[Path]:
    """Yields this process's group and those above it, since any may set the limit."""
    memberships = root / "proc/self/cgroup"
    if not memberships.is_file():
        return
    top = root / "sys/fs/cgroup" / controller.name
    for line in memberships.read_text().splitlines():
        _, names, path = line.split(":", maxsplit=2)
        if controller.name in names.split(","):
            own = Path(path.lstrip("/"))
            for group in (own, *own.parents):
                yield top / group
