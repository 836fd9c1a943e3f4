"""Getting a benchmark's files: from the study's `data_dir`, from the cache, or by downloading them."""

import io
import logging
import os
from dataclasses import dataclass
from pathlib import Path

from promptdial.core.errors import PromptDialError, shorten
from promptdial.core.machine import cache_folder, write_whole
from promptdial.core.progress import Progress
from promptdial.tasks.catalogue import BenchmarkFile, benchmarks

_USUAL_HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 30
_LONGEST_REASON = 120  # characters


@dataclass(frozen=True)
class BenchmarkFiles:
    """Finds benchmarks' files for a study. Those in its `data_dir` are the user's choice, and are taken unchecked."""

    data_dir: Path | None
    progress: Progress

    def path(self, benchmark: str, name: str) -> Path:
        """Returns where one of a benchmark's files is, after downloading it if need be."""
        if self.data_dir:
            supplied = self.data_dir / benchmark / name
            if supplied.is_file():
                return supplied
        cached = cache_folder("benchmarks") / benchmark / name
        self._keep_cached(benchmark, name, cached)
        return cached

    def _keep_cached(self, benchmark: str, name: str, cached: Path) -> None:
        """Has pooch download a file unless the cache holds it with the right checksum. A bad download is not kept."""
        import pooch

        entry = benchmarks()[benchmark]
        file = entry.files[name]
        host = os.environ.get("PROMPTDIAL_MIRROR", _USUAL_HOST).rstrip("/")
        file_url = f"{host}/{entry.source}/{file.path}"
        title = f"{benchmark}/{name}"
        remedy = self._remedy(title, _described(file_url, file), cached)

        def download(url: str, destination: str, _pooch: object) -> None:
            self.progress.note(f"Downloading {title}. Licence: {entry.licence}.")
            content = _content(url, file)
            # pooch's temporary file is for its owner alone. A fresh one lets several users share a cache.
            os.remove(destination)
            write_whole(Path(destination), content)

        pooch.get_logger().setLevel(logging.ERROR)
        try:
            pooch.retrieve(
                file_url,
                known_hash=f"sha256:{file.sha256}",
                fname=cached.name,
                path=cached.parent.absolute(),
                downloader=download,
            )
        except OSError as error:
            reason = shorten(str(error), _LONGEST_REASON)
            raise PromptDialError(f"Cannot download {title}: {reason}\n{remedy}") from error
        except ValueError as error:
            raise PromptDialError(
                f"The download of {title} was cut short or altered: its checksum is wrong, so it was not kept.\n"
                f"{remedy}"
            ) from error

    def _remedy(self, title: str, what_to_save: str, cached: Path) -> str:
        """Says how to supply a file by hand."""
        if self.data_dir:
            return f"Try again, or save {what_to_save} as {self.data_dir / title}."
        return f"Try again, or save {what_to_save} as {cached} (or as {title} under a `data_dir`)."


def _described(url: str, file: BenchmarkFile) -> str:
    if not file.parts:
        return url
    any_part = url.format("*")
    return f"every {file.every}th line of each file {any_part}, in name order,"


def _content(url: str, file: BenchmarkFile) -> bytes:
    """Downloads a file whole, or else builds it from a sample of each of its parts."""
    if not file.parts:
        return _fetch(url)
    sampled_lines = []
    for part in file.parts:
        lines = _fetch(url.format(part)).splitlines()
        sampled_lines += lines[:: file.every]
    return b"".join(line + b"\n" for line in sampled_lines)


def _fetch(url: str) -> bytes:
    import pooch

    body = io.BytesIO()
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    downloader(url, body, None)
    return body.getvalue()
