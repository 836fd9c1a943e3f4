"""A local model's files: finding them, reading their settings, and hashing them."""

import hashlib
import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import cache_folder, write_whole
from promptdial.core.progress import Progress
from promptdial.models.local import hub
from promptdial.models.local.weight_headers import read_header

# Besides the weights, these files can change an answer. Stored answers depend on this
# list and its order.
_HASHED_FILES = (
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.jinja",
    "chat_template.json",
)
_SHA256_HEX_DIGITS = 64
_QUICKLY_HASHED_BYTES = 2**24
_BYTES_PER_WEIGHT = {"float32": 4, "bfloat16": 2, "float16": 2}


@dataclass(frozen=True)
class ModelFiles:
    """A folder with a model in Hugging Face's layout.

    The weights of a model from the hub may be yet to come, and `listing` then stands in
    for them.
    """

    name: str  # as the study gives it
    folder: Path
    revision: str | None = None  # the commit, if the model came from the hub
    listing: hub.Listing = field(default_factory=dict)
    progress: Progress = field(default_factory=Progress)  # hears of a download
    # What the study gives the chat template.
    template_options: Mapping[str, Any] = field(default_factory=dict)
    template_date: date | None = None

    def read_json(self, name: str) -> dict[str, Any]:
        """Reads one of the model's settings files. An absent file counts as empty."""
        path = self.folder / name
        if not path.is_file():
            return {}
        try:
            text = path.read_text(encoding="utf-8-sig")
            return dict(json.loads(text))
        except (ValueError, TypeError) as error:
            raise PromptDialError(
                f"{path} is damaged ({error}). Delete it and fetch the model again."
            ) from error

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.read_json("config.json")

    @property
    def text_config(self) -> dict[str, Any]:
        """The language model's settings.

        A model that also reads images keeps them in a separate section.
        """
        return self.config.get("text_config", self.config)

    @cached_property
    def tokenizer_config(self) -> dict[str, Any]:
        """The tokeniser's settings, which may be spread over two files."""
        special_tokens = self.read_json("special_tokens_map.json")
        settings = self.read_json("tokenizer_config.json")
        return special_tokens | settings

    @property
    def special_tokens(self) -> dict[str, str]:
        """The text of each special token, by a name such as "eos_token"."""
        texts = {}
        for name, value in self.tokenizer_config.items():
            if not name.endswith("_token"):
                continue
            if isinstance(value, str):
                texts[name] = value
            elif isinstance(value, dict):
                texts[name] = value["content"]
        return texts

    @cached_property
    def weights(self) -> list[Path]:
        """The safetensors files that the model should have."""
        index = self.read_json("model.safetensors.index.json")
        if not index:
            return [self.folder / "model.safetensors"]
        names = set(index["weight_map"].values())
        return [self.folder / name for name in sorted(names)]

    @property
    def missing(self) -> list[str]:
        """The names of the configuration and weight files that cannot be had."""
        needed = [self.folder / "config.json", *self.weights]
        absent = [path.name for path in needed if not path.is_file()]
        return [name for name in absent if name not in self.listing]

    @property
    def _to_download(self) -> list[Path]:
        absent = [path for path in self.weights if not path.is_file()]
        return [path for path in absent if path.name in self.listing]

    @property
    def bytes_to_download(self) -> int:
        return sum(self.listing[path.name].size for path in self._to_download)

    @cached_property
    def stored_bytes(self) -> int:
        """The size of all the weight files."""
        sizes = [path.stat().st_size for path in self.weights if path.is_file()]
        return sum(sizes) + self.bytes_to_download

    @cached_property
    def parameters(self) -> int:
        """How many there are. Before the download it is an estimate."""
        # A damaged file is reported by the back end that loads it.
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            return sum(map(_parameters_in, self.weights))
        settings = self.text_config | self.config
        stored_as = settings.get("dtype") or settings.get("torch_dtype")
        # The widest type gives the fewest parameters, so no model is refused wrongly.
        widest = max(_BYTES_PER_WEIGHT.values())
        return self.stored_bytes // _BYTES_PER_WEIGHT.get(str(stored_as), widest)

    def loaded_bytes(self, precision: str) -> int:
        """The memory that the weights take as "float32", "bfloat16" or "float16"."""
        if self.config.get("quantization_config"):
            return self.stored_bytes
        return self.parameters * _BYTES_PER_WEIGHT[precision]

    def fetch_weights(self) -> None:
        """Downloads the weight files that are not on disk yet."""
        paths = self._to_download
        if not paths:
            return
        size = size_text(self.bytes_to_download)
        self.progress.note(f"Downloading {self.name} from Hugging Face ({size}).")
        self._fetch(paths)

    def _fetch(self, paths: list[Path]) -> None:
        hub.fetch_files(self.name, self.folder.name, [path.name for path in paths])
        for path in paths:
            if not path.is_file():
                raise PromptDialError(
                    f"Cannot get {path.name} of '{self.name}' from Hugging Face. Check "
                    "the network and HF_HUB_OFFLINE, and run the same command again."
                )
            # The answers are about to be stored under the listed hash.
            if self.listing[path.name].sha256 not in (None, _file_digest(path)):
                raise PromptDialError(
                    f"{path.name} of '{self.name}' was damaged on its way here. "
                    f"Delete {path.resolve()}, and run the same command again."
                )

    @cached_property
    def digest(self) -> str:
        """A hash of the weights, configuration, tokeniser and chat template.

        It is the same before and after the weights are downloaded.
        """
        digests = [self._digest_of_weights(path) for path in self.weights]
        settings_files = [self.folder / name for name in _HASHED_FILES]
        digests += [_file_digest(path) for path in settings_files if path.is_file()]
        return hashlib.sha256("".join(digests).encode()).hexdigest()

    def _digest_of_weights(self, path: Path) -> str:
        if path.is_file():
            return _file_digest(path)
        listed = self.listing[path.name].sha256
        if listed:
            return listed
        self._fetch([path])  # the hub hashes all but small files
        return _file_digest(path)


def _file_digest(path: Path) -> str:
    """Hashes a file.

    That takes seconds for gigabytes, so a large file's digest is remembered until the
    file changes.
    """
    status = path.stat()
    change_times = f"{status.st_mtime_ns}|{status.st_ctime_ns}"
    stamp = f"{path.resolve()}|{status.st_size}|{change_times}"
    memo_name = hashlib.sha256(stamp.encode()).hexdigest()
    memo = cache_folder("digests") / memo_name
    if memo.is_file():
        remembered = memo.read_text()
        if len(remembered) == _SHA256_HEX_DIGITS:
            return remembered
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if status.st_size > _QUICKLY_HASHED_BYTES:
        write_whole(memo, digest)
    return digest


def _parameters_in(path: Path) -> int:
    tensors = read_header(path).tensors
    return sum(math.prod(tensor["shape"]) for tensor in tensors.values())


def size_text(size: float) -> str:
    """A number of bytes for a message, such as "3.4 GB"."""
    if size < 1e9:
        return f"{size / 1e6:,.0f} MB"
    return f"{size / 1e9:,.1f} GB"


def look_up(
    name: str,
    base: Path,
    revision: str | None,
    progress: Progress,
) -> ModelFiles:
    """Finds a model as a folder relative to `base`, or else on Hugging Face's hub.

    Only its small files are downloaded. The weights wait for `fetch_weights`.
    """
    folder = base / Path(name).expanduser()
    if folder.is_dir():
        return ModelFiles(name=name, folder=folder)
    if can_only_be_a_path(name):
        raise PromptDialError(
            f"The model folder {folder} does not exist. "
            "Paths are relative to the study file."
        )
    # The copy on disk comes first, so that a study keeps its model if the hub moves on.
    on_disk = hub.folder_on_disk(name, revision)
    if on_disk:
        revision = on_disk.name
        files = ModelFiles(name, on_disk, revision)
        if _is_whole(files):
            return files
        listing = hub.remembered_listing(on_disk)
        if listing:
            return replace(files, listing=listing, progress=progress)
    progress.note(f"Fetching the configuration of {name} from Hugging Face.")
    folder, listing = hub.fetch_small_files(name, revision)
    return ModelFiles(name, folder, folder.name, listing=listing, progress=progress)


def can_only_be_a_path(name: str) -> bool:
    """Says whether a name cannot be the hub's, which is "model" or "owner/model"."""
    if name.startswith((".", "/", "~")):
        return True
    return name.count("/") > 1 or "\\" in name


def _is_whole(files: ModelFiles) -> bool:
    tokenizers = [files.folder / name for name in ("tokenizer.json", "merges.txt")]
    return not files.missing and any(path.exists() for path in tokenizers)
