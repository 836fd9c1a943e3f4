"""The part of a local model that does not depend on what computes it."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from promptdial.core.calls import Answer, Keep, Request
from promptdial.core.errors import PromptDialError
from promptdial.core.machine import usable_cores
from promptdial.models.base import Model, Workload
from promptdial.models.local.chat import Chat
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.likelihood import Branch, branches
from promptdial.models.local.replies import Reply, start_replies

# Rough figures, for forecasts until a run has been timed.
_FLOPS_PER_CORE = 70e9
_BYTES_PER_STORED_WEIGHT = 2
_UNSHARED_PART_OF_PROMPTS = 0.7


class LocalModel(Model):
    """Weights load on the first request, so a finished study never touches them."""

    # Enough items to pay for each person's own prefix, few enough to keep a partial run balanced.
    items_per_shard = 50
    backend: str

    def __init__(self, files: ModelFiles, precision: str = "float32") -> None:
        if files.missing:
            raise PromptDialError(
                f"The model '{files.name}' lacks {', '.join(files.missing)} in {files.folder}. "
                "A local model needs its configuration, tokeniser and safetensors weights."
            )
        self.files = files
        self.precision = precision
        config = files.config.get("text_config", files.config)
        self.context = int(config.get("max_position_embeddings") or config.get("n_positions") or 2**20)

    @property
    def fingerprint(self) -> str:
        return f"weights {self.files.digest} {self.precision}"

    def describe(self) -> dict[str, Any]:
        files = self.files
        facts = {"local": files.name, "revision": files.revision, "sha256": files.digest}
        return facts | {"backend": self.backend, "precision": self.precision}

    def rough_seconds(self, work: Workload) -> float:
        weight_bytes = sum(path.stat().st_size for path in self.files.weights)
        parameters = weight_bytes / _BYTES_PER_STORED_WEIGHT
        tokens = _UNSHARED_PART_OF_PROMPTS * work.tokens_read + work.tokens_written
        flops = 2 * parameters * tokens
        return flops / (_FLOPS_PER_CORE * usable_cores())

    def answer(self, requests: Iterator[Request], keep: Keep) -> None:
        for (_, by_likelihood), group in groupby(requests, lambda one: (one.shard, bool(one.settings.continuations))):
            shard = list(group)
            if not by_likelihood:
                if replies := start_replies(self._chat, shard, self.context, keep):
                    self._generate(replies, keep)
            elif found := branches(self._chat, shard, self.context, keep):
                for request, answer in self._score(shard, found):
                    keep(request, answer)

    @property
    @abstractmethod
    def _chat(self) -> Chat: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _score(self, requests: list[Request], found: list[Branch]) -> Iterator[tuple[Request, Answer]]: ...

    @abstractmethod
    def _generate(self, replies: list[Reply], keep: Keep) -> None: ...
