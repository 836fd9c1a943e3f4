"""How much may go through the model at once, given the memory that is free."""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import torch
import transformers

from promptdial.models.pytorch.gpus import free_on_gpu

_FLOAT_BYTES = 4
_SHARE_OF_FREE_GPU_MEMORY = 0.8  # the rest is for what the allocator cannot reuse
_LEAST_CHUNK_TOKENS = 16


class Sizes(NamedTuple):
    """The most that goes through the model in one pass, however much memory is free."""

    chunk_tokens: int  # of a trie
    paths: int  # when scoring whole texts
    replies: int


CPU_SIZES = Sizes(chunk_tokens=192, paths=8, replies=16)
GPU_SIZES = Sizes(chunk_tokens=1024, paths=16, replies=64)
_LEAST_SIZES = Sizes(chunk_tokens=_LEAST_CHUNK_TOKENS, paths=1, replies=1)


class Footprint(NamedTuple):
    """A generous estimate of the bytes that a pass takes beside the weights."""

    cache: int  # for each token seen, in all layers together
    # The rest are in one layer at a time.
    repeated_cache: int  # for each token seen: attention copies it for every head
    activations: int  # for each new token
    attention: int  # for each pair of a new token and a token seen
    logits: int  # for each place that is read

    @classmethod
    def of(cls, config: transformers.PreTrainedConfig, dtype: torch.dtype) -> Self:
        text_config = config.get_text_config()
        settings = text_config.to_dict()

        def size(name: str, default: int) -> int:
            value = settings.get(text_config.attribute_map.get(name, name))
            return value if isinstance(value, int) and value > 0 else default

        width = size("hidden_size", 4096)
        heads = size("num_attention_heads", 1)
        head_size = size("head_dim", width // heads)
        cached_heads = size("num_key_value_heads", heads) * size("num_hidden_layers", 1)
        inner_width = size("intermediate_size", 4 * width)
        key_and_value = 2 * head_size * dtype.itemsize
        return cls(
            cache=cached_heads * key_and_value,
            repeated_cache=2 * heads * key_and_value,
            activations=3 * inner_width * dtype.itemsize + 4 * width * _FLOAT_BYTES,
            attention=2 * heads * _FLOAT_BYTES,
            logits=3 * size("vocab_size", 1) * _FLOAT_BYTES,
        )


class Room(NamedTuple):
    """What a pass may take on one device."""

    size: float  # in bytes
    share_of_layers: float = 1  # and so of the cache


@dataclass(frozen=True)
class Budget:
    """Says how large a pass may be. One text is always allowed."""

    footprint: Footprint
    rooms: tuple[Room, ...]
    sizes: Sizes

    def chunk_tokens(self, longest: int) -> int:
        """The nodes in a chunk of a trie whose longest text has so many tokens."""
        tokens = self.sizes.chunk_tokens
        while tokens > _LEAST_CHUNK_TOKENS:
            if self._holds(1, seen=longest + tokens, new=tokens, logits=tokens):
                break
            tokens //= 2
        return tokens

    def holds_paths(self, count: int, longest: int, *, logits: int) -> bool:
        if count > self.sizes.paths:
            return False
        return self._holds(count, seen=longest, new=longest, logits=logits)

    def holds_replies(self, count: int, longest: int, *, new_tokens: int) -> bool:
        """`longest` counts a prompt with its whole reply, `new_tokens` one pass's."""
        if count > self.sizes.replies:
            return False
        if count == 1:
            return True
        return self._holds(count, seen=longest, new=new_tokens, logits=count)

    def part(self, share: float) -> Self:
        rooms = [room._replace(size=room.size * share) for room in self.rooms]
        return replace(self, rooms=tuple(rooms))

    def one_text_at_a_time(self) -> Self:
        return replace(self, sizes=self.sizes._replace(paths=1, replies=1))

    def and_smaller_ones(self) -> Iterator[Self]:
        """Yields this budget and then its halves, for when the estimate was too low."""
        budget = self
        yield budget
        while budget.sizes != _LEAST_SIZES:
            halves = [
                max(size // 2, least) for size, least in zip(budget.sizes, _LEAST_SIZES)
            ]
            budget = replace(budget.part(0.5), sizes=Sizes(*halves))
            release_memory()
            yield budget

    def _holds(self, texts: int, *, seen: int, new: int, logits: int) -> bool:
        """`seen` counts the tokens that each text attends to, the `new` ones too."""
        footprint = self.footprint
        cache = texts * seen * footprint.cache
        for_each_text = (
            seen * footprint.repeated_cache
            + new * footprint.activations
            + new * seen * footprint.attention
        )
        working = texts * for_each_text + logits * footprint.logits
        return all(
            cache * room.share_of_layers + working <= room.size for room in self.rooms
        )


def rooms_on_gpus(
    module: transformers.PreTrainedModel,
    *,
    at_most: int | None,
) -> tuple[Room, ...]:
    """The room that is left on each GPU that holds a part of the model, if any does."""
    weights_on: Counter[int] = Counter()
    for weights in module.parameters():
        if weights.is_cuda:
            weights_on[weights.device.index] += weights.numel()
    rooms = []
    for gpu, count in weights_on.items():
        size = _SHARE_OF_FREE_GPU_MEMORY * free_on_gpu(gpu)
        if at_most is not None:
            size = min(size, at_most)
        rooms.append(Room(size=size, share_of_layers=count / weights_on.total()))
    return tuple(rooms)


def is_out_of_memory(error: Exception) -> bool:
    if isinstance(error, (torch.OutOfMemoryError, MemoryError)):
        return True
    # The allocators of the CPU and of MPS raise a plain RuntimeError.
    signs = ("out of memory", "can't allocate memory", "not enough memory")
    return isinstance(error, RuntimeError) and any(sign in str(error) for sign in signs)


@contextmanager
def until_out_of_memory() -> Iterator[None]:
    """Leaves the block quietly if memory runs out."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise


def release_memory() -> None:
    gc.collect()  # accelerate's hooks, and tracebacks, hold tensors in cycles
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
    if torch.backends.mps.is_available():
        torch.mps.empty_cache()
