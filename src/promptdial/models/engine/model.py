"""The embedded engine as a model: when it loads, and how it uses cores and memory."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from promptdial.core.calls import Answer, Keep, Request
from promptdial.core.errors import PromptDialError
from promptdial.core.machine import return_freed_memory, usable_cores
from promptdial.core.progress import Progress
from promptdial.models.engine.architecture import Architecture
from promptdial.models.engine.conversion import converted_folder, room_to_convert
from promptdial.models.engine.decoding import generate
from promptdial.models.engine.lanes import cut_into_pieces, run_in_lanes
from promptdial.models.engine.network import CHUNK_TOKENS, Network
from promptdial.models.local.base import LocalModel
from promptdial.models.local.chat import TemplateChat
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.likelihood import Fork, longest_branch, score
from promptdial.models.local.replies import Reply
from promptdial.models.local.room import DiskNeed

_CACHE_BASE_BYTES = 190_000_000
_CACHE_SHARE_OF_WEIGHTS = 0.22
_LANE_SCRATCH_BYTES = 30_000_000  # what a lane needs besides its key-value cache


class Engine(LocalModel):
    """A Llama or Qwen2 model that runs on ONNX Runtime, in fp32 on the CPU."""

    backend = "engine"

    def __init__(
        self,
        files: ModelFiles,
        threads: int | None,
        progress: Progress,
    ) -> None:
        super().__init__(files)
        try:
            self._architecture = Architecture.from_config(files.config)
        except KeyError as error:
            path = files.folder / "config.json"
            raise PromptDialError(
                f"{path} lacks {error}. Fetch the model again."
            ) from error
        self._threads = threads or usable_cores()
        self._progress = progress
        self._loaded: Network | None = None

    def close(self) -> None:
        self._loaded = None
        return_freed_memory()

    def _disk_needs(self) -> list[DiskNeed]:
        return [*super()._disk_needs(), room_to_convert(self.files)]

    @cached_property
    def _chat(self) -> TemplateChat:
        return TemplateChat(self.files)

    @cached_property
    def _folder(self) -> Path:
        return converted_folder(self.files, self._architecture, self._progress)

    @property
    def _budget_bytes(self) -> int:
        """The memory that key-value caches may take, whatever the size of the study."""
        weights_bytes = 0
        for path in self._folder.glob("*.bin"):
            weights_bytes += path.stat().st_size
        share_bytes = int(_CACHE_SHARE_OF_WEIGHTS * weights_bytes)
        return _CACHE_BASE_BYTES + share_bytes

    def _network(self, threads: int) -> Network:
        """Returns the network with so many threads for each operation.

        ONNX Runtime fixes that number when it loads a graph, and the weights should be
        in memory only once. So another number means closing the network and loading it
        again.
        """
        if self._loaded is None or self._loaded.threads != threads:
            self.close()
            self._loaded = Network(self._folder, self._architecture, threads)
        return self._loaded

    def _score(self, forks: list[Fork]) -> Iterator[tuple[Request, Answer]]:
        lanes = self._threads
        needed_bytes = lanes * self._lane_bytes(forks)
        if needed_bytes > self._budget_bytes:
            # A cache for each lane would not fit, so all the cores work on one trie.
            network = self._network(self._threads)
            return score(forks, network.trie_logits)
        network = self._network(threads=1)
        pieces = cut_into_pieces(forks, lanes)
        jobs = (score(piece, network.trie_logits) for piece in pieces)
        return run_in_lanes(jobs, lanes)

    def _lane_bytes(self, forks: list[Fork]) -> int:
        """Estimates the memory that one lane needs to score any of the forks."""
        cached_tokens = longest_branch(forks) + CHUNK_TOKENS
        cache_bytes = cached_tokens * self._architecture.cache_bytes_per_token
        return cache_bytes + _LANE_SCRATCH_BYTES

    def _generate(self, replies: list[Reply], keep: Keep) -> None:
        network = self._network(self._threads)
        generate(network, replies, self._chat, keep, self._budget_bytes)
