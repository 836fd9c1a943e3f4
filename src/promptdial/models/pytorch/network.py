"""A pass through a transformers model, with logits only where they are read."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
import transformers

PAD_TOKEN = 0  # any token would do, since padding never reaches a result

# From hidden states or logits [texts, tokens, size] to those of them that are read.
_Selection = Callable[[torch.Tensor], torch.Tensor]


class TorchNetwork:
    """A loaded transformers model, which takes and returns NumPy arrays.

    Its layers may lie on several devices. Inputs go to the first, and accelerate's
    hooks carry them, with masks and positions, to each layer. A layer's cache stays on
    that layer's device.
    """

    def __init__(self, module: transformers.PreTrainedModel) -> None:
        self.module = module.eval()
        self._input_device = module.get_input_embeddings().weight.device
        # transformers renamed this argument during version 5.
        parameters = inspect.signature(module.forward).parameters
        self._cache_keyword = "cache" if "cache" in parameters else "past_key_values"

    def run_whole_texts(
        self,
        tokens: np.ndarray,
        read: tuple[np.ndarray, np.ndarray],
    ) -> np.ndarray:
        """Runs tokens [texts, length], and returns the logits [places, vocabulary].

        `read` holds the row and the column of each place.
        """
        return self._logits(tokens, read, use_cache=False)

    def run_after_cache(
        self,
        cache: transformers.DynamicCache,
        tokens: np.ndarray,
        read: tuple[np.ndarray, np.ndarray],
        *,
        positions: np.ndarray,
        mask: torch.Tensor,
    ) -> np.ndarray:
        """Like `run_whole_texts`, for tokens that follow the cache and then join it."""
        return self._logits(
            tokens,
            read,
            position_ids=self.tensor(positions),
            attention_mask=mask,
            use_cache=True,
            **{self._cache_keyword: cache},
        )

    def tree_mask(self, visible: np.ndarray) -> torch.Tensor:
        """Turns [new nodes, cached nodes] into the bias that attention adds."""
        dtype = self.module.dtype
        masked = self.tensor(~visible)
        bias = torch.zeros_like(masked, dtype=dtype)
        bias.masked_fill_(masked, torch.finfo(dtype).min)
        return bias[None, None]

    def tensor(self, values: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(values, device=self._input_device)

    @contextmanager
    def head_on(self, select: _Selection) -> Iterator[None]:
        """Lets the last layer, which makes the logits, see only the selected states.

        With a vocabulary of 262,144, each token's logits take a megabyte. transformers'
        `logits_to_keep` takes the same columns from every text, and some architectures
        ignore it. This suits them all, and the model still caps and scales the logits.
        """

        def narrow(head: torch.nn.Module, inputs: tuple) -> tuple:
            hidden_states, *others = inputs
            return (select(hidden_states), *others)

        head = self.module.get_output_embeddings()
        if head is None:
            yield
            return
        with head.register_forward_pre_hook(narrow):
            yield

    def _logits(
        self,
        tokens: np.ndarray,
        read: tuple[np.ndarray, np.ndarray],
        **arguments: object,
    ) -> np.ndarray:
        places = np.ravel_multi_index(read, tokens.shape)
        is_selected = False

        def select(states: torch.Tensor) -> torch.Tensor:
            nonlocal is_selected
            is_selected = True
            index = torch.as_tensor(places, device=states.device)
            return states.flatten(0, 1).index_select(0, index)[None]

        with self.head_on(select):
            logits = self.module(input_ids=self.tensor(tokens), **arguments).logits
        if not is_selected:  # the model used the head's weights without calling it
            logits = select(logits)
        return to_numpy(logits[0])


def padding(texts: int, length: int) -> np.ndarray:
    return np.full((texts, length), PAD_TOKEN, np.int64)


def to_numpy(logits: torch.Tensor) -> np.ndarray:
    return logits.cpu().float().numpy()
