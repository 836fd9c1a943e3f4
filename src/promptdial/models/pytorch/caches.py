"""Rearranging transformers' key-value cache, whose layers may be on different devices.

A layer's keys and its values are both [texts, key-value heads, tokens, head size].
"""

from collections import deque
from typing import NamedTuple

import numpy as np
import torch
import transformers

TEXT_AXIS = 0
TOKEN_AXIS = 2


class LayerStates(NamedTuple):
    keys: torch.Tensor
    values: torch.Tensor


# A copy of one text's part of a cache, from the first layer to the last.
TextCache = deque[LayerStates]


def keep_only(cache: transformers.DynamicCache, axis: int, kept: np.ndarray) -> None:
    """Drops the other texts or tokens, a layer at a time so as to need little room."""
    for layer in cache.layers:
        layer.keys, layer.values = _selected(layer, axis, kept)


def copy_of_tokens(cache: transformers.DynamicCache, tokens: np.ndarray) -> TextCache:
    return deque(_selected(layer, TOKEN_AXIS, tokens) for layer in cache.layers)


def add_texts(cache: transformers.DynamicCache, texts: list[TextCache]) -> None:
    """Appends texts to a batch's cache, and pads on the left so that all end together.

    The texts' copies are used up a layer at a time, so nothing is ever held twice.
    """
    is_empty = not cache.layers
    for index in range(len(texts[0])):
        parts = [text.popleft() for text in texts]
        if not is_empty:
            parts.insert(0, cache.layers[index])
        keys = _right_aligned([part.keys for part in parts])
        values = _right_aligned([part.values for part in parts])
        if is_empty:
            cache.update(keys, values, index)
        else:
            cache.layers[index].keys = keys
            cache.layers[index].values = values


def _selected(layer: LayerStates, axis: int, indices: np.ndarray) -> LayerStates:
    index = torch.as_tensor(indices, device=layer.keys.device)
    return LayerStates(
        keys=layer.keys.index_select(axis, index),
        values=layer.values.index_select(axis, index),
    )


def _right_aligned(parts: list[torch.Tensor]) -> torch.Tensor:
    width = max(part.shape[TOKEN_AXIS] for part in parts)
    padded = []
    for part in parts:
        missing = width - part.shape[TOKEN_AXIS]
        padded.append(torch.nn.functional.pad(part, (0, 0, missing, 0)))
    return torch.cat(padded, TEXT_AXIS)
