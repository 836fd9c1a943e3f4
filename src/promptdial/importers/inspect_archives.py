"""Inspect's `.eval` files: a zip with a header, and a JSON file for each sample."""

import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from promptdial.core import limits
from promptdial.core.errors import PromptDialError
from promptdial.tables.json_files import json_values

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_HEADER = "header.json"
_HEADER_WHILE_RUNNING = "_journal/start.json"
# A member may understate its size, and only so much of it is then unpacked at once.
_BYTES_AT_A_TIME = 4096
_DAMAGE = (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, NotImplementedError)


def _check_size(members: list[zipfile.ZipInfo], path: Path) -> None:
    sizes = [member.file_size for member in members]
    has_huge_member = max(sizes, default=0) > limits.FILE_BYTES
    if has_huge_member or sum(sizes) > limits.UNPACKED_LOG_BYTES:
        raise PromptDialError(
            f"{path} unpacks to over the limit of {limits.FILE_BYTES // 2**20} MB for "
            f"a sample, or {limits.UNPACKED_LOG_BYTES // 2**30} GB in all. "
            "Export its scores as a table."
        )


def _value(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(name) as member:
        content = b"".join(iter(partial(member.read, _BYTES_AT_A_TIME), b""))
    (only,) = json_values(content.decode(), f"{archive.filename}, {name}")
    return only.value


def _whole_log(archive: zipfile.ZipFile) -> dict[str, Any]:
    # A sample that was run again is there twice, and its name opens the later one.
    names = dict.fromkeys(archive.namelist())
    if _HEADER in names:
        log = _value(archive, _HEADER)
    else:
        log = _value(archive, _HEADER_WHILE_RUNNING) | {"status": "started"}
    samples = [
        name for name in names if name.startswith("samples/") and name.endswith(".json")
    ]
    return log | {"samples": (_value(archive, name) for name in samples)}


@contextmanager
def opened(path: Path) -> Iterator[dict[str, Any]]:
    """The log as Inspect's JSON format has it. Its samples can be gone through once."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(archive.infolist(), path)
            yield _whole_log(archive)
    except _DAMAGE as error:
        raise PromptDialError(
            f"{path} is damaged or cut short ({error}). "
            "Copy it again, once Inspect has finished with it."
        ) from error
    except OSError as error:
        raise PromptDialError(
            f"Cannot read {path}: {error.strerror}. Name a file that you can open."
        ) from error
