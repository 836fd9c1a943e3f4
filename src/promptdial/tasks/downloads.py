"""Benchmark files: from `data_dir`, from the cache, or downloaded and checksummed."""

import hashlib
import logging
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from promptdial.core.errors import PromptDialError, shorten
from promptdial.core.machine import cache_folder, write_whole
from promptdial.core.progress import Progress
from promptdial.tasks.catalogue import BenchmarkFile, benchmarks


def _download(url: str) -> bytes:
    import pooch

    pooch.get_logger().setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        return Path(pooch.retrieve(url, None, "file", folder, downloader=pooch.HTTPDownloader(timeout=30))).read_bytes()


def _assembled(url: str, file: BenchmarkFile) -> bytes:
    if not file.parts:
        return _download(url)
    return b"".join(
        line + b"\n" for part in file.parts for line in _download(url.format(part)).splitlines()[:: file.every]
    )


@dataclass(frozen=True)
class BenchmarkFiles:
    data_dir: Path | None
    progress: Progress

    def path(self, benchmark: str, name: str) -> Path:
        if self.data_dir and (own := self.data_dir / benchmark / name).is_file():
            return own
        entry = benchmarks()[benchmark]
        file, cached = entry.files[name], cache_folder("benchmarks") / benchmark / name
        if cached.is_file() and hashlib.sha256(cached.read_bytes()).hexdigest() == file.sha256:
            return cached
        host = os.environ.get("PROMPTDIAL_MIRROR", "https://raw.githubusercontent.com").rstrip("/")
        url = f"{host}/{entry.source}/{file.path}"
        what = f"every {file.every}th line of each file {url.format('*')}, in name order," if file.parts else url
        by_hand = f"Try again, or save {what} as {self.data_dir / benchmark / name if self.data_dir else cached}"
        by_hand += "." if self.data_dir else f" (or as {benchmark}/{name} under a `data_dir`)."
        self.progress.note(f"Downloading {benchmark}/{name}. Licence: {entry.licence}.")
        try:
            content = _assembled(url, file)
        except OSError as error:
            raise PromptDialError(
                f"Cannot download {benchmark}/{name}: {shorten(str(error), 120)}\n{by_hand}"
            ) from error
        if hashlib.sha256(content).hexdigest() != file.sha256:
            raise PromptDialError(
                f"The download of {benchmark}/{name} was cut short or altered: its checksum is wrong, so it was "
                f"not kept.\n{by_hand}"
            )
        return write_whole(cached, content)
