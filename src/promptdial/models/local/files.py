"""Finding a local model's files, from a folder or a hub name."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from promptdial.core.errors import PromptDialError, shorten
from promptdial.core.machine import cache_folder, write_whole
from promptdial.core.progress import Progress

_DOWNLOADED = ["*.json", "model*.safetensors", "*.jinja", "merges.txt", "*.model"]
_SHAPES_ANSWERS = (
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.jinja",
    "chat_template.json",
)


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    revision: str | None = None

    def read_json(self, name: str) -> dict[str, Any]:
        path = self.folder / name
        if not path.is_file():
            return {}
        try:
            return dict(json.loads(path.read_text(encoding="utf-8-sig")))
        except (ValueError, TypeError) as error:
            raise PromptDialError(f"{path} is damaged ({error}). Delete it and fetch the model again.") from error

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.read_json("config.json")

    @cached_property
    def weights(self) -> list[Path]:
        index = self.read_json("model.safetensors.index.json")
        names = sorted(set(index["weight_map"].values())) if index else ["model.safetensors"]
        return [self.folder / name for name in names]

    @property
    def missing(self) -> list[str]:
        needed = [self.folder / "config.json", *self.weights]
        return [path.name for path in needed if not path.is_file()]

    @cached_property
    def digest(self) -> str:
        """A hash of the weights, the configuration, the tokeniser and the chat template."""
        paths = [*self.weights, *(self.folder / name for name in _SHAPES_ANSWERS)]
        return hashlib.sha256("".join(_file_digest(path) for path in paths if path.is_file()).encode()).hexdigest()


def _file_digest(path: Path) -> str:
    """Hashing gigabytes takes seconds, so a digest is remembered until its file changes."""
    state = path.stat()
    stamp = f"{path.resolve()}|{state.st_size}|{state.st_mtime_ns}|{state.st_ctime_ns}"
    memo = cache_folder("digests") / hashlib.sha256(stamp.encode()).hexdigest()
    if memo.is_file() and len(known := memo.read_text()) == 64:
        return known
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if state.st_size > 2**24:
        write_whole(memo, digest)
    return digest


def locate(name: str, base: Path, revision: str | None, progress: Progress) -> ModelFiles:
    folder = base / Path(name).expanduser()
    if folder.is_dir():
        return ModelFiles(name, folder)
    if name.startswith((".", "/", "~")) or name.count("/") > 1 or "\\" in name:
        raise PromptDialError(f"The model folder {folder} does not exist. Paths are relative to the study file.")
    return _from_hub(name, revision, progress)


def _from_hub(name: str, revision: str | None, progress: Progress) -> ModelFiles:
    from huggingface_hub import snapshot_download

    def snapshot(offline: bool) -> ModelFiles:
        place = snapshot_download(
            name, revision=revision, allow_patterns=_DOWNLOADED, ignore_patterns=["*/*"], local_files_only=offline
        )
        return ModelFiles(name, Path(str(place)), Path(str(place)).name)

    # The copy on disk comes first: a study must not change its model because the hub moved on.
    try:
        cached = snapshot(offline=True)
        if not cached.missing and any((cached.folder / file).exists() for file in ("tokenizer.json", "merges.txt")):
            return cached
    except (OSError, ValueError):
        pass
    progress.note(f"Downloading {name} from Hugging Face.")
    try:
        return snapshot(offline=False)
    except Exception as error:  # the hub client raises its HTTP library's own types
        raise PromptDialError(
            f"Cannot get the model '{name}': it is not a folder, and Hugging Face said: {shorten(str(error), 160)} "
            "Check the name (such as HuggingFaceTB/SmolLM2-360M-Instruct), the network, and HF_TOKEN for a gated model."
        ) from error
