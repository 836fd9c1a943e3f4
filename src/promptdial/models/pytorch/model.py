"""A local model on transformers, and how each text goes through it."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import groupby
from typing import NamedTuple

import torch
import transformers

from promptdial.core.calls import Answer, Keep, Request
from promptdial.core.errors import PromptDialError, RunStopped, shorten
from promptdial.core.machine import usable_cores
from promptdial.models.local.base import LocalModel
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.likelihood import Fork, longest_branch, score
from promptdial.models.local.replies import Reply
from promptdial.models.local.spec import LocalSpec
from promptdial.models.pytorch.chat import TransformersChat
from promptdial.models.pytorch.network import TorchNetwork

# The settings by which architectures limit how far back a token attends.
_WINDOW_KEYS = ("sliding_window", "attention_chunk_size", "window_size")
# How far rounding alone may move a logit, as a share of the largest.
_FP32_TOLERANCE = 1e-4
_HALF_PRECISION_TOLERANCE = 2e-2


class _BatchSizes(NamedTuple):
    """How much goes through the model in one pass."""

    chunk_tokens: int  # when scoring under a tree mask
    paths: int  # when scoring without one
    replies: int  # when generating


_CPU_SIZES = _BatchSizes(chunk_tokens=192, paths=8, replies=16)
_GPU_SIZES = _BatchSizes(chunk_tokens=1024, paths=16, replies=32)


class _Loaded(NamedTuple):
    chat: TransformersChat
    network: TorchNetwork


def _best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    if torch.backends.mps.is_available():
        return "mps"
    return "cpu"


class TorchModel(LocalModel):
    """A local model that runs on transformers.

    It serves the architectures, devices and precisions that the engine lacks.
    """

    def __init__(self, files: ModelFiles, spec: LocalSpec) -> None:
        super().__init__(files, spec.dtype)
        self._device = spec.device or _best_device()
        self.backend = f"transformers on {self._device}"
        self._threads = spec.threads or usable_cores()
        self._sizes = _CPU_SIZES if self._device == "cpu" else _GPU_SIZES
        self._loaded: _Loaded | None = None

    def answer(self, requests: Iterator[Request], keep: Keep) -> None:
        try:
            with torch.inference_mode():
                super().answer(requests, keep)
        except torch.OutOfMemoryError as error:
            raise RunStopped(
                f"{self._device} ran out of memory. "
                "Set `dtype: bfloat16`, or serve the model."
            ) from error

    def close(self) -> None:
        self._loaded = None
        if torch.cuda.is_available():
            torch.cuda.empty_cache()

    def shares_trie(self, longest: int) -> bool:
        """Says whether texts of up to `longest` tokens score exactly as one trie.

        An attention window counts rows of the cache, where a chunk's other branches lie
        between a node and its ancestors. So the window must span the longest text and a
        whole chunk.
        """
        cached_tokens = longest + self._sizes.chunk_tokens
        for key in _WINDOW_KEYS:
            window = self.files.text_config.get(key)
            if isinstance(window, int) and window < cached_tokens:
                return False
        return self._takes_a_tree_mask

    def _check_memory(self) -> None:
        if self._device == "cpu":
            super()._check_memory()

    @property
    def _chat(self) -> TransformersChat:
        return self._load().chat

    @property
    def _network(self) -> TorchNetwork:
        return self._load().network

    def _load(self) -> _Loaded:
        """Returns the tokeniser and the weights, which it loads if need be."""
        if self._loaded is not None:
            return self._loaded
        transformers.utils.logging.disable_progress_bar()
        torch.set_num_threads(self._threads)
        try:
            module = transformers.AutoModelForCausalLM.from_pretrained(
                self.files.folder,
                dtype=self.precision,
            )
            # The study's settings alone apply, so the model's defaults are dropped.
            module.generation_config = transformers.GenerationConfig()
            chat = TransformersChat(self.files)
            network = TorchNetwork(
                module,
                self._device,
                paths_per_batch=self._sizes.paths,
            )
        except Exception as error:  # transformers and torch raise many types here
            model_type = self.files.config.get("model_type")
            reason = shorten(str(error), 200)
            raise PromptDialError(
                f"transformers cannot load '{self.files.name}' "
                f"({model_type} architecture) on {self._device}: {reason} "
                "Check `device`, or serve the model and give its `url`."
            ) from error
        self._loaded = _Loaded(chat=chat, network=network)
        return self._loaded

    @cached_property
    def _takes_a_tree_mask(self) -> bool:
        tolerance = _HALF_PRECISION_TOLERANCE
        if self.precision == "float32":
            tolerance = _FP32_TOLERANCE
        return self._network.takes_a_tree_mask(tolerance)

    def _score(self, forks: list[Fork]) -> Iterator[tuple[Request, Answer]]:
        longest = longest_branch(forks)
        if not self.shares_trie(longest):
            return score(forks, self._network.plain_logits)
        masked_logits = partial(
            self._network.masked_logits,
            chunk_tokens=self._sizes.chunk_tokens,
        )
        return score(forks, masked_logits)

    def _generate(self, replies: list[Reply], keep: Keep) -> None:
        shortest_first = sorted(replies, key=lambda reply: len(reply.prompt))
        batch_size = self._sizes.replies
        for _, neighbours in groupby(shortest_first, self._batch_key):
            alike = list(neighbours)
            for start in range(0, len(alike), batch_size):
                batch = alike[start : start + batch_size]
                self._network.generate(batch, self._chat, keep)

    def _batch_key(self, reply: Reply) -> tuple[int, ...]:
        """Returns what the replies of one batch must agree in."""
        if self._takes_a_tree_mask:
            return (reply.max_tokens,)
        # Padding needs a mask that works, so here only prompts of one length can share
        # a batch.
        return reply.max_tokens, len(reply.prompt)
