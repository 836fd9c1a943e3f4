"""The embedded engine as a model."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from promptdial.core.calls import Answer, Keep, Request
from promptdial.core.errors import PromptDialError
from promptdial.core.machine import return_freed_memory, usable_cores
from promptdial.core.progress import Progress
from promptdial.models.engine.architecture import Architecture
from promptdial.models.engine.conversion import converted
from promptdial.models.engine.decoding import generate
from promptdial.models.engine.lanes import pieces, side_by_side
from promptdial.models.engine.network import CHUNK_TOKENS, Network
from promptdial.models.local import likelihood
from promptdial.models.local.base import LocalModel
from promptdial.models.local.chat import TemplateChat
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.replies import Reply

_CACHE_BASE_BYTES = 190 * 10**6
_CACHE_SHARE_OF_WEIGHTS = 0.22
_LANE_SCRATCH_BYTES = 30 * 10**6


class Engine(LocalModel):
    backend = "engine"

    def __init__(self, files: ModelFiles, threads: int | None, progress: Progress) -> None:
        super().__init__(files)
        try:
            self._shape = Architecture.of(files.config)
        except KeyError as error:
            raise PromptDialError(f"{files.folder / 'config.json'} lacks {error}. Fetch the model again.") from error
        self._threads = threads or usable_cores()
        self._progress = progress
        self._open: Network | None = None

    @cached_property
    def _chat(self) -> TemplateChat:
        return TemplateChat(self.files)

    @cached_property
    def _folder(self) -> Path:
        return converted(self.files, self._shape, self._progress)

    @property
    def _cache_budget(self) -> int:
        weights = sum(path.stat().st_size for path in self._folder.glob("*.bin"))
        return _CACHE_BASE_BYTES + int(_CACHE_SHARE_OF_WEIGHTS * weights)

    def _network(self, threads: int) -> Network:
        """A session's threads are fixed, and the weights are held once: another count means loading again."""
        if self._open is None or self._open.threads != threads:
            self.close()
            self._open = Network(self._folder, self._shape, threads)
        return self._open

    def close(self) -> None:
        self._open = None
        return_freed_memory()

    def _score(self, requests: list[Request], found: list[likelihood.Branch]) -> Iterator[tuple[Request, Answer]]:
        tokens = CHUNK_TOKENS + max(len(branch.inputs) for branch in found)
        if self._threads * (tokens * self._shape.cache_bytes_per_token + _LANE_SCRATCH_BYTES) > self._cache_budget:
            return likelihood.score(requests, found, self._network(self._threads).trie_logits)
        logits_of = self._network(1).trie_logits
        jobs = (likelihood.score(requests, piece, logits_of) for piece in pieces(requests, found, self._threads))
        return side_by_side(jobs, self._threads)

    def _generate(self, replies: list[Reply], keep: Keep) -> None:
        generate(self._network(self._threads), replies, self._chat, keep, self._cache_budget)
