"""The part of a local model that does not depend on what computes it."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from promptdial.core.calls import Answer, Keep, Request
from promptdial.core.errors import PromptDialError
from promptdial.core.machine import usable_cores
from promptdial.models.base import Model, Workload
from promptdial.models.local.chat import Chat
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.likelihood import Fork, make_forks
from promptdial.models.local.replies import Reply, start_replies

_UNLIMITED_CONTEXT = 2**20  # tokens, for a model whose configuration states no limit
# Rough figures, for forecasts until a run has been timed.
_FLOPS_PER_CORE = 70e9
_BYTES_PER_STORED_WEIGHT = 2
_UNSHARED_PART_OF_PROMPTS = 0.7


class _ShardKey(NamedTuple):
    """Neighbouring requests run together if they agree in this."""

    shard: int
    by_likelihood: bool


def _shard_key(request: Request) -> _ShardKey:
    return _ShardKey(
        shard=request.shard,
        by_likelihood=bool(request.settings.continuations),
    )


def _context_length(files: ModelFiles) -> int:
    for key in ("max_position_embeddings", "n_positions"):
        length = files.text_config.get(key)
        if length:
            return int(length)
    return _UNLIMITED_CONTEXT


class LocalModel(Model):
    """A model whose weights run in this process.

    This class turns requests into tokens, a shard at a time, and a subclass computes on
    those tokens. A subclass loads its weights on the first request, so that a finished
    study never touches them.
    """

    # A shard needs enough items to pay for running each person's prefix, but few enough
    # to keep a partial run balanced between people.
    items_per_shard = 50
    backend: str

    def __init__(self, files: ModelFiles, precision: str = "float32") -> None:
        if files.missing:
            missing = ", ".join(files.missing)
            raise PromptDialError(
                f"The model '{files.name}' lacks {missing} in {files.folder}. "
                "A local model needs its configuration, tokeniser "
                "and safetensors weights."
            )
        self.files = files
        self.precision = precision
        self.context = _context_length(files)

    @property
    def fingerprint(self) -> str:
        return f"weights {self.files.digest} {self.precision}"

    def describe(self) -> dict[str, Any]:
        return {
            "local": self.files.name,
            "revision": self.files.revision,
            "sha256": self.files.digest,
            "backend": self.backend,
            "precision": self.precision,
        }

    def rough_seconds(self, work: Workload) -> float:
        file_sizes = [path.stat().st_size for path in self.files.weights]
        weight_bytes = sum(file_sizes)
        parameters = weight_bytes / _BYTES_PER_STORED_WEIGHT
        tokens_read = _UNSHARED_PART_OF_PROMPTS * work.tokens_read
        tokens = tokens_read + work.tokens_written
        flops = 2 * parameters * tokens  # a multiplication and an addition for each
        flops_per_second = _FLOPS_PER_CORE * usable_cores()
        return flops / flops_per_second

    def answer(self, requests: Iterator[Request], keep: Keep) -> None:
        for key, neighbours in groupby(requests, _shard_key):
            shard = list(neighbours)
            if key.by_likelihood:
                self._answer_by_likelihood(shard, keep)
            else:
                self._answer_with_text(shard, keep)

    def _answer_by_likelihood(self, requests: list[Request], keep: Keep) -> None:
        forks = make_forks(self._chat, requests, self.context, keep)
        if not forks:
            return
        for request, answer in self._score(forks):
            keep(request, answer)

    def _answer_with_text(self, requests: list[Request], keep: Keep) -> None:
        replies = start_replies(self._chat, requests, self.context, keep)
        if replies:
            self._generate(replies, keep)

    @property
    @abstractmethod
    def _chat(self) -> Chat:
        """The model's chat template and tokeniser."""

    @abstractmethod
    def close(self) -> None:
        """Frees the weights. The next request loads them again."""

    @abstractmethod
    def _score(self, forks: list[Fork]) -> Iterator[tuple[Request, Answer]]:
        """Yields each fork's request with its answer, in any order."""

    @abstractmethod
    def _generate(self, replies: list[Reply], keep: Keep) -> None:
        """Advances every reply until it ends."""
