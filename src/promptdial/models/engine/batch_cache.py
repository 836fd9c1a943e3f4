"""The memory that holds the keys and values of a decoding batch.

The attention kernel takes one array with a *slot* for each reply, and every slot is as
long as the longest reply could become. Most replies stay far shorter. Linux gives
memory only to the pages that are written, so there the array is *sparse*: it has many
more slots than the budget could fill, and an emptied slot's pages are handed back.
Elsewhere the whole array fits the budget.
"""

import math
import mmap
import sys

import numpy as np

from promptdial.core.memory import free_memory
from promptdial.models.engine.architecture import Architecture

_MOST_SLOTS = 256  # a larger batch is hardly faster
_SPARSE_OVERBOOKING = 8  # how many times its budget a sparse array may span
_PAGE_BYTES = 4096
# A row is a multiple of 64 bytes, so this many make whole pages, and no two slots share
# a page.
_ROWS_MULTIPLE = 64


def _can_be_sparse() -> bool:
    """Says whether this system can take back the pages of a single slot."""
    if sys.platform != "linux":
        return False
    return mmap.PAGESIZE <= _PAGE_BYTES


class BatchCache:
    """Slots for the keys and values of replies, each with its prompt.

    A slot holds up to `longest` tokens. There is at least one slot, and no more than
    `replies`. The caller must keep the tokens in all the slots within `token_budget`.
    """

    def __init__(
        self,
        architecture: Architecture,
        *,
        longest: int,
        token_budget: int,
        replies: int,
    ) -> None:
        self._sparse = _can_be_sparse()
        row_blocks = math.ceil(longest / _ROWS_MULTIPLE)
        rows = row_blocks * _ROWS_MULTIPLE
        slots_that_fit = self._spanned_tokens(architecture, token_budget) // rows
        self.slots = max(1, min(slots_that_fit, replies, _MOST_SLOTS))

        slot_bytes = rows * architecture.cache_bytes_per_token
        self._memory = self._map_memory(self.slots * slot_bytes)
        flat = np.frombuffer(self._memory, np.float32)
        # [2 * layers, slots, key-value heads, rows, padded head size]
        shape = architecture.cache_shape(sequences=self.slots, rows=rows)
        self._array = flat.reshape(shape)

    def first_slots(self, count: int) -> np.ndarray:
        """Returns a view of so many slots, for the network to read and to append to."""
        return self._array[:, :count]

    def slot(self, slot: int) -> np.ndarray:
        """Returns a view: [2 * layers, key-value heads, rows, padded head size]."""
        return self._array[:, slot]

    def fill(self, slot: int, keys_and_values: np.ndarray) -> None:
        """Copies a reply's keys and values to the start of a slot.

        They are [2 * layers, key-value heads, tokens, padded head size].
        """
        tokens = keys_and_values.shape[2]
        self._array[:, slot, :, :tokens] = keys_and_values

    def move(self, source: int, destination: int, tokens: int) -> None:
        """Copies the first `tokens` of a slot to another, and releases the source."""
        keys_and_values = self._array[:, source, :, :tokens]
        self.fill(destination, keys_and_values)
        self.release(source)

    def release(self, slot: int) -> None:
        """Hands a slot's pages back to the system, where that is possible."""
        if not self._sparse:
            return
        # The slot has one stretch of memory in each part of the cache.
        part_bytes, stretch_bytes = self._array.strides[:2]
        offset_in_part = slot * stretch_bytes
        for part in range(len(self._array)):
            start = part * part_bytes + offset_in_part
            self._memory.madvise(mmap.MADV_DONTNEED, start, stretch_bytes)

    def _spanned_tokens(self, architecture: Architecture, token_budget: int) -> int:
        if not self._sparse:
            return token_budget
        # Linux refuses a single mapping that it could never fill.
        mappable_tokens = free_memory() // architecture.cache_bytes_per_token
        return min(_SPARSE_OVERBOOKING * token_budget, mappable_tokens)

    def _map_memory(self, size: int) -> mmap.mmap:
        if not self._sparse:
            return mmap.mmap(-1, size)
        # Releasing frees only private pages. With huge pages, writing one row would
        # take megabytes.
        memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
        memory.madvise(mmap.MADV_NOHUGEPAGE)
        return memory
