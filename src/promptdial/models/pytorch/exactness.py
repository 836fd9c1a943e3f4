"""Finding out which texts a model can share a prefix of, or a batch with, exactly."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import torch

from promptdial.models.local.trie import Trie
from promptdial.models.pytorch import shared
from promptdial.models.pytorch.budget import is_out_of_memory
from promptdial.models.pytorch.network import TorchNetwork

# The settings by which architectures limit how far back a token attends.
_WINDOW_KEYS = ("sliding_window", "attention_chunk_size", "window_size")
_LEAST_CHUNK_SHARE_OF_WINDOW = 4  # a quarter: smaller chunks would be slow

# Their trie branches at two depths, and runs as two chunks, so the cache is tried too.
_PROBE_TEXTS = [
    [5, 6, 7, 8, 9],
    [5, 6, 10, 11],
    [5, 12, 13],
]
_PROBE_STEMS = [""] * len(_PROBE_TEXTS)
_PROBE_CHUNK_TOKENS = 4
# How far rounding alone may move a logit, as a share of the largest.
_FP32_TOLERANCE = 1e-4
_HALF_PRECISION_TOLERANCE = 2e-2
# In bfloat16, rounding moves the logits of SmolLM2-135M by 1.9% already, and a deeper
# model could fail the trial for that alone. The tests show these architectures to be
# exact in fp32, so in half precision their trial only looks for a gross fault.
EXACT_IN_FP32 = (
    "gemma2",
    "gemma3_text",
    "llama",
    "mistral",
    "mixtral",
    "phi3",
    "qwen2",
    "qwen3",
    "qwen3_moe",
)
_GROSS_FAULT = 0.25


class Exactness:
    """What a model's settings say on the matter, and what a trial of it shows.

    Recurrent layers and ALiBi ignore a tree mask or the positions, and no setting says
    so. So a few tokens are run both ways, and their logits are compared.
    """

    def __init__(self, network: TorchNetwork) -> None:
        self._network = network
        # The loaded settings, since config.json may leave a window to its default.
        self._settings = network.module.config.get_text_config().to_dict()
        windows = [self._settings.get(key) for key in _WINDOW_KEYS]
        self._window = min(filter(_is_a_length, windows), default=None)

    def fits_the_window(self, length: int) -> bool:
        """Says whether a text of this many tokens may go into a trie.

        An attention window counts rows of the cache, where a chunk's other branches lie
        between a node and its ancestors. So it must span the text and a whole chunk.
        """
        if self._window is None:
            return True
        least_chunk = max(1, self._window // _LEAST_CHUNK_SHARE_OF_WINDOW)
        return length + least_chunk <= self._window

    def chunk_within_the_window(self, chunk_tokens: int, longest: int) -> int:
        if self._window is None:
            return chunk_tokens
        return min(chunk_tokens, self._window - longest)

    def must_run_alone(self, length: int) -> bool:
        """Says whether a text this long would change the results of its neighbours.

        Past some length, LongRoPE (Phi) changes the positions of all the texts in a
        pass, and chunked attention (Llama 4) goes by their columns, padding and all.
        """
        limits = [self._settings.get("attention_chunk_size")]
        rope = self._settings.get("rope_parameters") or {}
        if rope.get("rope_type") == "longrope":
            limits.append(rope.get("original_max_position_embeddings"))
        return any(length > limit for limit in filter(_is_a_length, limits))

    @cached_property
    def takes_a_tree_mask(self) -> bool:
        return self._agrees(self._logits_under_a_tree_mask)

    @cached_property
    def writes_from_a_trie(self) -> bool:
        """Whether paths cut from a trie's cache can be carried on in a batch."""
        return self.takes_a_tree_mask and self._agrees(self._logits_from_a_batch)

    def _logits_under_a_tree_mask(self) -> np.ndarray:
        tail_lengths = [1] * len(_PROBE_TEXTS)
        trie = Trie.pack(_PROBE_TEXTS, tail_lengths, _PROBE_STEMS)
        blocks = shared.trie_logits(
            self._network,
            trie,
            trie.leaves(),
            chunk_tokens=_PROBE_CHUNK_TOKENS,
        )
        return np.concatenate(list(blocks))

    def _logits_from_a_batch(self) -> np.ndarray:
        prompts = shared.read_prompts(
            self._network,
            [text[:-1] for text in _PROBE_TEXTS],
            _PROBE_STEMS,
            chunk_tokens=_PROBE_CHUNK_TOKENS,
        )
        batch = shared.PaddedBatch(self._network)
        for prompt in prompts:
            batch.add(prompt.cache)
        return batch.step([text[-1] for text in _PROBE_TEXTS])

    @cached_property
    def _logits_alone(self) -> np.ndarray:
        """The logits [texts, vocabulary] at the end of each text, run by itself."""
        logits = []
        for text in _PROBE_TEXTS:
            last_place = (np.array([0]), np.array([len(text) - 1]))
            logits.append(self._network.run_whole_texts(np.array([text]), last_place))
        return np.concatenate(logits)

    @torch.inference_mode()
    def _agrees(self, run: Callable[[], np.ndarray]) -> bool:
        expected = self._logits_alone
        try:
            largest_difference = np.abs(run() - expected).max()
        except Exception as error:  # each architecture fails in its own way
            if is_out_of_memory(error):
                raise
            return False
        return bool(largest_difference <= self._tolerance * np.abs(expected).max())

    @property
    def _tolerance(self) -> float:
        if self._network.module.dtype == torch.float32:
            return _FP32_TOLERANCE
        if self._settings.get("model_type") in EXACT_IN_FP32:
            return _GROSS_FAULT
        return _HALF_PRECISION_TOLERANCE


def _is_a_length(setting: object) -> bool:
    return isinstance(setting, int) and setting > 0
