"""Models on Hugging Face's hub: the small files at once, and the weights when needed.

The hub lists each weight file's size and SHA-256. With the configuration and the
tokeniser, those are enough to plan a study and to find its stored answers.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from promptdial.core.errors import PromptDialError, RunStopped, shorten
from promptdial.core.machine import (
    FREE_SOME_SPACE,
    cache_folder,
    is_for_lack_of_space,
    write_whole,
)

_SMALL_FILES = ("*.json", "*.jinja", "merges.txt", "*.model")


class Listed(NamedTuple):
    """A file as the hub lists it."""

    size: int
    sha256: str | None  # the hub gives none for a small file that git itself holds


Listing = dict[str, Listed]  # by the names of the files in a model's top folder


def folder_on_disk(name: str, revision: str | None) -> Path | None:
    """The copy on disk, in a folder named by its commit. It may lack files."""
    from huggingface_hub import try_to_load_from_cache

    try:
        path = try_to_load_from_cache(name, "config.json", revision=revision)
    except ValueError:  # the hub has no such names, as it will say when it is asked
        return None
    return Path(path).parent if isinstance(path, str) else None


def remembered_listing(folder: Path) -> Listing | None:
    """The listing of a copy that has all its small files, with no need of a network."""
    memo = _memo_of(folder)
    if not memo.is_file():
        return None
    stored = json.loads(memo.read_text(encoding="utf-8"))
    listing = {file: Listed(*facts) for file, facts in stored.items()}
    for file in listing:
        is_small = any(Path(file).match(pattern) for pattern in _SMALL_FILES)
        if is_small and not (folder / file).is_file():
            return None
    return listing


def fetch_small_files(name: str, revision: str | None) -> tuple[Path, Listing]:
    """Downloads the configuration and the tokeniser, and lists the other files."""
    from huggingface_hub import HfApi, RepoFile

    with _explained(name, revision):
        folder = _download(name, revision, list(_SMALL_FILES))
        listing = {}
        for file in HfApi().list_repo_tree(name, revision=folder.name):
            if isinstance(file, RepoFile):
                sha256 = file.lfs.sha256 if file.lfs else None
                listing[file.path] = Listed(file.size, sha256)
    write_whole(_memo_of(folder), json.dumps(listing))
    return folder, listing


def fetch_files(name: str, commit: str, files: list[str]) -> None:
    with _explained(name, commit):
        _download(name, commit, files)


def _memo_of(folder: Path) -> Path:
    return cache_folder("listings") / f"{folder.name}.json"


def _download(name: str, revision: str | None, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    location = snapshot_download(
        name,
        revision=revision,
        allow_patterns=patterns,
        ignore_patterns=["*/*"],  # subfolders hold the same weights in other formats
    )
    return Path(str(location))


@contextmanager
def _explained(name: str, revision: str | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub client raises its HTTP library's own types
        if isinstance(error, OSError) and is_for_lack_of_space(error):
            problem = f"The disk filled up while '{name}' was downloaded."
            raise RunStopped(f"{problem} {FREE_SOME_SPACE}") from error
        reason = _reason(error, name, revision)
        raise PromptDialError(f"Cannot get the model '{name}': {reason}") from error


def _reason(error: Exception, name: str, revision: str | None) -> str:
    from huggingface_hub import constants, errors

    if isinstance(error, errors.GatedRepoError):
        return (
            f"it is gated. Accept its terms at {constants.ENDPOINT}/{name}, "
            "and then set HF_TOKEN or run `hf auth login`."
        )
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return (
            "it is not a folder, and Hugging Face has no such model. Check the name "
            "(such as HuggingFaceTB/SmolLM2-360M-Instruct), and HF_TOKEN if the model "
            "is private."
        )
    if isinstance(error, errors.RevisionNotFoundError):
        return f"it has no revision '{revision}'. Set `revision` to one of its commits."
    if constants.HF_HUB_OFFLINE:
        return (
            "it is not all on disk, and HF_HUB_OFFLINE forbids a download. "
            "Unset that, or give the path of a folder that holds the model."
        )
    return (
        f"it is not a folder, and Hugging Face said: {shorten(str(error), 160)} "
        "Check the name, the network, and HF_TOKEN for a gated model."
    )
